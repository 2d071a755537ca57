"""Turning the sheet over and unfolding it: grips on every layer carry it through a half turn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.control.controller import Controller
from foldpress.control.grasp import Grasp
from foldpress.control.hands import Hands
from foldpress.control.holds import (
    FLAP_SPACING,
    FREE_LENGTH,
    INNER_FIRMNESS,
    beside_crease,
    ease,
    spread,
)
from foldpress.control.swing import Swing
from foldpress.origami.line import FoldLine
from foldpress.physics.paper import Paper
from foldpress.physics.step import Step
from foldpress.sheet.folding import MeshMotion, Pile

SWING_S, LAID_S = 2.0, 0.2
"""The time for the half turn, and that for which the sheet is then held where it was laid."""
HEADROOM = 0.01
"""Metres that paper in the air keeps from the table."""
RAISING = 0.15
"""The share of a turn in which the sheet is lifted off the table, and that in which it is laid."""


class Grip:
    """Grips all over a pile, and all along the paper's edge, which would droop and catch on the
    table. They are soft, since the layers have to slide on each other."""

    def __init__(self, paper: Paper, hands: Hands, pile: Pile, force: float, more: Ints) -> None:
        self.lying = pile.resting(paper.sheet.material.collision_radius)
        outward = np.linalg.norm(pile.table - pile.table.mean(axis=0), axis=1) + FREE_LENGTH
        rim = np.flatnonzero(np.isin(pile.mesh.sharp_vertices, pile.mesh.sharp.border))
        inner = spread(pile, outward, FREE_LENGTH, FLAP_SPACING)
        self.vertices = np.unique(np.concatenate([inner, rim, more]))
        self.grasp, self._hands, self._force = Grasp(paper.positions_m, self.lying), hands, force
        hands.let_go()

    def draw(self, targets: Floats, elapsed: float) -> None:
        """`targets` has a place for every vertex of the sheet."""
        held = self.vertices
        firmness = np.full(len(held), INNER_FIRMNESS)
        self._hands.hold(held, targets[held] + self.grasp.lag(held, elapsed), self._force, firmness)


@dataclass
class HandlingState:
    phase: str = "grasp"
    elapsed: float = 0.0


class Handling(Controller):
    state: HandlingState

    def __init__(
        self, paper: Paper, hands: Hands, made: MeshMotion, force: float, interval: float
    ) -> None:
        self.state, self.interval, self._kind = HandlingState(), interval, made.motion.kind
        turn = self._kind == "turn"
        guides = np.empty(0, int) if turn else beside_crease(made.before.mesh, made.fold.crease)
        self._grip = Grip(paper, hands, made.before, force, guides)
        start, end = self._grip.lying, made.after.resting(paper.sheet.material.collision_radius)
        if turn:
            self._way = _turning(start, end)
        else:
            swing = Swing(made.fold.line, start[guides, 2].max() / 2, made.moving)
            self._way = lambda share: swing.between(start, end, ease(share))

    @property
    def strength(self) -> float:
        return 1.0

    @property
    def progress(self) -> float:
        return (self.state.elapsed - self._grip.grasp.duration) / SWING_S

    def command(self, interval: float) -> None:
        self.state.elapsed += interval
        self._grip.draw(self._way(self.progress), self.state.elapsed)

    def observe(self, step: Step) -> None:
        if self.progress > 0:
            self.state.phase = "done" if self.progress >= 1 + LAID_S / SWING_S else self._kind


def _turning(start: Floats, end: Floats) -> Callable[[float], Floats]:
    """The sheet turns about its own middle, high enough to clear the table, as it travels."""
    middle, half = (start[:, 0].min() + start[:, 0].max()) / 2, np.ptp(start[:, 0]) / 2
    axis = FoldLine.through(np.array([middle, 0]), np.array([middle, 1]))
    swing = Swing(axis, start[:, 2].max() / 2, np.ones(len(start), dtype=bool))

    def way(share: float) -> Floats:
        turned = ease((share - RAISING / 2) / (1 - RAISING))
        raised = HEADROOM * ease(min(share, 1 - share) / RAISING)
        lift = np.array([0, 0, raised + half * np.sin(np.pi * turned)])
        return np.asarray(swing.between(start, end, turned) + lift)

    return way
