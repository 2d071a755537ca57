"""The tool's way along a crease, followed on the sheet as it moves."""

import numpy as np
from numba import njit

from foldpress.arrays import Floats
from foldpress.sheet.folding import MeshFold

INSET_SHARE = 0.6
"""The tool runs this share of the way from the crease to the first row of vertices. Nearer the
crease it has no lever and slips off the lip. Beyond the row it would crease the row instead."""
FARTHEST_ROW = 1.5
"""Spacings. A coarse mesh may have no row that near, and the tool then runs as if it had. Further
in, it would miss the triangles at the crease's ends."""
CREST = 0.8
"""While the loop stands, the tool is this share of its own height inside the lip. That is just
behind the crest, so it squeezes the loop out towards the line and not back over itself."""
ROOM = 0.7
"""On a narrow flap the tool keeps within this share of its width, so as not to slip off it."""
SEAT_WIDTH, SEAT_SHARE, SEAT_MARGIN = 1.2, 0.8, 0.6
"""The first crease is made where the flap is the first many loop heights wide, or has the second
share of its full width. It is the third many heights from the end, or the loop would tip over."""
START = 0.7
"""The starting endpoint is pressed from this many tool radii away, with the tool still on it."""
SWERVE, DWELL = 0.5, 1e-3
"""The tool changes its inset by at most the first per unit of travel, and keeps a segment's own
inset for the second many metres on each side of its aim, which is one step of travel."""
END = 1e-4
"""Metres. Layers that end within this of each other end together."""
PROBES = 81
"""The places along the crease at which the paper's width is looked up."""


class ToolPath:
    """Positions are metres along the crease, from its starting endpoint in the material."""

    def __init__(self, fold: MeshFold, radius: float, spacing: float) -> None:
        self._line, (first, last) = fold.line, fold.extent
        sharp = fold.sharp
        self.length = last - first
        probes = np.linspace(first + END, last - END, PROBES)
        widths = np.array([fold.widths(station) for station in probes])
        backwards = _ease(fold, last, widths[-5]) > _ease(fold, first, widths[4])
        stations = last - sharp.stations if backwards else sharp.stations - first
        self.places: Floats = stations[fold.mesh.sharp_vertices]
        """Each vertex's position along the crease."""
        self._probes = probes - first
        widths = widths[:: -1 if backwards else 1]
        self._room, self._overlap = np.maximum.accumulate(widths[:, 1]), widths.min(axis=1)

        hinges = sharp.mesh.hinges[fold.crease]
        vertices = np.unique(hinges[fold.outermost, :2])
        self._lip = vertices[np.argsort(stations[vertices], kind="stable")]
        self._stations = stations[self._lip]
        self.spans: Floats = np.sort(stations[hinges[:, :2]], axis=1)

        # Aim inside the lower of each segment's two triangles, which has paper on both sides.
        heights = np.abs(sharp.offsets[hinges[:, 2:]])
        tips = hinges[np.arange(len(hinges)), 2 + heights.argmin(axis=1)]
        usual = min(float(np.median(heights)), FARTHEST_ROW * spacing)
        self._insets = INSET_SHARE * np.minimum(heights.min(axis=1), usual)
        self._widest, middles = self._insets.max(), self.spans.mean(axis=1)
        lean = self._insets / heights.min(axis=1) * (stations[tips] - middles)
        self.aims: Floats = middles + lean
        """For each segment of the crease, where the tool presses it best."""

        self.first = np.flatnonzero(self.spans[:, 0] < END)
        self.last = np.flatnonzero(self.spans[:, 1] > self.length - END)
        """The segments of the crease, in any layer, that reach its two endpoints."""
        opening = self.aims[self.first]
        self.start = min(START * radius, float(opening.min()))
        """Where the tool confirms the starting endpoint."""
        self.last_seat = max(radius, float(opening.max()))
        """How far the tool may work towards the start before it has made the first crease."""
        marks = np.unique(self.spans)
        middles = (marks[1:, None] + marks[:-1, None]) / 2
        paper = ((self.spans[:, 0] < middles) & (middles < self.spans[:, 1])).any(axis=1)
        self._marks, self._gaps = marks, np.cumsum([0, *(np.diff(marks) * ~paper)])

    def on_paper(self, position: float) -> float:
        """How much of the crease lies before a position, without the gaps between its pieces."""
        return position - _at(position, self._marks, self._gaps)

    def seat(self, height: float) -> float:
        """Where to press a loop of this height for the first crease.

        A loop gives way near its end under half the load that its middle takes. So the tool sits
        as near the start as the flap has room for it.
        """
        enough = min(SEAT_WIDTH * height, SEAT_SHARE * self._room[-1])
        roomy = self._probes[np.searchsorted(self._room, enough)]
        return float(min(max(self.last_seat, roomy, SEAT_MARGIN * height), self.length / 2))

    def inset(self, position: float) -> float:
        """The inset that suits every layer here, changing gradually from segment to segment."""
        away = np.maximum(0, np.abs(self.aims - position) - DWELL)
        overlap = INSET_SHARE * _at(position, self._probes, self._overlap)
        return float(min((self._insets + SWERVE * away).min(), self._widest, overlap))

    def target(self, position: float, height: float, positions: Floats) -> Floats:
        """Where the tool's centre belongs, seen from above, when its underside is at `height`.

        It rides the crest of the loop, and follows the lip outward as the loop is flattened.
        """
        line, lip = self._line, positions[self._lip]
        station = _at(position, self._stations, line.station(lip))
        offset = _at(position, self._stations, line.offset(lip))
        crest = min(CREST * height, ROOM * _at(position, self._probes, self._room))
        return line.point(station, offset - max(self.inset(position), crest))

    def position_of(self, point: Floats, positions: Floats) -> float:
        """How far along the crease a point is, relative to the crease's current endpoints."""
        first, last = positions[self._lip[0], :2], positions[self._lip[-1], :2]
        span = last - first
        return float(self.length * (point[:2] - first) @ span / (span @ span))


@njit(cache=True)
def _at(position: float, places: Floats, values: Floats) -> float:
    """Interpolate, without the overhead that NumPy has for a single value."""
    return float(np.interp(position, places, values))


def _ease(fold: MeshFold, end: float, widths: Floats) -> tuple[int, float]:
    """How good an end is to start from: few layers, and room for the tool."""
    layers = int((np.abs(fold.spans - end).min(axis=1) < END).sum())
    return -layers, round(float(widths.min()), 6)
