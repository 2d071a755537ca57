"""Opening folds to their angles. Each is bent past its angle until it remembers it."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from foldpress.arrays import Floats
from foldpress.control.controller import Controller
from foldpress.control.handling import HEADROOM, LAID_S, Grip
from foldpress.control.hands import Hands
from foldpress.control.holds import beside_crease, ease
from foldpress.control.swing import Swing
from foldpress.physics.paper import Paper
from foldpress.physics.step import Step
from foldpress.sheet.folding import MeshFold, MeshMotion

RATE = np.radians(90)
"""Radians per second. A step of the default length then overshoots by 3 degrees at most."""
FURTHEST = np.radians(-80)
"""A fold is bent back at most this far past flat, which is about its elastic range."""
LEAD = 1.04
"""A fold is left this much more closed than wanted, which is what it opens in the next seconds."""
RAISE_S, LAY_S = 0.6, 1.2


@dataclass
class OpenState:
    angles: list[float]
    """Where the grips hold each fold."""
    reached: list[bool]
    phase: str = "grasp"
    elapsed: float = 0.0
    laid: float = 0.0


class Open(Controller):
    state: OpenState

    def __init__(
        self,
        paper: Paper,
        hands: Hands,
        made: MeshMotion,
        folds: list[MeshFold],
        force: float,
        interval: float,
    ) -> None:
        """`folds` are all of the model's, by number."""
        self._paper, self._openings, self.interval = paper, made.motion.openings, interval
        self._folds, pile = [folds[one.number] for one in self._openings], made.before
        guides = [beside_crease(pile.mesh, fold.crease) for fold in self._folds]
        self._grip = Grip(paper, hands, pile, force, np.concatenate(guides))
        lying, self._swings = self._grip.lying, []
        for one, near in zip(self._openings, guides, strict=True):
            moving = np.isin(pile.vertex_facets, list(one.facets))
            self._swings.append(Swing(one.line, float(lying[near, 2].mean()), moving))
        count = len(self._folds)
        self.state = OpenState([np.pi] * count, [False] * count)

    @property
    def strength(self) -> float:
        return 1.0

    @property
    def progress(self) -> float:
        return (float(np.mean(self.state.reached)) + self.state.laid / (LAY_S + LAID_S)) / 2

    def command(self, interval: float) -> None:
        state = self.state
        state.elapsed += interval
        if state.phase == "open":
            goals = np.where(state.reached, self._remembered(), FURTHEST)
            turns = np.clip(goals - state.angles, -RATE * interval, RATE * interval)
            state.angles = (state.angles + turns).tolist()
            if all(state.reached) and np.abs(turns).max() < RATE * interval / 2:
                state.phase = "lay"
        state.laid += interval * (state.phase == "lay")
        shape = self._grip.lying
        for one, swing, angle in zip(self._openings, self._swings, state.angles, strict=True):
            shape = swing.turned(shape, (np.pi - angle) * (1 if one.upward else -1))
        down, centre = ease(state.laid / LAY_S), shape.mean(axis=0)
        if down:
            masses = self._paper.sheet.mesh.vertex_areas
            shape = centre + Rotation.from_rotvec(down * _to_rest(shape, masses)).apply(
                shape - centre
            )
        # The model rises as its flaps swing under it.
        raised = HEADROOM * ease((state.elapsed - self._grip.grasp.duration) / RAISE_S) * (1 - down)
        lowest = self._grip.lying[:, 2].min() + raised
        self._grip.draw(shape + np.array([0, 0, lowest - shape[:, 2].min()]), state.elapsed)

    def _remembered(self) -> Floats:
        rests = self._paper.memory.creasing.rest_angles
        return np.array([np.median(rests[fold.crease] * fold.senses) for fold in self._folds])

    def observe(self, step: Step) -> None:
        state = self.state
        if state.phase == "grasp" and state.elapsed >= self._grip.grasp.duration + RAISE_S:
            state.phase = "open"
        elif state.phase == "open":
            wanted = np.array([one.angle for one in self._openings])
            there = (self._remembered() <= LEAD * wanted + RATE * self.interval) | np.isclose(
                state.angles, FURTHEST
            )
            state.reached = (there | state.reached).tolist()
        elif state.laid >= LAY_S + LAID_S:
            state.phase = "done"


def _to_rest(points: Floats, masses: Floats) -> Floats:
    """The least rotation, as a vector, that lays a shape on a side on which it stays."""
    planes, centre = (
        ConvexHull(points, qhull_options="QJ").equations,
        masses @ points / masses.sum(),
    )
    normals, depths = planes[:, :3], -(planes[:, :3] @ centre + planes[:, 3])
    feet = centre + depths[:, None] * normals
    stable = (feet @ normals.T + planes[:, 3]).max(axis=1) < 1e-6
    side = normals[stable][normals[stable, 2].argmin()]
    return np.asarray(Rotation.align_vectors([[0, 0, -1]], [side])[0].as_rotvec())
