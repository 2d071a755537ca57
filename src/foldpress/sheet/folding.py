"""A mesh laid over the folded sheet: where its vertices lie, and what each fold does to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import shapely

from foldpress.arrays import Bools, Floats, Ints
from foldpress.origami.line import TOLERANCE, FoldLine
from foldpress.origami.motion import Motion
from foldpress.origami.state import FoldedSheet
from foldpress.sheet.material import standoff
from foldpress.sheet.mesh import Mesh

if TYPE_CHECKING:
    from foldpress.origami.step import Step

LOW = 0.005
"""Metres. Paper that is this high above the table counts e times less in finding the sheet."""
ASTRAY = 2e-3
"""Metres by which a mesh's line may be off the crease that it stands for."""


@dataclass(frozen=True, eq=False)
class Pile:
    """A mesh whose triangles are tagged with their facets in one state of the folded sheet."""

    mesh: Mesh
    state: FoldedSheet
    undeclared: bool = False
    """Whether the mesh may lack the lines. A vertex is then with the facet that it is in."""

    @cached_property
    def facets(self) -> Ints:
        """Each triangle's facet. Of two that overlap, the one with the higher number is on top."""
        return self.state.facets_at(self.mesh.points[self.mesh.triangles].mean(axis=1))

    @cached_property
    def vertex_facets(self) -> Ints:
        """The lowest facet that each vertex belongs to."""
        paper, lowest = ~self.mesh.in_band, np.full(len(self.mesh.points), len(self.state.facets))
        np.minimum.at(lowest, self.mesh.triangles[paper], self.facets[paper, None])
        if self.undeclared:
            facets, points = np.array([f.in_sheet for f in self.state.facets]), self.mesh.points
            astray = ~shapely.dwithin(facets[lowest], shapely.points(points), ASTRAY)
            lowest[astray] = self.state.facets_at(points[astray])
        return lowest

    @cached_property
    def standing(self) -> Bools:
        """The triangles of the bands that are folded."""
        corners = self.vertex_facets[self.mesh.triangles]
        return np.asarray(self.mesh.in_band & (np.ptp(corners, axis=1) > 0))

    @cached_property
    def table(self) -> Floats:
        """Each vertex's ideal place, seen from above."""
        return self.state.on_table(self.mesh.points, self.vertex_facets)

    @cached_property
    def layers_below(self) -> Ints:
        """The number of layers between each vertex and the table."""
        lower = np.arange(len(self.state.facets)) < self.vertex_facets[:, None]
        return np.asarray((self.state.covering(self.table) & lower).sum(axis=1))

    @cached_property
    def layers_above(self) -> Ints:
        higher = np.arange(len(self.state.facets)) > self.vertex_facets[:, None]
        return np.asarray((self.state.covering(self.table) & higher).sum(axis=1))

    def carried(self, number: int) -> Bools:
        """Which facets a fold has carried."""
        return np.array([number in facet.carried_by for facet in self.state.facets])

    def resting(self, radius: float) -> Floats:
        """Where the vertices lie. Layers get twice their `radius`, so that none is squeezed."""
        heights = radius * (1 + 2 * self.layers_below) - (radius - standoff(radius))
        return np.column_stack([self.table, heights])


