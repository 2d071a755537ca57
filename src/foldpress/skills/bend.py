"""Open folds to their angles: bend them, see where they spring back to, and bend them further.

raise -> bend -> ease -> hold -> lay -> rest        It looks in the air, where the grips bear the
          ^               |              |          flaps' weight, and then on the table, where
          +---------------+---- lift <---+          that weight bends them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from foldpress.analysis.panels import Panels
from foldpress.arrays import Floats
from foldpress.hands.holds import beside_crease, ease
from foldpress.hands.swing import HEADROOM, Swing, to_rest
from foldpress.origami.target import Target
from foldpress.skills.skill import Skill, Work

RATE = np.radians(120)
"""Radians per second, at which a fold is bent."""
FURTHEST = np.radians(-80)
"""A fold is bent back at most this far past flat, which is about its elastic range."""
NEAR = np.radians(2)
"""A fold that springs back to within this of its angle is done. It opens as much as it ages."""
SHORT = np.radians(8)
"""It is first left this far short, since its weight may open it further on the table."""
MOST_SAG = np.radians(15)
"""Its weight is allowed for up to this. A flap that sags further cannot stand at all."""
MOST_TRIES = 12
RAISE_S = 0.6
"""The time in which the model is lifted, and in which the grips take hold of its flaps again."""
EASE_S = 1.0
"""The time in which they go slack."""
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
    """How far each is bent in its latest try."""
    aims: list[float] = field(default_factory=list)
    """Where each should rest while it has no weight to bear."""
    reached: list[bool] = field(default_factory=list)
    tries: int = 0

    def command(self, work: Work, interval: float) -> None:
        jig, spent = work.jig, self.elapsed - self.began
        wanted = [one.angle for one in work.motion.openings]
        if not self.angles:
            self.angles, self.reached = [np.pi] * len(wanted), [False] * len(wanted)
            self.goals, self.aims = wanted, [angle + SHORT for angle in wanted]
        if self.part == "bend":
            self.angles = (self.angles + self._way.clip(-RATE * interval, RATE * interval)).tolist()
        downs = {"lay": spent / LAY_S, "rest": 1.0, "lift": 1 - (spent - RAISE_S) / LAY_S}
        shape, down = _shape(work, self.angles), ease(downs.get(self.part, 0.0))
        if down:
            turn = Rotation.from_rotvec(down * to_rest(shape, work.seen.mesh.vertex_areas))
            shape = shape.mean(axis=0) + turn.apply(shape - shape.mean(axis=0))
        # High enough for the flaps to swing under the model, wherever they spring to.
        shares = np.linspace(0, 1, 13)[:, None]
        ways = np.pi + shares * (np.maximum(FURTHEST, np.subtract(wanted, np.pi / 2)) - np.pi)
        high = HEADROOM - min(_shape(work, angles)[:, 2].min() for angles in ways)
        rise = high * ease(self.elapsed / RAISE_S)
        shape[:, 2] += rise + down * (jig.lying[:, 2].min() - shape[:, 2].min() - rise)
        slacks = dict.fromkeys(("ease", "rest"), spent / EASE_S)
        slacks |= dict.fromkeys(("hold", "lift"), 1 - spent / RAISE_S)
        firmness = SLACK ** float(np.clip(slacks.get(self.part, 0.0), 0, 1))
        loose = jig.made.moving | (self.part in ("rest", "lift"))
        jig.shape(shape, np.where(loose, firmness, 1.0), borne=1 - down)

    def observe(self, work: Work, interval: float) -> None:
        spent, part = self.elapsed - self.began, self.part
        if part == "raise" and spent >= RAISE_S:
            self.part = "bend"
        elif part == "bend" and np.allclose(self._way, 0):
            self.part = "ease"
        elif part == "ease" and spent >= EASE_S + LOOK_S:
            self.angles = _rests(work).tolist()
            self._go_further(np.subtract(self.angles, self.aims), self.reached)
            self.part = "hold"
        elif part == "hold" and spent >= RAISE_S:
            self.part = "lay" if all(self.reached) else "bend"
        elif part == "lay" and spent >= LAY_S:
            self.part = "rest"
        elif part == "rest" and spent >= EASE_S + LOOK_S:
            sags = _rests(work) - self.angles
            sags[np.abs(sags) > MOST_SAG] = 0
            errors = self.angles + sags - [one.angle for one in work.motion.openings]
            self._go_further(errors, False)
            self.aims = np.where(self.reached, self.aims, self.angles - errors).tolist()
            self.done = all(self.reached)
            self.part = "rest" if self.done else "lift"
        elif part == "lift" and spent >= RAISE_S + LAY_S:
            self.part = "bend"
        self.began = self.began if self.part == part else self.elapsed
        self.phase = "lay" if self.part in ("lay", "rest") else "open"

    @property
    def _way(self) -> Floats:
        return np.where(self.reached, 0, np.subtract(self.goals, self.angles))

    def _go_further(self, errors: Floats, done: list[bool] | bool) -> None:
        """A fold that yields rests as much further open as it is bent further."""
        self.tries += 1
        hopeless = np.isclose(self.goals, FURTHEST) | (self.tries >= MOST_TRIES)
        self.reached = ((errors < NEAR) | hopeless | done).tolist()
        further = np.maximum(FURTHEST, self.goals - errors)
        self.goals = np.where(self.reached, self.goals, further).tolist()


def _rests(work: Work) -> Floats:
    """Each fold's angle: midway between the extremes of its outer layers' creases and facets."""
    target, seen, made = Target.after(work.motion), work.seen, work.jig.made
    panels, rests = Panels(seen.mesh, seen.points, made.after.facets, target), []
    sides = np.sort(made.after.facets[seen.mesh.sharp.hinge_triangles], axis=1)
    for one in work.motion.openings:
        angles: list[float] = []
        for seam in panels.seams:
            if len(one.facets.intersection(seam.join.facets)) == 1 and not target.is_inner(seam):
                segments = (sides == seam.join.facets).all(axis=1)
                angles += [panels.angle(seam), *np.median(seen.angles[segments], keepdims=True)]
        rests.append((np.nanmin(angles) + np.nanmax(angles)) / 2)
    return np.array(rests)


def _shape(work: Work, angles: Sequence[float] | Floats) -> Floats:
    made, lying = work.jig.made, work.jig.lying
    shape = lying
    for one, crease, angle in zip(work.motion.openings, made.opening, angles, strict=True):
        height = float(lying[beside_crease(made.before.mesh, crease), 2].mean())
        swing = Swing(one.line, height, np.isin(made.before.vertex_facets, list(one.facets)))
        shape = swing.turned(shape, (np.pi - angle) * (1 if one.upward else -1))
    return shape
