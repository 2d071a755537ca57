"""Opening folds to an angle, once the model is finished."""

from dataclasses import dataclass

import numpy as np

from foldpress.errors import SettingsError
from foldpress.origami.line import TOLERANCE, FoldLine
from foldpress.origami.state import FoldedSheet, overlaps


@dataclass(frozen=True, eq=False)
class Opening:
    number: int
    angle: float
    line: FoldLine
    """Where the fold's line lies in the finished model. The flap opens towards `outward`."""
    upward: bool
    facets: frozenset[int]


def opening_of(state: FoldedSheet, number: int, angle: float) -> Opening:
    """The flap must be free to swing about one straight line, over the model or under it."""
    if number not in [closed.number for closed in state.closed if not closed.page]:
        cause = "since it is unfolded later, or a page is turned in it or after it"
        raise SettingsError(f"cannot be opened to an angle, {cause}")
    flap = frozenset(i for i, facet in enumerate(state.facets) if number in facet.carried_by)
    hinge = [join for join in state.joins if len(flap.intersection(join.facets)) == 1]
    longest = max(hinge, key=lambda join: float(np.linalg.norm(np.diff(join.table, axis=0))))
    inside = state.facets[longest.facets[0]].table.mean(axis=0)
    line = FoldLine.through(longest.table[0], longest.table[1], 2 * longest.table[0] - inside)
    if max(np.abs(line.offset(join.table)).max() for join in hinge) > 10 * TOLERANCE:
        raise SettingsError("would tear the paper when it opens: a later fold bends its crease")
    pairs = overlaps(state.facets).T.tolist()
    ways = {upper in flap for lower, upper in pairs if (lower in flap) != (upper in flap)}
    if len(ways) > 1:
        raise SettingsError("cannot be opened: a later fold has trapped its flap between layers")
    return Opening(number, angle, line, ways != {False}, flap)


def check_together(opening: Opening, others: list[Opening]) -> None:
    """One flap may ride on another, or lie beside it."""
    for other in others:
        shared = opening.facets & other.facets
        if shared and shared not in (opening.facets, other.facets):
            raise SettingsError(
                "would tear the paper when it opens: it shares a part of its flap with an earlier "
                "fold that is opened too"
            )
