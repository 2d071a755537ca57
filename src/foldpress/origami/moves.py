"""What hands can do to a sheet on a table. Each gives the next state, or says why it cannot."""

from dataclasses import dataclass, replace

import numpy as np

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.origami.facet import Facet
from foldpress.origami.line import TOLERANCE, FoldLine
from foldpress.origami.state import ClosedFold, Crease, FoldedSheet, overlaps

Split = tuple[Facet | None, Facet | None, Floats]


@dataclass(frozen=True, eq=False)
class Fold:
    """A valley fold: of all the layers beyond a line, or of the top `layers` at a point there.

    If those hang on an earlier crease on the line, that opens, and they are turned like a page.
    """

    line: FoldLine
    layers: int | None = None
    at: Floats | None = None

    @classmethod
    def from_mm(cls, line_mm: object, move_mm: object, layers: int | None = None) -> "Fold":
        """From two points on the line, and one on the side that is carried over."""
        (start, end), at = np.divide(np.array(line_mm), 1000), np.divide(np.array(move_mm), 1000)
        return cls(FoldLine.through(start, end, at), layers, at)

    def mirrored(self, axis: FoldLine) -> "Fold":
        at = None if self.at is None else axis.mirror(self.at)
        return Fold(self.line.mirrored(axis), self.layers, at)

    def apply(self, state: FoldedSheet) -> FoldedSheet:
        splits, number = [facet.split(self.line) for facet in state.facets], len(state.lines)
        moving = {index for index, (_, beyond, _) in enumerate(splits) if beyond}
        if self.layers is not None:
            moving = self._chosen(state, splits)
            self._check_free(splits, moving)
        base, flap, (creases, page) = [], [], self._on_earlier_creases(state, splits, moving)
        for index, (facet, (stays, moves, cut)) in enumerate(
            zip(state.facets, splits, strict=True)
        ):
            if index not in moving or moves is None:
                base.append(facet)
                continue
            flap.append(replace(moves.mirrored(self.line), carried_by=moves.carried_by | {number}))
            if stays:
                base.append(stays)
                creases.append(Crease(cut[:, :2], number, facet.face_up))
        return FoldedSheet(
            state.outline,
            (*base, *reversed(flap)),
            (*state.creases, *creases),
            (*state.lines, self.line),
            (*(() if page else state.closed), ClosedFold(number, self.line, page=page)),
            max([state.reach, *(float(-self.line.offset(f.table).min()) for f in flap)]),
        )

    def _chosen(self, state: FoldedSheet, splits: list[Split]) -> set[int]:
        """The top layers at the point, and whatever is joined to them beyond the line."""
        assert self.at is not None and self.layers is not None
        under = state.layers_at(self.at)
        if len(under) < self.layers:
            raise SettingsError(f"asks for {self.layers} layers, and its point has {len(under)}")
        moving = {index for index in under[-self.layers :] if splits[index][1]}
        links = [j.facets for j in state.joins if self.line.offset(j.table).max() > TOLERANCE]
        while more := {k for pair in links if moving.intersection(pair) for k in pair} - moving:
            moving |= more
        return moving

    def _check_free(self, splits: list[Split], moving: set[int]) -> None:
        beyond = {index: part for index, (_, part, _) in enumerate(splits) if part}
        for lower, upper in np.array(list(beyond))[overlaps(list(beyond.values()))].T.tolist():
            if lower in moving and upper not in moving:
                raise SettingsError(
                    "would trap a layer, or pass through it: the paper that it moves is joined to "
                    "some that lies under a layer that stays. Fold more layers."
                )

    def _on_earlier_creases(
        self, state: FoldedSheet, splits: list[Split], moving: set[int]
    ) -> tuple[list[Crease], bool]:
        """Where the line runs along a crease that is flat, and whether along one that is closed."""
        if not any(splits[index][0] is None and len(splits[index][2]) > 1 for index in moving):
            return [], False
        creases, page = [], False
        for join in state.joins:
            on_line = np.abs(self.line.offset(join.table)).max() < TOLERANCE
            if on_line and len(staying := set(join.facets) - moving) == 1:
                if splits[base := staying.pop()][1]:
                    page = True
                else:
                    creases.append(Crease(join.flat, len(state.lines), state.facets[base].face_up))
        return creases, page


@dataclass(frozen=True)
class TurnOver:
    """The whole sheet is laid on its other side. Each x becomes the flat sheet's width less x."""

    @staticmethod
    def axis(state: FoldedSheet) -> FoldLine:
        return FoldLine.through(*np.array([[state.size[0] / 2, 0], [state.size[0] / 2, 1]]))

    def apply(self, state: FoldedSheet) -> FoldedSheet:
        return state.turned_about(self.axis(state))


@dataclass(frozen=True)
class Unfold:
    """The latest fold that is still closed is opened flat. Its creases stay."""

    def apply(self, state: FoldedSheet) -> FoldedSheet:
        if not state.closed:
            raise SettingsError("has nothing to unfold: no fold is closed")
        *earlier, last = state.closed
        if last.page:
            raise SettingsError("cannot unfold a page that was turned. Turn it back with a fold.")
        base = [facet for facet in state.facets if last.number not in facet.carried_by]
        flap = [
            f.mirrored(last.line) for f in reversed(state.facets) if last.number in f.carried_by
        ]
        return replace(state, facets=(*base, *flap), closed=tuple(earlier))
