"""What each fold of a sequence does to a mesh, if the paper folds ideally."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldpress.arrays import Bools, Floats, Ints
from foldpress.sheet.mesh import Mesh, cross2
from foldpress.sheet.pattern import TOLERANCE, FoldLine


@dataclass(frozen=True, eq=False)
class Pile:
    """A flat-folded mesh: table positions (N x 2), and each triangle's rank from the bottom."""

    mesh: Mesh
    table: Floats
    ranks: Ints

    def layers_below(self, vertices: Ints) -> Ints:
        """The number of layers between each vertex and the table."""
        corners = self.table[self.mesh.triangles]
        sides = np.roll(corners, -1, axis=1) - corners
        counts = []
        for vertex in vertices:
            turns = cross2(sides, self.table[vertex] - corners)
            covering = (turns > -1e-9).all(axis=1) | (turns < 1e-9).all(axis=1)
            own = self.ranks[(self.mesh.triangles == vertex).any(axis=1)].min()
            counts.append(len(np.unique(self.ranks[covering & (self.ranks < own)])))
        return np.array(counts, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Fold:
    """One valley fold through all the layers of a pile."""

    before: Pile
    line: FoldLine

    @property
    def mesh(self) -> Mesh:
        return self.before.mesh

    @cached_property
    def offsets(self) -> Floats:
        """Each vertex's distance from the line before the fold, positive on the flap."""
        offsets = self.line.offset(self.before.table)
        return np.where(np.abs(offsets) < 2 * TOLERANCE, 0.0, offsets)

    @cached_property
    def stations(self) -> Floats:
        """Each vertex's position along the line."""
        return self.line.station(self.before.table)

    @cached_property
    def flap(self) -> Bools:
        """The triangles that are carried over."""
        return np.asarray(self.offsets[self.mesh.triangles].mean(axis=1) > 0)

    @cached_property
    def after(self) -> Pile:
        table, ranks = self.before.table, self.before.ranks
        table = np.where(self.offsets[:, None] > 0, self.line.mirror(table), table)
        ranks = np.where(self.flap, 2 * ranks.max() + 1 - ranks, ranks)
        return Pile(self.mesh, table, np.unique(ranks, return_inverse=True)[1])

    @cached_property
    def crease(self) -> Ints:
        """The hinges between flap and base, in every layer, in order along the line."""
        sides = self.flap[self.mesh.hinge_triangles]
        hinges = np.flatnonzero(sides[:, 0] != sides[:, 1])
        middles = self.stations[self.mesh.hinges[hinges, :2]].mean(axis=1)
        return hinges[np.argsort(middles, kind="stable")]

    @cached_property
    def on_earlier_crease(self) -> Bools:
        """The vertices on creases that earlier folds made."""
        ranks = self.before.ranks[self.mesh.hinge_triangles]
        vertices = self.mesh.hinges[ranks[:, 0] != ranks[:, 1], :2]
        return np.isin(np.arange(len(self.mesh.points)), vertices)

    @cached_property
    def spans(self) -> Floats:
        """The stations at which each hinge of the crease starts and ends."""
        return np.sort(self.stations[self.mesh.hinges[self.crease, :2]], axis=1)

    @cached_property
    def senses(self) -> Floats:
        """The sign of each crease hinge's angle once folded: +1 in layers that lie face up."""
        triangles = self.mesh.triangles[self.mesh.hinge_triangles[self.crease, 0]]
        a, b, c = self.before.table[triangles.T]
        return np.asarray(np.sign(cross2(b - a, c - a)))

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The stations of the crease's two endpoints."""
        return float(self.spans.min()), float(self.spans.max())

    @cached_property
    def layers(self) -> int:
        """The most layers that the line passes through at any one place."""
        middles = self.spans.mean(axis=1)[:, None]
        return int(((self.spans[:, 0] < middles) & (middles < self.spans[:, 1])).sum(axis=1).max())


def fold_sequence(mesh: Mesh, lines: Sequence[FoldLine]) -> list[Fold]:
    pile = Pile(mesh, mesh.points, np.zeros(len(mesh.triangles), dtype=np.int64))
    folds = []
    for line in lines:
        folds.append(Fold(pile, line))
        pile = folds[-1].after
    return folds
