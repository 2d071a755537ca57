"""Close the four flaps of a standing carton, the short ones first, and hold them shut."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from foldpress import Sheet
from foldpress.arrays import Floats
from foldpress.envs.handling.carton_blank import (
    MIDDLE,
    WALLS,
    WAYS,
    on_flap,
    standing_carton,
)
from foldpress.envs.handling.closer import Closer
from foldpress.envs.handling.outcome import HandlingTask
from foldpress.envs.handling.routine import Routine
from foldpress.envs.task import Papers
from foldpress.hands.cell import CONTROL_S

if TYPE_CHECKING:
    from foldpress.envs.environment import PaperEnv

SHUT, HELD_S = np.radians(10), 1.0
"""A flap is shut within this angle of level, and a short one also if it hangs lower."""
SQUASHED = 0.1
"""The carton stands while the height of each wall is within this share of its own."""


class Carton(HandlingTask):
    """Close the carton's short flaps and then its long ones, and hold them shut."""

    def sheets(self) -> dict[str, tuple[Sheet, Sequence[float]]]:
        low = standing_carton().positions.min(axis=0)
        return {"carton": (standing_carton(), (-low[0], -low[1], 0))}

    def watch(self, papers: Papers, free_s: float) -> None:
        paper = papers["carton"]

        def places(depth: float, aside: float = 0.0) -> Floats:
            flat = np.array([on_flap(way, depth, aside) for way in WAYS]) / 1000
            return paper.sheet.mesh.sample(paper.positions_m, flat)

        hinges, flaps = places(0), places(1) - places(0)
        inward = (hinges.mean(axis=0) - hinges) * [1, 1, 0]
        inward /= np.linalg.norm(inward, axis=1, keepdims=True)
        angles = np.arctan2((flaps * inward).sum(axis=1), flaps[:, 2])
        walls = hinges[:, 2] - paper.sheet.mesh.sample(paper.positions_m, MIDDLE[None] / 1000)[0, 2]
        standing = bool((np.abs(1000 * walls / WALLS.repeat(2) - 1) < SQUASHED).all())
        # A long flap's normal points out of the carton, away from the short ones' corners.
        outward = np.cross(np.cross(inward, [0, 0, 1]), flaps)[2:]
        corners = np.vstack([places(1, aside)[:2] for aside in (-0.9, 0.9)])
        heights = ((corners[:, None] - hinges[2:]) * outward).sum(axis=2)
        nearest = np.linalg.norm(corners[:, None] - hinges[2:], axis=2).argmin(axis=1)
        ordered = bool((heights[np.arange(4), nearest] < 0).all())
        closed = np.minimum(angles / (np.pi / 2), 1) * standing
        shut = (angles > np.pi / 2 - SHUT).all() and (angles[2:] < np.pi / 2 + SHUT).all()
        held = self.state.get("held_s", 0) + CONTROL_S if shut and standing and ordered else 0
        shares = closed[:2].sum() + closed[2:].sum() * (closed[:2].min() * ordered)
        self.state |= {"held_s": held, "flaps_deg": np.degrees(angles)}
        self.state |= {"share": shares / 4, "done": held >= HELD_S}

    def expert(self, env: "PaperEnv") -> Routine:
        return Closer(env)
