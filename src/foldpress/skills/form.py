"""Make a step: follow its path, press what is glued or flat, and bend further what springs back.

form -> press or glue -> ease -> look
                           ^       |
                           +-- overbend
"""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from foldpress.arrays import Bools, Floats
from foldpress.hands.holds import ease
from foldpress.hands.route import Route
from foldpress.origami.linkage import Linkage
from foldpress.origami.overbending import overbent
from foldpress.origami.step import Step
from foldpress.sheet.hinges import hinge_angles, wrap
from foldpress.sheet.sheet import nearest_line
from foldpress.skills.skill import Skill, Work

PRESS_S = 0.6
"""The time for which a flat model is pressed, or else its glue is pinched."""
PAD_SHARE = 0.5
"""Of the paper's load, on each vertex of a flat model."""
EASE_S = 0.5
"""The time in which the grips go slack."""
SLACK = 1e-3
"""The share of their strength that they have left by then."""
LOOK_S, LONGEST_LOOK_S = 0.3, 2.0
"""The least and the most that the model then gets to come to rest."""
STILL = 0.005
"""Metres per second, under which it has."""
NEAR = np.radians(1.5)
"""A crease that rests within this of its angle is left so."""
AHEAD = np.radians(1.5)
"""It is left this much further folded, since it opens as it ages."""
WARY = 0.92
"""The share of its error by which it is bent further, since it also gives in while it is held."""
MOST_TRIES = 10


@dataclass(kw_only=True)
class Form(Skill):
    phase: str = "form"
    began: float = 0.0
    """When that phase began."""
    found: list[list[float]] = field(default_factory=list)
    keyframes: list[list[float]] = field(default_factory=list)
    """Where the vertices were when the grips took them, and the angles to take them through."""
    beyond: list[float] = field(default_factory=list)
    """How far past its angle each of the linkage's hinges has been bent."""
    tries: int = 0

    def strength(self, work: Work) -> float:
        return float(self.phase != "look")

    def _route(self, work: Work) -> Route:
        key = tuple(map(tuple, self.found)), tuple(map(tuple, self.keyframes))
        return _route(work, *key)

    def command(self, work: Work, interval: float) -> None:
        jig, step, spent = work.jig, _step(work), self.elapsed - self.began
        if not self.found:
            self.beyond = [0.0] * step.ends.shape[1]
            self._set_out(work, step.path.angles)
        targets = self._route(work).at(spent if self.phase in ("form", "overbend") else np.inf)
        if self.phase == "look":
            jig.let_go()
        elif self.phase in ("press", "ease") and self._presses(work):
            share = (
                ease(3 * spent / PRESS_S) if self.phase == "press" else SLACK ** (spent / EASE_S)
            )
            jig.flatten(targets, max(share, SLACK) * PAD_SHARE * work.pressing.load)
        elif self.phase == "ease":
            jig.guide(targets, SLACK ** (spent / EASE_S))
        else:
            jig.guide(targets, gluing=ease(3 * spent / PRESS_S) * (self.phase == "glue"))

    def _presses(self, work: Work) -> bool:
        """Whether the step turns any crease, and leaves a flat model that has a fold in it."""
        angles, turns = _step(work).ends[1], _step(work).changing.any()
        return bool(turns and angles.any() and np.abs(np.sin(angles)).max() < 1e-6)

    def observe(self, work: Work, interval: float) -> None:
        spent, phase, motion = self.elapsed - self.began, self.phase, work.ideal
        glues = len(motion.after.bonds) > len(motion.before.bonds)
        if phase == "form" and spent >= self._route(work).duration:
            self.phase = "press" if self._presses(work) else "glue" if glues else "ease"
        elif phase not in ("look", "ease"):
            duration = PRESS_S if phase in ("glue", "press") else self._route(work).duration
            self.phase = "ease" if spent >= duration else phase
        elif phase == "ease" and spent >= EASE_S:
            self.phase, self.done = "look", self._presses(work) or not _settable(work).any()
        elif phase == "look" and spent >= (LOOK_S if work.seen.speed < STILL else LONGEST_LOOK_S):
            self._look(work)
        self.began = self.began if self.phase == phase else self.elapsed

    def _look(self, work: Work) -> None:
        """A crease that yields rests as much further on as it is bent further."""
        step, beyond = _step(work), np.array(self.beyond)
        errors = step.ends[1] + AHEAD * np.sign(step.ends[1]) - _angles(work, step.ends[1])
        short = _settable(work) & (np.abs(errors) > NEAR + AHEAD * (errors * beyond < 0))
        # Its elastic range is as wide the other way, if it has gone too far.
        wanted = np.where(errors * beyond < 0, -WARY * beyond, beyond) + WARY * errors
        self.tries += 1
        way = overbent(step, short * wanted, beyond) if self.tries <= MOST_TRIES else None
        if way is None:
            self.done = True
            return
        frames, bent = way
        self.beyond = np.where(bent, frames[-1] - step.ends[1], beyond).tolist()
        rests = np.where(bent, step.ends[1], _angles(work, step.ends[1]))
        self._set_out(work, np.vstack([frames, step.towards(frames[-1], rests)]))
        self.phase = "overbend"

    def _set_out(self, work: Work, keyframes: Floats) -> None:
        """The grips take the model as it has sprung, and bring it to the first keyframe."""
        step = _step(work)
        seen = _angles(work, keyframes[0])
        lead = step.towards(seen, keyframes[0]) if np.abs(seen - keyframes[0]).max() > 0.1 else []
        self.found = work.seen.points.tolist()
        self.keyframes = np.vstack([seen, *lead, keyframes[1:]]).tolist()


def _step(work: Work) -> Step:
    assert work.ideal.step
    return work.ideal.step


def _settable(work: Work) -> Bools:
    """The creases whose own spring-back decides where they rest."""
    step = _step(work)
    shut = np.abs(step.ends[1]) == np.pi
    shared = step.linkage.looped & (shut & step.linkage.looped).any()
    if len(work.ideal.after.bonds) > len(step.pattern.bonds):  # the fresh glue holds these
        shared |= Linkage(step.pattern.changed(bonds=work.ideal.after.bonds), step.root).looped
    return np.asarray(step.changing & ~shut & ~shared)


def _angles(work: Work, near: Floats) -> Floats:
    """Those of the linkage's hinges as they are seen, each within a half turn of a `near` one."""
    mesh, linkage = work.seen.mesh, _step(work).linkage
    own = nearest_line(mesh.sharp.points[mesh.sharp.hinges[:, :2]], linkage.ends)
    angles, found = mesh.by_segment(hinge_angles(work.seen.points, mesh.hinges)), near.copy()
    for hinge in np.flatnonzero(linkage.creases):
        if len(turns := wrap(angles[own == hinge] - near[hinge])):
            found[hinge] += np.median(turns)
    return np.asarray(found.clip(-np.pi, np.pi))


@lru_cache(maxsize=1)
def _route(
    work: Work, found: tuple[tuple[float, ...], ...], angles: tuple[tuple[float, ...], ...]
) -> Route:
    floor = float(work.jig.lying[:, 2].min())
    return Route(work.ideal, work.seen.mesh, np.array(found), np.array(angles), floor)
