"""What hands can do to a sheet on a table. Each gives the next state, or says why it cannot."""

from dataclasses import dataclass, replace

import numpy as np

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.origami.facet import Facet, Parts
from foldpress.origami.line import TOLERANCE, FoldLine
from foldpress.origami.state import ClosedFold, Crease, FoldedSheet, overlaps

Layers = list[tuple[int, Facet]]
"""Parts of facets, each with the place that its facet had in the pile."""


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
        (base, flap, creases, page), number = self.parted(state, free=True), len(state.lines)
        depths = [float(-self.line.offset(part.table).min()) for _, part in flap]
        return state.changed(
            facets=tuple(part for _, part in (*base, *reversed(flap))),
            creases=(*state.creases, *creases),
            lines=(*state.lines, self.line),
            closed=(*(() if page else state.closed), ClosedFold(number, self.line, page=page)),
            reach=max([state.reach, *depths]),
        )

    def parted(
        self, state: FoldedSheet, *, free: bool = False
    ) -> tuple[Layers, Layers, list[Crease], bool]:
        """What stays, what moves as it lands, the creases, and whether it turns a page.

        A flap that is to be `free` has no other paper on it.
        """
        splits, number = [facet.parts(self.line) for facet in state.facets], len(state.lines)
        moving = {index for index, (_, beyond, _) in enumerate(splits) if beyond}
        if self.layers is not None:
            moving = self._chosen(state, splits)
            self._check_free(splits, moving if free else set())
        base, flap = Layers(), Layers()
        creases, page = self._on_earlier_creases(state, splits, moving)
        for index, facet in enumerate(state.facets):
            stays, moves, cuts = splits[index] if index in moving else ([facet], [], [])
            base += [(index, part) for part in stays]
            for part in moves:
                landed = replace(part.mirrored(self.line), carried_by=part.carried_by | {number})
                flap.append((index, landed))
            creases += [Crease(cut, number, facet.face_up) for cut in cuts]
        return base, flap, creases, page

    def _chosen(self, state: FoldedSheet, splits: list[Parts]) -> set[int]:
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

    def _check_free(self, splits: list[Parts], moving: set[int]) -> None:
        beyond = [(index, part) for index, (_, parts, _) in enumerate(splits) for part in parts]
        places = np.array([index for index, _ in beyond])
        for lower, upper in places[overlaps([part for _, part in beyond])].T.tolist():
            if lower in moving and upper not in moving:
                raise SettingsError(
                    "would trap a layer, or pass through it: the paper that it moves is joined to "
                    "some that lies under a layer that stays. Fold more layers."
                )

    def _on_earlier_creases(
        self, state: FoldedSheet, splits: list[Parts], moving: set[int]
    ) -> tuple[list[Crease], bool]:
        """Where the line runs along a crease that is flat, and whether along one that is closed."""
        whole = [state.facets[index].table for index in moving if not splits[index][0]]
        if not any((self.line.offset(corners) < TOLERANCE).sum() > 1 for corners in whole):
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