@dataclass(frozen=True, eq=False)
class MeshFold:
    """One fold of a pile. Its crease is counted in segments, the hinges of the sharp mesh."""

    before: Pile
    after: Pile
    spine: bool = False
    """Whether `crease` is to be the earlier ones that it opens, if it turns a page."""

    @property
    def mesh(self) -> Mesh:
        return self.before.mesh

    @property
    def line(self) -> FoldLine:
        return self.after.state.closed[-1].line

    @property
    def number(self) -> int:
        return self.after.state.closed[-1].number

    @cached_property
    def sharp(self) -> "MeshFold":
        """The same fold of the mesh without bands."""
        return self if self.mesh.sharp is self.mesh else self.on(self.mesh.sharp)

    def on(self, mesh: Mesh) -> "MeshFold":
        """The same fold of another `mesh`."""
        return MeshFold(Pile(mesh, self.before.state), Pile(mesh, self.after.state), self.spine)

    @cached_property
    def offsets(self) -> Floats:
        """Each vertex's distance from the line before the fold, positive on the flap's side."""
        offsets = self.line.offset(self.before.table)
        return np.where(np.abs(offsets) < 2 * TOLERANCE, 0.0, offsets)

    @cached_property
    def stations(self) -> Floats:
        """Each vertex's position along the line."""
        return self.line.station(self.before.table)

    @cached_property
    def flap(self) -> Bools:
        """The triangles that are carried over."""
        return np.asarray(self.after.carried(self.number)[self.after.facets])

    @cached_property
    def moving(self) -> Bools:
        """The vertices that are carried over. Those of a free edge on the line are too."""
        return np.asarray(self.after.carried(self.number)[self.after.vertex_facets])

    def widths(self, stations: Floats) -> Floats:
        """How far the base and the flap reach from the line at some of its `stations`."""
        return np.array([s.widths(self.line, stations) for s in (self.before.state, self._landed)])

    @cached_property
    def _landed(self) -> FoldedSheet:
        return self.after.state.flap(self.number)

    @cached_property
    def crease(self) -> Ints:
        """The segments between flap and base, in every layer, in order along the line."""
        fold = self.sharp
        sides = fold.flap[fold.mesh.hinge_triangles]
        fronts = np.array([facet.face_up for facet in self.after.state.facets])
        up = fronts[fold.after.facets[fold.mesh.hinge_triangles]]
        segments = np.flatnonzero(
            (sides[:, 0] != sides[:, 1]) & ((up[:, 0] == up[:, 1]) == self.spine)
        )
        middles = fold.stations[fold.mesh.hinges[segments, :2]].mean(axis=1)
        return segments[np.argsort(middles.round(9), kind="stable")]

    @cached_property
    def hinges(self) -> Ints:
        """The hinges of the crease's segments, in the same order."""
        return np.concatenate([np.flatnonzero(self.mesh.segments == s) for s in self.crease])

    @cached_property
    def spans(self) -> Floats:
        """The stations at which each segment of the crease starts and ends."""
        return np.sort(self.sharp.stations[self.mesh.sharp.hinges[self.crease, :2]], axis=1)

    @cached_property
    def facets(self) -> Ints:
        """The facet, before the fold, on the base's side of each segment of the crease."""
        pairs = self.mesh.sharp.hinge_triangles[self.crease]
        return np.asarray(self.sharp.before.facets[pairs[~self.sharp.flap[pairs]]])

    @cached_property
    def outermost(self) -> Bools:
        """The segments of the crease that have no other beneath the whole of them."""
        starts, ends = self.spans.T
        tips = [starts + 5 * TOLERANCE, ends - 5 * TOLERANCE]
        lower = self.facets < self.facets[:, None]
        over = [(lower & (starts < tip[:, None]) & (tip[:, None] < ends)).any(1) for tip in tips]
        return np.asarray(~(over[0] & over[1]))

    @cached_property
    def senses(self) -> Floats:
        """The sign of each segment's angle once it is folded: +1 in layers that lie face up."""
        return np.array([1.0 if self.before.state.facets[f].face_up else -1.0 for f in self.facets])

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The stations of the crease's two endpoints."""
        return float(self.spans.min()), float(self.spans.max())

    @property
    def reach(self) -> float:
        """How far the widest flap so far extends from its line."""
        return self.after.state.reach

    @cached_property
    def layers(self) -> int:
        """The most layers that the crease passes through at any one place."""
        starts, ends = self.spans.T
        inside = starts[:, None] + 5 * TOLERANCE  # past the layers that end where these start
        return int(((starts < inside) & (inside < ends)).sum(axis=1).max(initial=1))


@dataclass(frozen=True, eq=False)
class MeshMotion:
    motion: Motion
    before: Pile
    after: Pile

    @cached_property
    def fold(self) -> MeshFold:
        """The fold that it makes or undoes, on the sheet as that lies now."""
        if self.motion.kind == "unfold":
            return MeshFold(self.after, self.before)
        assert self.motion.kind == "fold", "no other motion has a fold"
        return MeshFold(self.before, self.after)

    @cached_property
    def turning(self) -> Ints:
        """The segments whose angles it changes."""
        sharp = self.before.mesh.sharp
        sides = Pile(sharp, self.after.state).facets[sharp.hinge_triangles]
        parted = np.flatnonzero(sides[:, 0] != sides[:, 1])
        middles = sharp.points[sharp.hinges[parted, :2]].mean(axis=1)
        before, after = (pile.state.angles_at(middles) for pile in (self.before, self.after))
        return np.asarray(parted[before != after])


def carriers(mesh: Mesh, step: "Step") -> Ints:
    """The triangle of a step's linkage that each vertex moves with."""
    paper, toward = mesh.triangles[~mesh.in_band], np.empty_like(mesh.points)
    toward[paper] = mesh.points[paper].mean(axis=1, keepdims=True)
    return step.linkage.triangles_at(mesh.points + 0.1 * (toward - mesh.points))


def on_mesh(mesh: Mesh, motions: Sequence[Motion], *, undeclared: bool = False) -> list[MeshMotion]:
    piles = {
        state: Pile(mesh, state, undeclared) for one in motions for state in (one.before, one.after)
    }
    return [MeshMotion(one, piles[one.before], piles[one.after]) for one in motions]


def folds_among(motions: Sequence[MeshMotion]) -> list[MeshFold]:
    return [one.fold for one in motions if one.motion.kind == "fold"]
