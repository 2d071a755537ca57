"""The motions of a simple move, which turns paper about one line.

A fold is made on top of the pile. So a mountain fold is three motions: the sheet is turned over,
folded and turned back. So is the unfolding of a flap that lies underneath.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from foldpress.errors import SettingsError
from foldpress.origami.checks import check_fold, check_line
from foldpress.origami.line import TOLERANCE, FoldLine, cross2
from foldpress.origami.motion import Motion, refusal
from foldpress.origami.moves import Fold, TurnOver, Unfold
from foldpress.origami.state import ClosedFold, FoldedSheet

PAGE = -1
"""The number of the fold that a page undoes if it closes no crease."""


def fold_of(move: Mapping[str, Any], key: str) -> Fold:
    """The line, the layers and the point of a fold, as the user sees them."""
    if move.get("bring_mm") is None:
        check_line(move["line_mm"], f"{key}.line_mm")
        fold = Fold.from_mm(move["line_mm"], move["move_mm"], move.get("layers"))
        if abs(fold.line.offset(np.divide(move["move_mm"], 1000))) < TOLERANCE / 2:
            raise SettingsError(f"{key}.move_mm: lies on the fold line, so it picks no side")
        return fold
    start, end = ends = np.array([move["bring_mm"], move["to_mm"]], dtype=float)
    check_line(ends, f"{key}.bring_mm and to_mm")
    middle, across = (start + end) / 2, (end - start)[::-1] * [-1, 1]
    return Fold.from_mm([middle, middle + across], start, move.get("layers"))


def simple(state: FoldedSheet, move: Mapping[str, Any], index: int) -> list[Motion]:
    """A valley, a mountain, a turn or an unfolding."""
    kind, key = move.get("kind", "valley"), f"folds[{index}]"

    def turned(state: FoldedSheet) -> Motion:
        return Motion("turn", index, state, TurnOver().apply(state), TurnOver.axis(state))

    if kind == "turn_over":
        return [turned(state)]
    hidden = kind == "unfold" and bool(state.closed) and not state.closed[-1].on_top
    first = [turned(state)] if hidden or kind == "mountain" else []
    before = first[0].after if first else state
    fold = None if kind == "unfold" else fold_of(move, key)
    fold = fold.mirrored(TurnOver.axis(state)) if fold and first else fold
    try:
        after = (fold or Unfold()).apply(before)
    except SettingsError as error:
        raise refusal(index, error) from None
    if fold is None:
        last = before.closed[-1]
        middle = Motion("unfold", index, before, after, last.line, last.number)
    elif after.closed[-1].page and not len(after.spans()):
        middle = _opened_page(index, before, after)
    else:
        check_fold(
            state, before, after, f"{key}.{'line_mm' if move.get('line_mm') else 'bring_mm'}"
        )
        after = replace(fold, line=_directed(before, after)).apply(before)
        middle = Motion("fold", index, before, after, after.lines[-1], len(before.lines))
    return [*first, middle, *([turned(middle.after)] if first else [])]


def _opened_page(index: int, before: FoldedSheet, after: FoldedSheet) -> Motion:
    """A page that closes no crease is the unfolding of a flap, which need not be a fold's."""
    line, number = after.lines[-1], len(before.lines)
    middles = np.array([facet.flat.mean(axis=0) for facet in after.flap(number).facets])
    page, back = set(before.facets_at(middles).tolist()), replace(line, outward=-line.outward)
    marked = tuple(
        replace(facet, carried_by=facet.carried_by | {PAGE}) if place in page else facet
        for place, facet in enumerate(before.facets)
    )
    plain = tuple(replace(one, carried_by=one.carried_by - {number}) for one in after.facets)
    return Motion(
        "unfold",
        index,
        replace(before, facets=marked, closed=(ClosedFold(PAGE, back),)),
        replace(
            after, facets=plain, lines=before.lines, closed=(ClosedFold(PAGE, line, page=True),)
        ),
        back,
        PAGE,
    )


def _directed(before: FoldedSheet, after: FoldedSheet) -> FoldLine:
    """The latest fold's line, however it was written, from the end that is pressed first.

    That is the end nearer to the middle of the paper, or else of the flap. Where both lie halfway,
    the flap is on the left.
    """
    line, spans = after.lines[-1], after.spans()
    middle, leanings = (spans.min() + spans.max()) / 2, []
    for paper in (before, after.flap(len(before.lines))):
        centre = shapely.GeometryCollection([facet.footprint for facet in paper.facets]).centroid
        leanings.append(middle - float(line.station(np.array(centre.coords[0]))))
    leanings.append(float(cross2(line.along, line.outward)))
    onward = next(leaning for leaning in leanings if abs(leaning) > TOLERANCE) > 0
    start = line.point(spans.min() if onward else spans.max(), 0.0)
    along = line.along if onward else -line.along
    return FoldLine(*(vector.round(12) + 0 for vector in (start, along, line.outward)))
