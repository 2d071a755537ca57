"""Open folds to their angles: bend them, see where they spring back to, and bend them further."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from foldpress.arrays import Floats
from foldpress.hands.holds import beside_crease, ease
from foldpress.skills.skill import Skill, Work
from foldpress.skills.swing import Swing
from foldpress.skills.turn import HEADROOM, LAID_S

RATE = np.radians(120)
"""Radians per second, at which a fold is bent."""
FURTHEST = np.radians(-80)
"""A fold is bent back at most this far past flat, which is about its elastic range."""
LEAD = 1.04
"""A fold is left this much more closed than wanted, which is what it opens in the next seconds."""
NEAR = np.radians(1)
"""One that springs back to within this of that is done."""
MOST_TRIES = 8
RAISE_S = 0.6
"""The time in which the model is lifted, and in which the grips take hold of its flaps again."""
EASE_S = 1.0
"""The time in which they go slack, and only bear the flaps' weight."""
SLACK = 1e-6
"""The share of their stiffness that they then keep, which is far less than a crease has."""
LOOK_S = 0.3
"""How long the flaps then get to come to rest."""
LAY_S = 1.2


@dataclass(kw_only=True)
class Bend(Skill):
    phase: str = "open"
    part: str = "raise"
    began: float = 0.0
    """When that part began."""
    angles: list[float] = field(default_factory=list)
    """Where the grips hold each fold."""
    goals: list[float] = field(default_factory=list)
    """How far each is to be bent in this try."""
    tries: int = 0

    def command(self, work: Work, interval: float) -> None:
        jig, spent = work.jig, self.elapsed - self.began
        wanted = [LEAD * one.angle for one in work.motion.openings]
        self.angles, self.goals = self.angles or [np.pi] * len(wanted), self.goals or wanted
        if self.part == "bend":
            turns = np.clip(np.subtract(self.goals, self.angles), -RATE * interval, RATE * interval)
            self.angles = (self.angles + turns).tolist()
        shape, down = _shape(work, self.angles), ease(spent / LAY_S) * (self.part == "lay")
        if down:
            turn = Rotation.from_rotvec(down * _to_rest(shape, work.seen.mesh.vertex_areas))
            shape = shape.mean(axis=0) + turn.apply(shape - shape.mean(axis=0))
        # High enough for the flaps to swing under the model, wherever they spring to.
        shares = np.linspace(0, 1, 13)[:, None]
        ways = np.pi + shares * (np.maximum(FURTHEST, np.subtract(wanted, np.pi / 2)) - np.pi)
        high = HEADROOM - min(_shape(work, angles)[:, 2].min() for angles in ways)
        rise = high * ease(self.elapsed / RAISE_S)
        rise += down * (jig.lying[:, 2].min() - shape[:, 2].min() - rise)
        slack = {"ease": spent / EASE_S, "hold": 1 - spent / RAISE_S}.get(self.part, 0.0)
        firmness = SLACK ** float(np.clip(slack, 0, 1))
        jig.shape(shape + np.array([0, 0, rise]), jig.made.moving, firmness)

    def observe(self, work: Work, interval: float) -> None:
        spent = self.elapsed - self.began
        if self.part == "raise" and spent >= RAISE_S:
            self._begin("bend")
        elif self.part == "bend" and np.allclose(self.angles, self.goals):
            self._begin("ease")
        elif self.part == "ease" and spent >= EASE_S + LOOK_S:
            self._look(work)
            self._begin("hold")
        elif self.part == "hold" and spent >= RAISE_S:
            self._begin("bend" if self.tries < MOST_TRIES else "lay")
        self.phase = "lay" if self.part == "lay" else "open"
        self.done = self.part == "lay" and self.elapsed - self.began >= LAY_S + LAID_S

    def _begin(self, part: str) -> None:
        self.part, self.began = part, self.elapsed

    def _look(self, work: Work) -> None:
        """A fold that yields rests as much further open as it is bent further."""
        openings, creases = work.motion.openings, work.jig.made.opening
        rests = np.array([np.median(work.seen.angles[crease]) for crease in creases])
        errors = rests - [LEAD * one.angle for one in openings]
        errors[(errors < NEAR) | np.isclose(self.goals, FURTHEST)] = 0
        further = np.maximum(FURTHEST, self.goals - errors)
        self.angles, self.goals = rests.tolist(), np.where(errors, further, rests).tolist()
        self.tries = self.tries + 1 if errors.any() else MOST_TRIES


def _shape(work: Work, angles: Sequence[float] | Floats) -> Floats:
    made, lying = work.jig.made, work.jig.lying
    shape = lying
    for one, crease, angle in zip(work.motion.openings, made.opening, angles, strict=True):
        height = float(lying[beside_crease(made.before.mesh, crease), 2].mean())
        swing = Swing(one.line, height, np.isin(made.before.vertex_facets, list(one.facets)))
        shape = swing.turned(shape, (np.pi - angle) * (1 if one.upward else -1))
    return shape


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
