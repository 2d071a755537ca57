"""Tracks: paths of edges that an adaptive mesh slides onto the lines of folds.

A track that has been creased stays where it is. Its vertices, like those of the border, may still
slide along it, so that a later track can cross it anywhere.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import spsolve

from foldpress.arrays import Bools, Floats, Ints
from foldpress.origami.line import FoldLine, cross2
from foldpress.sheet.bends import CLOSING, fold_line
from foldpress.sheet.mesh import Mesh

SNAP = 0.06
"""Sides of a triangle. A line that passes this near to a corner goes through it."""
MEETING = 0.12
"""And this near to the end of a crease, beside which a track has no room to settle."""
NARROWEST, SHALLOWEST = 0.3, 1.3
"""Sides of paper that a closing fold needs on each side, and that any other needs. With less, it is
only the paper's bend beside an earlier crease."""
LOYALTY = 0.25
"""The weight of a vertex's first place in choosing a track, beside that of its present one. At 0 a
track would drag the mesh after a rolling loop, and at 1 it would change at every tie."""
STRAIGHT = np.sin(np.radians(4))
"""Two edges within this of one line let the vertex between them slide."""
REACH = 2.5
"""Sides. Further from a track than this, vertices hardly make way for it."""
FIRM = 1e7
"""The weight of what must hold, beside 1 for each edge's pull."""


@dataclass(frozen=True, eq=False)
class Track:
    vertices: Ints
    line: FoldLine


