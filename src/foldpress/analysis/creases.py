"""The creases that a sheet remembers, laid over those that are wanted, on the flat sheet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from foldpress.arrays import Bools, Floats, Ints
from foldpress.origami.target import Seam, Target
from foldpress.sheet.folding import Pile
from foldpress.sheet.mesh import Mesh
from foldpress.sheet.sheet import Sheet, nearest_line

OVERRUN = 3
"""Tolerances. A crease that runs into the border or into another counts this far beyond its end,
since one that lies beside its line and meets them at a slant ends early."""
_HAIR = 1e-6  # metres


def senses_of(sheet: Sheet, target: Target) -> Floats:
    """For each segment the sense of its crease, or 0 if it has none.

    A score is no stray crease. Where a seam is to stay within its elastic range, a score need
    remember nothing, and a crease that was pressed in its sense may have ended past flat.
    """
    sharp, crease = sheet.mesh.sharp, sheet.material.crease
    senses = np.sign(sheet.remembered) if sheet.state else np.zeros(len(sharp.hinges))
    if not (crease and target.seams):
        return senses
    pressed = np.sign(sheet.state.get("memory/pressed", senses))
    lines = np.array([seam.join.flat for seam in target.seams])
    own = nearest_line(sharp.points[sharp.hinges[:, :2]], lines)
    wanted = np.array([*(s.sense * (s.angle <= crease.yield_angle) for s in target.seams), 0])[own]
    scored = np.isin(np.arange(len(own)), sheet.scores)
    excused = (wanted != 0) & (scored | (pressed == wanted))
    return np.where(excused, wanted, senses * ~(scored & (own < 0)))


@dataclass(frozen=True, eq=False)
class CreaseMatch:
    mesh: Mesh
    senses: Floats
    """Each segment's, or 0 if it is no crease."""
    target: Target
    tolerance: float
    """Metres by which a crease may lie beside its line."""

    @cached_property
    def made(self) -> Ints:
        """The segments that are creases. The arrays below follow these."""
        return np.flatnonzero(self.senses)

    @cached_property
    def _ends(self) -> Ints:
        return self.mesh.sharp.hinges[self.made, :2]

    @cached_property
    def _points(self) -> Floats:
        return self.mesh.sharp.points[self._ends]

    @cached_property
    def _lines(self) -> np.ndarray:
        return np.asarray(shapely.linestrings(self._points))

    @cached_property
    def _senses(self) -> Floats:
        return self.senses[self.made]

    def _on_lines(self, senses: Floats) -> Bools:
        """Which of them lie on a wanted line, taking them to have these senses."""
        found = np.zeros(len(self.made), dtype=bool)
        for sense in set(senses.tolist()):
            wanted = shapely.MultiLineString(
                [s.line for s in self.target.seams if s.sense == sense]
            )
            around = wanted.buffer(self.tolerance + _HAIR)
            found |= (senses == sense) & shapely.covers(around, self._lines)
        return found

    @cached_property
    def right(self) -> Bools:
        return self._on_lines(self._senses)

    @cached_property
    def inverted(self) -> Bools:
        """Those that lie on a wanted line, but are folded the other way."""
        return self._on_lines(-self._senses) & ~self.right

    @cached_property
    def _distances(self) -> Floats:
        """From the further end of each to each seam."""
        seams = np.array([seam.line for seam in self.target.seams], dtype=object)
        return np.asarray(shapely.distance(shapely.points(self._points)[..., None], seams).max(1))

    @cached_property
    def _seams(self) -> Ints:
        """The nearest seam of each, which for a right one is of its own sense."""
        other = self._senses[:, None] != [seam.sense for seam in self.target.seams]
        return np.asarray(np.where(other & self.right[:, None], np.inf, self._distances).argmin(1))

    def near(self, seam: Seam) -> Bools:
        return np.asarray(self._seams == self.target.seams.index(seam))

    def segments(self, seam: Seam) -> Ints:
        """Those that make a seam."""
        return self.made[self.near(seam) & self.right]

    def line(self, seam: Seam) -> Floats | None:
        """Two points of the line that best fits a seam's crease, unless that is missing."""
        points = self._points[self.near(seam) & self.right].reshape(-1, 2)
        if not len(points):
            return None if self.broken(seam) else seam.join.flat
        middle = points.mean(axis=0)
        return np.array([middle, middle + np.linalg.svd(points - middle)[2][0]])

    @cached_property
    def _loose(self) -> Ints:
        """The vertices at which a right crease stops in the middle of the paper."""
        vertices, counts = np.unique(self._ends[self.right], return_counts=True)
        return np.setdiff1d(vertices[counts == 1], self.mesh.sharp.border)

    @cached_property
    def missing(self) -> Floats:
        """For each seam, the metres of it that have no crease in its sense."""
        points, covers = self.mesh.sharp.points, {}
        for sense in (1, -1):
            chosen = self.right & (self._senses == sense)
            runs = shapely.line_merge(shapely.MultiLineString(list(self._lines[chosen])))
            vertices, counts = np.unique(self._ends[chosen], return_counts=True)
            tips = np.setdiff1d(vertices[counts != 2], self._loose)
            beside = runs.buffer(self.tolerance + _HAIR, cap_style="flat")
            covers[sense] = beside | shapely.MultiPoint(points[tips]).buffer(
                OVERRUN * self.tolerance
            )
        missing = np.array([(s.line - covers[s.sense]).length for s in self.target.seams])
        return np.where((missing > _HAIR) & ~self._trimmed, missing, 0.0)

    @property
    def _trimmed(self) -> Bools:
        """The seams of a corner that is within the tolerance of them, and that the mesh lacks."""
        state = self.target.state
        meshed = set(Pile(self.mesh.sharp, state).facets.tolist())
        return np.array(
            [
                any(
                    shapely.distance(seam.line, shapely.points(state.facets[f].flat)).max()
                    < self.tolerance
                    for f in set(seam.join.facets) - meshed
                )
                for seam in self.target.seams
            ],
            dtype=bool,
        )

    def broken(self, seam: Seam) -> bool:
        """Whether any of it is missing, even a piece too short to measure."""
        stops = np.isin(self._ends[self.near(seam) & self.right], self._loose).any()
        return bool(stops or self.missing[self.target.seams.index(seam)])

    @property
    def _wanted(self) -> float:
        """The length of the wanted creases. A sheet that has only been turned over has none."""
        return sum(seam.length for seam in self.target.seams) or _HAIR

    @property
    def coverage(self) -> float:
        return 1 - float(self.missing.sum()) / self._wanted

    @property
    def stray(self) -> float:
        others = self.mesh.sharp.hinge_lengths[self.made[~self.right]]
        return float(others.sum()) / self._wanted

    @property
    def exact(self) -> bool:
        """Whether the sheet has all the wanted creases, and no others."""
        return self.coverage == 1 and bool(self.right.all()) and not len(self._loose)

    def furthest(self, chosen: Bools) -> tuple[Floats, float]:
        """The middle of the chosen segment that is furthest from any seam, and its distance."""
        distances = self._distances[chosen].min(axis=1, initial=np.inf)
        return self._points[chosen][distances.argmax()].mean(axis=0), float(distances.max())

    @cached_property
    def facets(self) -> Ints:
        """Each triangle's facet. Whole creases part them, though they lie beside their lines."""
        facets, sharp = Pile(self.mesh, self.target.state).facets.copy(), self.mesh.sharp
        if self.exact:
            pairs, count = np.delete(sharp.hinge_triangles, self.made, axis=0), len(sharp.triangles)
            links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
            panels = connected_components(links, directed=False)[1]
            votes = np.zeros((panels.max() + 1, len(self.target.state.facets)))
            np.add.at(votes, (panels, facets[~self.mesh.in_band]), sharp.areas)
            facets[~self.mesh.in_band] = votes.argmax(axis=1)[panels]
        return facets
