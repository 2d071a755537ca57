"""The tool's way along a crease, followed on the sheet as it moves."""

import numpy as np
from numba import njit

from foldpress.arrays import Floats
from foldpress.sheet.cross_section import CrossSection
from foldpress.sheet.folding import MeshFold

INSET_SHARE = 0.6
"""The tool runs this share of the way from the crease to the first row of vertices. Nearer the
crease it has no lever and slips off the lip. Beyond the row it would crease the row instead."""
CREST = 0.8
"""While the loop stands, the tool is this share of its own height inside the lip. That is just
behind the crest, so it squeezes the loop out towards the line and not back over itself."""


class ToolPath:
    """Positions are metres along the crease, from its starting endpoint in the material."""

    def __init__(self, fold: MeshFold, radius: float) -> None:
        self._fold, (first, last) = fold, fold.extent
        self.length = last - first
        probes = np.linspace(first + 1e-4, last - 1e-4, 81)
        widths = np.array([CrossSection(fold, station).widths for station in probes])
        backwards = _ease(fold, last, widths[-5]) > _ease(fold, first, widths[4])
        stations = last - fold.stations if backwards else fold.stations - first
        self._probes = probes - first
        widths = widths[:: -1 if backwards else 1]
        self._room, self._overlap = np.maximum.accumulate(widths[:, 1]), widths.min(axis=1)

        hinges = fold.mesh.hinges[fold.crease]
        vertices = np.unique(hinges[:, :2])
        self._lip = vertices[np.argsort(stations[vertices], kind="stable")]
        self._stations = stations[self._lip]
        self.spans: Floats = np.sort(stations[hinges[:, :2]], axis=1)

        # Aim inside the lower of each hinge's two triangles, which has paper on both sides.
        heights = np.abs(fold.offsets[hinges[:, 2:]])
        tips = hinges[np.arange(len(hinges)), 2 + heights.argmin(axis=1)]
        self._insets = INSET_SHARE * np.minimum(heights.min(axis=1), np.median(heights))
        self._widest, middles = self._insets.max(), self.spans.mean(axis=1)
        lean = self._insets / heights.min(axis=1) * (stations[tips] - middles)
        self.aims: Floats = middles + lean
        """For each hinge of the crease, where the tool presses it best."""

        self.first = np.flatnonzero(self.spans[:, 0] < 1e-6)
        self.last = np.flatnonzero(self.spans[:, 1] > self.length - 1e-6)
        """The hinges of the crease, in any layer, that reach its two endpoints."""
        opening = self.aims[self.first]
        self.start = min(0.7 * radius, float(opening.min()))
        """Where the tool confirms the starting endpoint."""
        self.last_seat = max(radius, float(opening.max()))
        """How far the tool may work towards the start before it has made the first crease."""

    def seat(self, height: float) -> float:
        """Where to press a loop of this height for the first crease.

        A loop gives way near its end under half the load that its middle takes. So the tool sits
        as near the start as the flap has room for it.
        """
        enough = min(1.2 * height, 0.8 * self._room[-1])
        roomy = self._probes[np.searchsorted(self._room, enough)]
        return float(min(max(self.last_seat, roomy, 0.6 * height), self.length / 2))

    def inset(self, position: float) -> float:
        """The inset that suits every layer here, changing gradually from segment to segment."""
        away = np.maximum(0, np.abs(self.aims - position) - 1e-3)
        overlap = INSET_SHARE * _at(position, self._probes, self._overlap)
        return float(min((self._insets + 0.5 * away).min(), self._widest, overlap))

    def target(self, position: float, height: float, positions: Floats) -> Floats:
        """Where the tool's centre belongs, seen from above, when its underside is at `height`.

        It rides the crest of the loop, and follows the lip outward as the loop is flattened.
        """
        line, lip = self._fold.line, positions[self._lip]
        station = _at(position, self._stations, line.station(lip))
        offset = _at(position, self._stations, line.offset(lip))
        crest = min(CREST * height, 0.7 * _at(position, self._probes, self._room))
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


def _ease(fold: MeshFold, end: float, widths: Floats) -> tuple[int, bool, float]:
    """How good an end is to start from: few layers, no earlier crease, and room for the tool."""
    hinges = fold.crease[np.abs(fold.spans - end).min(axis=1) < 1e-6]
    creased = fold.on_earlier_crease[fold.mesh.hinges[hinges, :2]].any()
    return -len(hinges), not creased, round(float(widths.min()), 6)
