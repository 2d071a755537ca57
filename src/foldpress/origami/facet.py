"""A convex piece of paper between creases."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from foldpress.arrays import Floats
from foldpress.origami.line import TOLERANCE, FoldLine


@dataclass(frozen=True, eq=False)
class Facet:
    """Its corners in the flat sheet, counter-clockwise, and the same corners on the table."""

    flat: Floats
    table: Floats
    carried_by: frozenset[int] = frozenset()
    """The numbers of the folds in whose flap it was."""

    @cached_property
    def in_sheet(self) -> shapely.Polygon:
        return shapely.Polygon(self.flat)

    @cached_property
    def footprint(self) -> shapely.Polygon:
        return shapely.Polygon(self.table)

    @cached_property
    def face_up(self) -> bool:
        return bool(shapely.is_ccw(shapely.linearrings(self.table)))

    def on_table(self, points: Floats) -> Floats:
        """Where points of the flat sheet lie, if they move with this facet."""
        flat, table = self.flat - self.flat[0], self.table - self.table[0]
        return np.asarray(self.table[0] + (points - self.flat[0]) @ np.linalg.lstsq(flat, table)[0])

    def mirrored(self, line: FoldLine) -> "Facet":
        return replace(self, table=line.mirror(self.table))

    def split(self, line: FoldLine) -> tuple["Facet | None", "Facet | None", Floats]:
        """The part that stays, the part that moves, and the cut's ends (flat xy, table xy).

        The corners keep their order, which Shapely's clipping would not promise. It numbers the
        vertices of a graded mesh, and saved runs depend on those numbers.
        """
        offsets = line.offset(self.table)
        offsets[np.abs(offsets) < TOLERANCE] = 0
        corners = np.hstack([self.flat, self.table])
        ring, sides = [], []
        for i, here in enumerate(offsets):
            j = (i + 1) % len(offsets)
            ring.append(corners[i])
            sides.append(here)
            if here * offsets[j] < 0:
                ring.append(corners[i] + (corners[j] - corners[i]) * here / (here - offsets[j]))
                sides.append(0.0)
        points, side = np.array(ring), np.array(sides)
        base, flap = (
            Facet(points[away >= 0, :2], points[away >= 0, 2:], self.carried_by)
            if away.max() > 0
            else None
            for away in (-side, side)
        )
        return base, flap, points[side == 0]
