"""The tool's way along a crease, followed on the sheet as it moves."""

from functools import lru_cache

import numpy as np

from foldpress.arrays import Floats
from foldpress.compiled import kernel
from foldpress.origami.state import FoldedSheet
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
SEAT_WIDTH = 1.2
"""The first crease is made where the flap is this many loop heights wide."""
SEAT_SHARE = 0.8
"""Or else where it has this share of its full width."""
SEAT_MARGIN = 0.6
"""It is this many loop heights from the end, or the loop would tip over."""
START = 0.7
"""The starting endpoint is pressed from this many tool radii away, with the tool still on it."""
SWERVE = 0.5
"""The most that the tool changes its inset per unit of travel."""
DWELL = 1e-3
"""Metres on each side of a segment's aim for which it keeps that one's inset: a step of travel."""
END = 1e-4
"""Metres. Layers that end within this of each other end together."""
PROBES = 81
"""The places along the crease at which the paper's width is looked up."""


class Course:
    """Positions are metres along the crease, from its starting endpoint in the material."""

    def __init__(self, fold: MeshFold, radius: float, spacing: float, *, flat: bool) -> None:
        """A crease that is to lie `flat` is pressed on its line."""
        self.fold, self._line, (first, last) = fold, fold.line, fold.extent
        sharp, self.length, self._flat = fold.sharp, last - first, flat
        backwards, self._probes, widths = _lane(fold.before.state, fold.after.state, fold.spine)
        stations = last - sharp.stations if backwards else sharp.stations - first
        self.places: Floats = stations[fold.mesh.sharp_vertices]
        """Each vertex's position along the crease."""
        self._room, self._overlap = np.maximum.accumulate(widths[:, 1]), widths.min(axis=1)

        hinges = sharp.mesh.hinges[fold.crease]
        vertices = np.unique(hinges[fold.outermost, :2])
        self._lip = vertices[np.argsort(stations[vertices], kind="stable")]
        self._stations = stations[self._lip]
        self.spans: Floats = np.sort(stations[hinges[:, :2]], axis=1)

        # Aim inside the lower of each segment's two triangles, which has paper on both sides.
        heights = np.abs(sharp.offsets[hinges[:, 2:]]).clip(END)
        tips = hinges[np.arange(len(hinges)), 2 + heights.argmin(axis=1)]
        usual = min(float(np.median(heights)), FARTHEST_ROW * spacing)
        self._insets = (not flat) * INSET_SHARE * np.minimum(heights.min(axis=1), usual)
        self._widest, middles = self._insets.max(), self.spans.mean(axis=1)
        lean = self._insets / heights.min(axis=1) * (stations[tips] - middles)
        self.aims: Floats = np.clip(middles + lean, 0, self.length)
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

    @property
    def vertices_on_paper(self) -> Floats:
        return np.asarray(self.places - np.interp(self.places, self._marks, self._gaps))

    def on_paper(self, position: float) -> float:
        """How much of the crease lies before a position, without the gaps between its pieces."""
        return position - _at(position, self._marks, self._gaps)

    def seat(self, height: float) -> float:
        """Where to press a loop of this height for the first crease.

        A loop gives way near its end under half the load that its middle takes. So the tool sits
        as near the start as the flap has room for it.
        """
        if self._flat:
            return float(self.aims[self.first].min())
        enough = min(SEAT_WIDTH * height, SEAT_SHARE * self._room[-1])
        roomy = self._probes[np.searchsorted(self._room, enough)]
        return float(min(max(self.last_seat, roomy, SEAT_MARGIN * height), self.length / 2))

    def inset(self, position: float) -> float:
        """The inset that suits every layer here, changing gradually from segment to segment."""
        away = np.maximum(0, np.abs(self.aims - position) - DWELL)
        overlap = INSET_SHARE * _at(position, self._probes, self._overlap)
        return float(min((self._insets + SWERVE * away).min(), self._widest, overlap))

    def target(self, position: float, height: float, positions: Floats, nudge: float = 1) -> Floats:
        """Where the tool's centre belongs, seen from above, when its underside is at `height`.

        It rides the crest of the loop, and follows the lip outward as the loop is flattened.
        A `nudge` scales its distance from the lip.
        """
        line, lip = self._line, positions[self._lip]
        station = _at(position, self._stations, line.station(lip))
        offset = _at(position, self._stations, line.offset(lip))
        crest = min(CREST * height, ROOM * _at(position, self._probes, self._room))
        return line.point(
            station, offset - nudge * max(self.inset(position), crest * (not self._flat))
        )

    def position_of(self, point: Floats, positions: Floats) -> float:
        """How far along the crease a point is, relative to the crease's current endpoints."""
        first, last = positions[self._lip[0], :2], positions[self._lip[-1], :2]
        span = last - first
        return float(self.length * (point[:2] - first) @ span / (span @ span))


@kernel
def _at(position: float, places: Floats, values: Floats) -> float:
    """Interpolate, without the overhead that NumPy has for a single value."""
    return float(np.interp(position, places, values))


@lru_cache(maxsize=4)
def _lane(before: FoldedSheet, after: FoldedSheet, spine: bool) -> tuple[bool, Floats, Floats]:
    """Whether to go against the line, some positions, and the base's and the flap's width there.

    The better end to start from has fewer layers, and then more room for the tool.
    """
    last, spans = after.closed[-1], after.spans(spine=spine)
    sides, ends = (before, after.flap(last.number)), (spans.min(), spans.max())
    probes = np.linspace(ends[0] + END, ends[1] - END, PROBES)
    widths = np.column_stack([side.widths(last.line, probes) for side in sides])
    first, second = (
        (-int((np.abs(spans - end).min(axis=1) < END).sum()), round(near.min(), 6))
        for end, near in zip(ends, widths[[4, -5]], strict=True)
    )
    return bool(second > first), probes - ends[0], widths[:: -1 if second > first else 1]
