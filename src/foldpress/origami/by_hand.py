"""The motions by which two hands reach the same model as some moves, with less work.

A pinch must land on the base, and cannot if the flap is the longer side. So the hands fold the
shorter side, as people do, which leaves the same pile upside down.
"""

from collections.abc import Sequence
from dataclasses import replace

from foldpress.origami.line import TOLERANCE, FoldLine
from foldpress.origami.motion import Motion
from foldpress.origami.state import FoldedSheet

LONGER = 1.05
"""A flap that reaches this many times as far as its base changes places with it."""


def by_hand(motions: Sequence[Motion]) -> tuple[Motion, ...]:
    """Turns that undo each other are left out."""
    swapped, kept = set[int](), list[Motion]()
    for motion in motions:
        swapped |= {motion.fold or 0} if _too_long(motion) else set()
        before, after = (_relabelled(state, swapped) for state in (motion.before, motion.after))
        own = replace(motion, before=before, after=after)
        for one in _from_the_other_side(own) if motion.fold in swapped else [own]:
            if kept and kept[-1].kind == one.kind == "turn":
                kept.pop()
            else:
                kept.append(one)
    return tuple(kept)


def _too_long(motion: Motion) -> bool:
    """Only a fold of all the layers is the same from both sides."""
    if motion.kind != "fold" or motion.opens:
        return False
    base, flap = motion.before.depths(motion.line)
    return flap > LONGER * base and motion.after.depths(motion.line)[1] < 2 * TOLERANCE


def _relabelled(state: FoldedSheet, swapped: set[int]) -> FoldedSheet:
    """The same pile, had the other side of some folds been carried."""
    return replace(
        state,
        facets=tuple(replace(f, carried_by=f.carried_by ^ swapped) for f in state.facets),
        closed=tuple(replace(c, on_top=c.on_top != (c.number in swapped)) for c in state.closed),
    )


def _from_the_other_side(motion: Motion) -> list[Motion]:
    line = motion.line
    other = FoldLine(line.origin, line.along, -line.outward)
    turn = replace(motion, kind="turn", fold=None)
    if motion.kind == "fold":
        pile = replace(motion.after.turned_about(line), lines=(*motion.before.lines, other))
        return [replace(motion, after=pile, line=other), replace(turn, before=pile)]
    pile = motion.before.turned_about(line)
    return [replace(turn, after=pile), replace(motion, before=pile, line=other)]