@dataclass(frozen=True, eq=False)
class Tracker:
    """One state of an adaptive sheet."""

    mesh: Mesh
    home: Floats
    """Where the vertices were when the last crease was made."""
    creased: Bools
    folded: Bools
    """The hinges that must stay on their lines, and those that are bent beyond 90 degrees."""
    held: Ints
    following: Bools
    """The hinges of the tracks that were last found."""

    @cached_property
    def side(self) -> float:
        return float(np.sqrt(4 / np.sqrt(3) * self.mesh.areas.mean()))

    @cached_property
    def facets(self) -> Ints:
        """For each triangle, a number for the piece of paper between creases that it is in."""
        a, b = self.mesh.hinge_triangles[~self.creased].T
        links = sparse.coo_array((np.ones(len(a)), (a, b)), shape=(len(self.mesh.triangles),) * 2)
        return np.asarray(connected_components(links, directed=False)[1])

    @cached_property
    def rails(self) -> Floats:
        """For each vertex, the 2 x 2 matrix that takes a move to the part that it may not make."""
        mesh = self.mesh
        edges = np.vstack([mesh.hinges[self.creased, :2], mesh.border])
        along = mesh.points[edges[:, 1]] - mesh.points[edges[:, 0]]
        normals = along[:, ::-1] * [1, -1] / np.linalg.norm(along, axis=1, keepdims=True)
        sums = np.zeros((len(mesh.points), 2, 2))
        np.add.at(sums, edges.ravel(), (normals[:, :, None] * normals[:, None]).repeat(2, axis=0))
        sizes, axes = np.linalg.eigh(sums)
        counts = np.bincount(edges.ravel(), minlength=len(sums))
        rails = (counts > 0)[:, None, None] * axes[:, :, 1, None] * axes[:, None, :, 1]
        rails[(counts > 0) & ((counts != 2) | (sizes[:, 0] > STRAIGHT**2 / 2))] = np.eye(2)
        rails[self.held] = np.eye(2)
        return np.asarray(rails)

    @cached_property
    def _on_track(self) -> Bools:
        """Those that were on a track when they were held. They stay on it, even off the line."""
        return np.isin(
            np.arange(len(self.home)),
            np.intersect1d(self.mesh.hinges[self.following, :2], self.held),
        )

    @cached_property
    def _snaps(self) -> Floats:
        creased = np.isin(np.arange(len(self.home)), self.mesh.hinges[self.creased, :2])
        return np.where(creased, MEETING, SNAP)

    @cached_property
    def freedom(self) -> Ints:
        """The directions in which each vertex may move: 0, 1 or 2."""
        return np.asarray(2 - np.trace(self.rails, axis1=1, axis2=2).round().astype(np.int64))

    def tracks(self, positions: Floats) -> list[Track]:
        """One for each facet that a fold is being made through. Folds go on across creases."""
        mesh, found, bends = self.mesh, dict[int, Track](), []
        for facet in np.unique(self.facets).tolist():
            own = np.flatnonzero(self.facets == facet)
            corners = mesh.triangles[own]
            if bend := fold_line(mesh.points[corners], positions[corners], mesh.areas[own]):
                offsets = bend[0].offset(mesh.points[corners])
                if (depth := min(offsets.max(), -offsets.min())) > self.side * (
                    NARROWEST if bend[1] > CLOSING else SHALLOWEST
                ):
                    bends.append((depth * bend[1], facet, bend[0]))
        waiting = [(facet, line, -1) for _, facet, line in sorted(bends, key=lambda bend: bend[0])]
        while waiting:  # the strongest bend first, and all that it goes on into
            facet, line, start = waiting.pop()
            taken = [track.vertices[end] for track in found.values() for end in (0, -1)]
            ends = [] if facet in found else self._ends(facet, line, start, taken)
            if ends and (vertices := self._path(facet, line, ends[0][0], ends[1][0])) is not None:
                found[facet] = Track(vertices, self._through_corners(line, vertices[[0, -1]]))
                waiting += [way for end, ways in ends for way in ways if end != start]
        return list(found.values())

    def _through_corners(self, line: FoldLine, ends: Ints) -> FoldLine:
        """Turn a line to meet an end that cannot slide. A kinked crease would bend its flap."""
        points = self.mesh.points[ends]
        offsets = line.offset(points)
        fixed = (self.freedom[ends] == 0) & (np.abs(offsets) < self._snaps[ends] * self.side)
        start, end = line.point(line.station(points), offsets * fixed)
        return FoldLine.through(start, end) if fixed.any() else line

    def kinked(self, earlier: Bools, far: float) -> list[Track]:
        """The pieces of a track that was creased before all its vertices had reached its line.

        The `earlier` creases part them. Each one's line is that of most of its vertices.
        """
        mesh, found = self.mesh, []
        facets, own = replace(self, creased=earlier).facets, np.flatnonzero(self.following)
        owners = facets[mesh.hinge_triangles[own, 0]]
        for facet in np.unique(owners):
            vertices = np.unique(mesh.hinges[own[owners == facet], :2])
            points = mesh.points[vertices]
            lines = [FoldLine.through(a, b) for a, b in combinations(points, 2)]
            line = min(lines, key=lambda one: np.minimum(np.abs(one.offset(points)), far).sum())
            off = np.abs(line.offset(points)) > far
            if 2 * off.sum() < len(off) > 3 and (off & (self.freedom[vertices] > 0)).any():
                found.append(Track(vertices, line))
        return found

    def _ends(
        self, facet: int, line: FoldLine, start: int, taken: list[int]
    ) -> list[tuple[int, list[tuple[int, FoldLine, int]]]]:
        """The two vertices that are to end a track, each with how the fold goes on from there."""
        mesh, inside = self.mesh, self.facets[self.mesh.hinge_triangles] == facet
        walls = np.flatnonzero(self.creased & (inside[:, 0] != inside[:, 1]))
        members = np.unique(mesh.triangles[self.facets == facet])
        edges = np.vstack(
            [mesh.hinges[walls, :2], mesh.border[np.isin(mesh.border, members).all(axis=1)]]
        )
        offsets, ends = line.offset(mesh.points[edges]), []
        crossed = np.flatnonzero((offsets[:, 0] > 0) != (offsets[:, 1] > 0))
        for index in crossed if len(crossed) == 2 else ():
            (a, b), (here, there) = mesh.points[edges[index]], offsets[index]
            point, way = a + (b - a) * here / (here - there), (b - a) / np.linalg.norm(b - a)
            wall = np.unique(edges)
            wall = wall[np.abs(cross2(way, mesh.points[wall] - a)) < STRAIGHT * self.side]
            away = np.linalg.norm(mesh.points[wall] - point, axis=1)
            costs = (1 - LOYALTY) * away**2 + LOYALTY * ((self.home[wall] - point) ** 2).sum(axis=1)
            costs[self.freedom[wall] == 0] = np.inf
            costs[
                (self.freedom[wall] == 0)
                & (away < self.side * np.where(self._on_track[wall], 0.5, self._snaps[wall]))
            ] = -1
            costs[(wall == start) | (np.isin(wall, taken) & (away < self.side))] = -2
            if np.isinf(costs.min()):
                return []
            end, onward = int(wall[costs.argmin()]), []
            if index < len(walls):
                beyond = int(
                    self.facets[mesh.hinge_triangles[walls[index]]][~inside[walls[index]]][0]
                )
                crease = FoldLine.through(a, b)
                onward.append(
                    (beyond, line.mirrored(crease) if self.folded[walls[index]] else line, end)
                )
            ends.append((end, onward))
        return ends if len({end for end, _ in ends}) == 2 else []

    def _path(self, facet: int, line: FoldLine, start: int, end: int) -> Ints | None:
        """The free vertices between two that have the least way to go to a line."""
        mesh = self.mesh
        usable = np.zeros(len(mesh.points), dtype=bool)
        usable[mesh.triangles[self.facets == facet]] = True
        near = np.abs(line.offset(mesh.points)) < SNAP * self.side
        near &= np.isin(np.arange(len(usable)), self.held)
        usable &= (self.freedom == 2) | near | self._on_track
        usable[[start, end]] = True
        edges = mesh.hinges[~self.creased & usable[mesh.hinges[:, :2]].all(axis=1), :2]
        costs = (1 - LOYALTY) * line.offset(mesh.points) ** 2 + LOYALTY * line.offset(
            self.home
        ) ** 2
        costs = costs[edges].sum(axis=1) + (self.side / 10) ** 2
        graph = sparse.csr_array((costs, tuple(edges.T.astype(np.int32))), shape=(len(usable),) * 2)
        before = dijkstra(graph, directed=False, indices=start, return_predecessors=True)[1]
        path = [end]
        while path[-1] != start:
            if before[path[-1]] < 0:
                return None
            path.append(int(before[path[-1]]))
        return np.array(path)

    def layout(self, tracks: list[Track]) -> Floats:
        """Where the vertices belong: tracks on their lines, and the others evenly around them."""
        points, count = self.mesh.points, len(self.mesh.points)
        away = np.min([np.abs(track.line.offset(self.home)) for track in tracks], axis=0)
        anchors = 0.05 + (away / (REACH * self.side)) ** 4
        blocks = FIRM * self.rails + anchors[:, None, None] * np.eye(2)
        pulls = anchors[:, None] * (self.home - points)
        for track in tracks:
            vertices, outward = track.vertices, track.line.outward
            blocks[vertices] += np.sqrt(FIRM) * np.outer(outward, outward)
            pulls[vertices] -= np.sqrt(FIRM) * np.outer(
                track.line.offset(points[vertices]), outward
            )
        a, b = self.mesh.edges.T
        links = sparse.coo_array((np.ones(len(a)), (a, b)), shape=(count, count))
        laplacian = sparse.diags_array(np.bincount(self.mesh.edges.ravel()) * 1.0) - links - links.T
        # Beside a track vertices seek the middle of their neighbours. Far off, they stay put.
        pulls -= laplacian @ points - (anchors / (1 + anchors))[:, None] * (laplacian @ self.home)
        own = sparse.bsr_array((blocks, np.arange(count), np.arange(count + 1)))
        moves = spsolve((sparse.kron(laplacian, sparse.eye_array(2)) + own).tocsc(), pulls.ravel())
        moves = moves.reshape(-1, 2)
        return np.asarray(points + moves - (self.rails @ moves[:, :, None])[:, :, 0])
