"""Cross-sections of a folded sheet, and the measures that are taken in them."""

from dataclasses import astuple, dataclass

import numpy as np

from foldpress.arrays import Bools, Floats, Ints
from foldpress.origami.line import FoldLine, Pose, cross2
from foldpress.sheet.folding import LOW, MeshFold, MeshMotion, Pile

NARROW = 0.25
"""A section that has under this share of the widest one's paper on a side is the tip of a wedge.
One layer's thickness would turn its short chord by degrees, so it is not measured."""


@dataclass(frozen=True)
class Shape:
    angle: float
    """The turn from the base to the flap's chord: 0 when flat, pi when closed."""
    bulge: float
    """The largest distance of the flap from its chord."""
    height: float
    """The highest point of the section above the table."""


class Cut:
    """The material that lies on a cut across a line, followed through any shape."""

    def __init__(self, pile: Pile, line: FoldLine, station: float, flap: Bools) -> None:
        """`flap` marks the mesh's triangles that move."""
        self.line = line
        heights = line.station(pile.table) - station - 1e-9  # beside a vertex, never through it
        triangles = pile.mesh.triangles
        sides = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2)
        cut = (heights[sides[..., 0]] > 0) != (heights[sides[..., 1]] > 0)
        self.triangles: Ints = np.flatnonzero(cut.any(axis=1))
        self._ends = sides[cut].reshape(-1, 2, 2)
        first, second = heights[self._ends[..., 0]], heights[self._ends[..., 1]]
        self._share = (first / (first - second))[..., None]
        self.flap = flap[self.triangles]
        self._base = np.unique(triangles[~flap])
        self._lay, self._areas = pile.table[self._base], pile.mesh.vertex_areas[self._base]

    @staticmethod
    def of(made: MeshMotion) -> "Cut":
        """Through the middle of what a motion works on."""
        if made.motion.fold is not None:
            return CrossSection(made.fold)
        pile, line = made.before, made.motion.line
        stations, flap = line.station(pile.table), np.ones(len(pile.facets), dtype=bool)
        return Cut(pile, line, (stations.min() + stations.max()) / 2 + 1e-4, flap)

    def _sample(self, values: Floats) -> Floats:
        first, second = values[self._ends[..., 0]], values[self._ends[..., 1]]
        return np.asarray(first + self._share * (second - first))

    def segments(self, positions: Floats, *, in_place: bool = False) -> Floats:
        """The section as segments (S x 2 x 2) of distance from the line and height.

        Unless it is to stay `in_place`, the line goes with the base, wherever that has come to lie.
        """
        points, base = self._sample(positions), positions[self._base]
        if len(base) and not in_place:
            weights = self._areas * np.exp((base[:, 2].min() - base[:, 2]) / LOW)
            points = Pose.fitting(self._lay, base[:, :2], weights).inverse.in_space(points)
        return np.stack([self.line.offset(points), points[..., 2]], axis=-1)


class CrossSection(Cut):
    """A cut across a fold's crease, in which the fold is measured."""

    def __init__(self, fold: MeshFold, segment: int | None = None) -> None:
        """Cut through the middle of one of the crease's segments, or else of the most central."""
        middles = fold.spans.mean(axis=1)
        if segment is None:
            away = np.abs(middles - np.mean(fold.extent)).round(9)
            segment = int(np.where(fold.outermost, away, np.inf).argmin())
        super().__init__(fold.before, fold.line, middles[segment], fold.flap)
        self._offsets = self._sample(fold.offsets[:, None])[..., 0]
        sides = fold.sharp.before.facets[fold.mesh.sharp.hinge_triangles[fold.crease[segment]]]
        self._layer = (np.isin(fold.before.facets, sides) & ~fold.after.standing)[self.triangles]

    @property
    def width(self) -> float:
        """How far the segment's own layer reaches from the line, on the side where that is less."""
        offsets = self._offsets[self._layer]
        return float(min(-offsets.min(initial=0), offsets.max(initial=0)))

    def measure(self, positions: Floats) -> Shape:
        segments = self.segments(positions)
        base, flap = (self._panel(segments, self.flap == side) for side in (False, True))
        chord, ground = flap[-1] - flap[0], base[0] - base[-1]
        turn = np.arctan2(cross2(ground, chord), ground @ chord)
        bulge = np.abs(cross2(chord, flap - flap[0])).max() / np.linalg.norm(chord)
        turn = turn + 2 * np.pi if turn < -np.pi / 2 else turn
        return Shape(float(turn), float(bulge), float(segments[..., 1].max()))

    def _panel(self, segments: Floats, side: Bools) -> Floats:
        """The layer's points on one side, from the crease outward."""
        chosen = self._layer & side
        order = np.argsort(np.abs(self._offsets[chosen]).ravel())
        return np.asarray(segments[chosen].reshape(-1, 2)[order])


class Survey:
    """Sections all along a fold's crease: one through each segment of its outermost layers."""

    def __init__(self, fold: MeshFold) -> None:
        sections = [CrossSection(fold, int(index)) for index in np.flatnonzero(fold.outermost)]
        widest = max(section.width for section in sections)
        self._sections = [section for section in sections if section.width >= NARROW * widest]

    def measure(self, positions: Floats) -> tuple[Shape, Shape]:
        """The median of each measure, and its worst. The worst angle is the least closed."""
        shapes = np.array([astuple(section.measure(positions)) for section in self._sections])
        worst = shapes[np.abs(shapes[:, 0] - np.pi).argmax(), 0], *shapes[:, 1:].max(axis=0)
        return Shape(*np.median(shapes, axis=0).tolist()), Shape(*map(float, worst))
