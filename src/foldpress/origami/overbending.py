"""How far creases can be bent past their angles, where panels are in each other's way."""

import numpy as np

from foldpress.arrays import Bools, Floats
from foldpress.origami.passing import SLACK, passing
from foldpress.origami.step import CLOSED, Step

MAKING_WAY = np.radians(15)
"""Other creases of the step go back by this if that helps, which they spring back from."""
REACHED = 0.75
"""The share of the way that loops must let the creases go, on average."""
WORTHWHILE = np.radians(1)
"""A try that bends no crease this much further than before is not made."""


def overbent(step: Step, wanted: Floats, already: Floats) -> tuple[Floats, Bools] | None:
    """Keyframes from the step's end that bend some hinges further by `wanted`, and which those are.

    All go together if they can. Otherwise as many as can go now, and the rest in a later try.
    """
    asking = np.abs(wanted - already) * (wanted != 0) > WORTHWHILE
    for share in (1, 0.7, 0.4) if asking.any() else ():
        extra = already + share * (wanted - already)
        if (frames := _free(step, extra * asking)) is not None:
            return frames, asking
        chosen, found = np.zeros_like(asking), None
        pairs = np.sort(step.linkage.facets[step.linkage.triangles], axis=1)
        for pair in np.unique(pairs[asking], axis=0):
            more = chosen | (pairs == pair).all(axis=1) & asking
            if (frames := _free(step, extra * more)) is not None:
                chosen, found = more, frames
        if found is not None:
            return found, chosen
    return None


def _free(step: Step, extra: Floats) -> Floats | None:
    (start, end), linkage = step.ends, step.linkage
    aside = (extra == 0) * ~linkage.looped * np.clip(start - end, -MAKING_WAY, MAKING_WAY)
    for way in (aside, 0 * aside) if aside.any() else (aside,):
        goal = (end + way + extra).clip(-np.pi, np.pi)
        first = np.vstack([end, step.towards(end, end + way)])
        frames = np.vstack([first, step.towards(first[-1], goal)])
        reached = (frames[-1] - end) @ extra > REACHED * (goal - end) @ extra
        closed = linkage.worst_gap(frames[-1])[0] < CLOSED
        if (
            reached
            and closed
            and passing(linkage, frames, step.path.sides)[0] < SLACK * linkage.size
        ):
            return frames
    return None
