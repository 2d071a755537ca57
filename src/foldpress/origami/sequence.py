"""A user's moves, as the motions of hands that make them.

A fold is made on top of the pile. So a mountain fold is three motions: the sheet is turned over,
folded and turned back. So is the unfolding of a flap that lies underneath. A move whose creases are
all there already, as scores or from earlier folds, is one step.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import shapely

from foldpress.errors import SettingsError
from foldpress.origami.checks import check_fold, check_line
from foldpress.origami.line import TOLERANCE, FoldLine, Pose, cross2
from foldpress.origami.moves import Fold, TurnOver, Unfold
from foldpress.origami.named import NAMED
from foldpress.origami.state import ClosedFold, FoldedSheet

if TYPE_CHECKING:
    from foldpress.origami.step import Step

Kind = Literal["fold", "turn", "unfold", "step"]
PAGE = -1
"""The number of the fold that a page undoes if it closes no crease."""


@dataclass(frozen=True, eq=False)
class Motion:
    kind: Kind
    move: int
    """The place of the move that it belongs to, from 0. The opening comes after them all."""
    before: FoldedSheet
    after: FoldedSheet
    line: FoldLine
    """What the paper turns about."""
    fold: int | None = None
    """The number of the fold that it makes or undoes, from 0."""
    opened: tuple[tuple[int, float], ...] = ()
    """If it is the step that opens the finished model, each fold's number and its angle."""
    step: "Step | None" = None
    """The latest so far, which is its own if it is one."""
    title: str = ""
    """What a step does, for diagrams."""
    keeps_hold: bool = False
    """Whether it is a turn after which its move goes on, with no time to let go."""

    @property
    def name(self) -> str:
        """For messages. A fold goes by its own number, and any other motion by its move's."""
        if self.opened:
            return "the opening"
        return f"fold {len(self.after.lines)}" if self.kind == "fold" else f"move {self.move + 1}"

    @property
    def label(self) -> str:
        """For records."""
        return "open" if self.opened else self.kind

    @property
    def opens(self) -> bool:
        """Whether it opens any crease."""
        page = self.kind == "fold" and self.after.closed[-1].page
        return self.kind == "unfold" or page or bool(self.opened)

    def placed(self, pose: Pose) -> "Motion":
        return replace(
            self,
            before=self.before.placed(pose),
            after=self.after.placed(pose),
            line=self.line.placed(pose),
        )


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


def motions_of(flat: FoldedSheet, moves: Sequence[Mapping[str, Any]]) -> tuple[Motion, ...]:
    """`moves` are the entries of the settings' `folds`. One that cannot be made is refused."""
    motions: list[Motion] = []
    for index, move in enumerate(moves):
        last = motions[-1] if motions else None
        state, step = (last.after, last.step) if last else (flat, None)
        if move.get("kind") in ("step", "collapse", *NAMED) or move.get("to_deg") is not None:
            from foldpress.origami.stepping import compound  # SciPy is slow to import

            motions += compound(state, step, move, index)
        elif flat.scoring or len(flat.scores) or state.bends:
            from foldpress.origami.stepping import on_scores

            motions = on_scores(motions, state, move, index)
        else:
            motions += [replace(one, step=step) for one in simple(state, move, index)]
    from foldpress.origami.stepping import opening

    return (*motions, *opening(motions, moves))


def simple(state: FoldedSheet, move: Mapping[str, Any], index: int) -> list[Motion]:
    """A valley, a mountain, a turn or an unfolding."""
    kind, key = move.get("kind", "valley"), f"folds[{index}]"

    def turned(state: FoldedSheet) -> Motion:
        return Motion("turn", index, state, TurnOver().apply(state), TurnOver.axis(state))

    if kind == "turn_over":
        return [turned(state)]
    hidden = kind == "unfold" and bool(state.closed) and not state.closed[-1].on_top
    first = [replace(turned(state), keeps_hold=True)] * (hidden or kind == "mountain")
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


def check_path(motion: Motion) -> None:
    """That of a step, which is found only when it is asked for."""
    try:
        assert motion.step
        motion.step.check()
    except SettingsError as error:
        raise refusal(motion.move, error) from None


def refusal(index: int, error: SettingsError, part: str = "") -> SettingsError:
    return SettingsError(f"folds[{index}]{part}: move {index + 1} {error}")
