"""Cross-sections of a folded sheet, and the measures that are taken in them."""

from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.origami.line import FoldLine, cross2
from foldpress.sheet.folding import MeshFold


class CrossSection:
    """The material that lies on a cut across a fold's crease, followed through any shape."""

    def __init__(self, fold: MeshFold, station: float | None = None) -> None:
        """Cut at `station`, or else across the middle of the crease."""
        self.line: FoldLine = fold.line
        station = sum(fold.extent) / 2 if station is None else station
        heights = fold.stations - station - 1e-9  # passes beside a vertex, never through it
        triangles = fold.mesh.triangles
        sides = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2)
        cut = (heights[sides[..., 0]] > 0) != (heights[sides[..., 1]] > 0)
        self.triangles: Ints = np.flatnonzero(cut.any(axis=1))
        self._ends = sides[cut].reshape(-1, 2, 2)
        first, second = heights[self._ends[..., 0]], heights[self._ends[..., 1]]
        self._share = (first / (first - second))[..., None]
        self.flap = fold.flap[self.triangles]
        self._offsets = self._sample(fold.offsets[:, None])[..., 0]
        ranks = fold.before.facets[self.triangles]
        # The outermost layer: the lowest one that has paper on both sides of the line here.
        on_line = np.abs(self._offsets).min(axis=1) < 1e-7
        self._outer = ranks == ranks[on_line].min() if on_line.any() else ranks >= 0

    @property
    def widths(self) -> tuple[float, float]:
        """How far the paper reaches from the line here, in the base and in the flap."""
        return -float(self._offsets.min(initial=0)), float(self._offsets.max(initial=0))

    def _sample(self, values: Floats) -> Floats:
        first, second = values[self._ends[..., 0]], values[self._ends[..., 1]]
        return np.asarray(first + self._share * (second - first))

    def segments(self, positions: Floats) -> Floats:
        """The section as segments (S x 2 x 2) of distance from the fold line and height."""
        points = self._sample(positions)
        return np.stack([self.line.offset(points), points[..., 2]], axis=-1)

    def measure(self, positions: Floats) -> "Shape":
        segments = self.segments(positions)
        base, flap = (self._panel(segments, self.flap == side) for side in (False, True))
        chord, ground = flap[-1] - flap[0], base[0] - base[-1]
        turn = np.arctan2(cross2(ground, chord), ground @ chord)
        bulge = np.abs(cross2(chord, flap - flap[0])).max() / np.linalg.norm(chord)
        turn = turn + 2 * np.pi if turn < -np.pi / 2 else turn
        return Shape(float(turn), float(bulge), float(segments[..., 1].max()))

    def _panel(self, segments: Floats, side: np.ndarray) -> Floats:
        """The outermost layer's points on one side, from the crease outward."""
        chosen = self._outer & side
        order = np.argsort(np.abs(self._offsets[chosen]).ravel())
        return np.asarray(segments[chosen].reshape(-1, 2)[order])


@dataclass(frozen=True)
class Shape:
    angle: float
    """The turn from the base to the flap's chord: 0 when flat, pi when closed."""
    bulge: float
    """The largest distance of the flap from its chord."""
    height: float
    """The highest point of the section above the table."""
