"""The moves. Each gives the next state of a folded sheet."""

from dataclasses import dataclass, replace

import numpy as np

from foldpress.errors import SettingsError
from foldpress.origami.line import FoldLine
from foldpress.origami.state import FoldedSheet


@dataclass(frozen=True, eq=False)
class Fold:
    """A valley fold through all the layers at a line."""

    line: FoldLine

    @classmethod
    def from_mm(cls, line_mm: object, move_mm: object) -> "Fold":
        """From two points on the line, and one on the side that is carried over."""
        start, end = np.divide(np.array(line_mm), 1000)
        return cls(FoldLine.through(start, end, np.divide(np.array(move_mm), 1000)))

    def apply(self, state: FoldedSheet) -> FoldedSheet:
        base, flap, creases = state.divided(self.line)
        number = len(state.lines)
        landed = [
            replace(facet.mirrored(self.line), carried_by=facet.carried_by | {number})
            for facet in reversed(flap)
        ]
        lines, closed = (*state.lines, self.line), (*state.closed, (number, self.line))
        reach = max(state.reach, state.depths(self.line)[1])
        return FoldedSheet(state.size, (*base, *landed), creases, lines, closed, reach)


@dataclass(frozen=True)
class TurnOver:
    """The whole sheet is laid on its other side. Each x becomes the flat sheet's width less x."""

    def apply(self, state: FoldedSheet) -> FoldedSheet:
        axis = FoldLine.through(*np.array([[state.size[0] / 2, 0], [state.size[0] / 2, 1]]))
        closed = tuple(
            (number, FoldLine(axis.mirror(line.origin), *([line.along, line.outward] * _FLIP)))
            for number, line in state.closed
        )
        facets = tuple(facet.mirrored(axis) for facet in reversed(state.facets))
        return replace(state, facets=facets, closed=closed)


_FLIP = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class Unfold:
    """The latest fold that is still closed is opened flat. Its creases stay."""

    def apply(self, state: FoldedSheet) -> FoldedSheet:
        if not state.closed:
            raise SettingsError("unfold: no fold is closed")
        *earlier, (number, line) = state.closed
        base = [facet for facet in state.facets if number not in facet.carried_by]
        flap = [facet.mirrored(line) for facet in state.facets if number in facet.carried_by]
        return replace(state, facets=(*base, *reversed(flap)), closed=tuple(earlier))
