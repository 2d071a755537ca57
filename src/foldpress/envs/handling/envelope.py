"""Slide a card into an open envelope, and fold its flap down."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from foldpress import Sheet, make_sheet
from foldpress.envs.folding_task import LET_GO_S
from foldpress.envs.handling.envelope_blank import (
    BOTTOM,
    CARD_MM,
    GAP,
    HINGE,
    SEAM,
    TIP,
    WIDTH,
    along_middle,
    open_envelope,
)
from foldpress.envs.handling.outcome import HandlingTask
from foldpress.envs.handling.packer import Packer
from foldpress.envs.handling.picking import Picker
from foldpress.envs.task import Papers

if TYPE_CHECKING:
    from foldpress.envs.environment import PaperEnv

SHUT = np.radians(120)
"""The flap is down beyond this angle, which allows for its spring-back."""


class Envelope(HandlingTask):
    """Slide the card into the envelope, and fold the flap down."""

    time_limit_s = 40

    def sheets(self) -> dict[str, tuple[Sheet, Sequence[float]]]:
        card, envelope = make_sheet(CARD_MM[0], CARD_MM[1], "card", spacing_mm=15), open_envelope()
        x, y, _ = envelope.mesh.sample(envelope.positions, along_middle(TIP) / 1000)[0]
        return {
            "envelope": (envelope, (0, 0, 0)),
            "card": (card, (x - CARD_MM[0] / 2000, y + GAP, 0)),
        }

    def watch(self, papers: Papers, free_s: float) -> None:
        envelope, card = papers["envelope"], papers["card"]
        at = partial(envelope.sheet.mesh.sample, envelope.positions_m)
        bottom, hinge, tip = at(along_middle(BOTTOM, HINGE, TIP) / 1000)
        across = np.diff(at(np.array([[SEAM, HINGE], [SEAM + WIDTH, HINGE]]) / 1000), axis=0)[0]
        axes = np.array([across, hinge - bottom, np.cross(across, hinge - bottom)])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        x, y, _ = 1000 * axes @ (card.positions_m - bottom).T
        # Each point of the card is compared with those of the back and of the pocket beside it.
        back, pocket = (
            (card.positions_m - at(np.column_stack([x + SEAM + WIDTH / 2, own]) / 1000)) @ axes[2]
            for own in (BOTTOM + y, (BOTTOM - y).clip(0))
        )
        within = (np.abs(x) < WIDTH / 2) & (y > 0) & (y < HINGE - BOTTOM) & (back > 0)
        covered = within & (y < BOTTOM) & (pocket < 0)
        inside = within.all() and covered[y < BOTTOM].all() and covered.mean() > 0.5
        _, onward, up = axes @ (tip - hinge)
        angle = float(np.arctan2(up, onward)) if up > 0 else 0.0
        spoilt = card.remembered_deg.any() or min(envelope.bonded) < 0.5
        self.state["share"] = (covered.mean() + inside * min(1, angle / SHUT)) / 2 - spoilt
        self.state["done"] = inside and angle > SHUT and not spoilt and free_s >= LET_GO_S

    def expert(self, env: "PaperEnv") -> Picker:
        return Packer(env)
