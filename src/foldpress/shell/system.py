"""The linear system of one Newton iteration, in blocks of 3 x 3.

A node is a vertex of the paper, or three of the solids' degrees of freedom. The symmetric matrix
is a list of blocks: each node's own, then those that the meshes always have, and then any that
contacts and bonds add. Blocks for the same two nodes add up.
"""

from typing import Any, NamedTuple

import numpy as np

from foldpress.arrays import Floats, Indices, Ints
from foldpress.compiled import inner
from foldpress.vectors import Matrix, Vector, gain


class System(NamedTuple):
    forces: Floats
    """On each node: minus the gradient of the step's energy."""
    blocks: Floats
    """The rates at which the force on one node falls as the other moves."""
    ends: Indices
    """Those two nodes of each block."""
    used: Ints
    """Its one number says how many blocks are in use."""


class Assembly:
    """Keeps a `System`, with room for the blocks that come and go."""

    def __init__(self, nodes: int, stencils: list[Ints]) -> None:
        """Each row of the `stencils` has nodes that are always coupled, in rising order."""
        self.nodes = nodes
        keys = np.concatenate([self._keys(rows).ravel() for rows in stencils])
        self._links = np.unique(keys[keys // nodes != keys % nodes])
        ends = np.vstack(
            [np.arange(nodes).repeat(2).reshape(-1, 2), np.transpose(divmod(self._links, nodes))]
        )
        self.fixed = len(ends)
        """How many blocks are always there."""
        blocks = np.zeros((self.fixed, 3, 3))
        self._system = System(
            np.zeros((nodes, 3)), blocks, ends.astype(np.uint32, order="C"), np.zeros(1, int)
        )

    def _keys(self, stencils: Ints) -> Ints:
        later, earlier = np.tril_indices(stencils.shape[1])
        return np.asarray(stencils[:, later] * self.nodes + stencils[:, earlier])

    def slots(self, stencils: Ints) -> Indices:
        """The block of each two nodes of each stencil, as (0, 0), (1, 0), (1, 1), (2, 0) and on."""
        keys = self._keys(stencils)
        own, linked = keys // self.nodes, self.nodes + np.searchsorted(self._links, keys)
        return np.where(own == keys % self.nodes, own, linked).astype(np.uint32, order="C")

    def cleared(self, room: int) -> System:
        """With `room` for so many more blocks."""
        system = self._system
        if self.fixed + room > len(system.ends):
            ends = np.resize(system.ends, (self.fixed + 2 * room, 2))
            system = self._system = system._replace(blocks=np.empty((len(ends), 3, 3)), ends=ends)
        system.forces[:], system.blocks[: self.fixed], system.used[0] = 0, 0, self.fixed
        return system


@inner
def add_block(blocks: Floats, slot: int, share: float, block: Matrix) -> None:
    for row in range(3):
        for column in range(3):
            blocks[slot, row, column] += share * block[row][column]


@inner
def couple(system: System, one: int, other: int, share: float, block: Matrix) -> None:
    """Add a multiple of a block for any two nodes, and with it its transpose for the reverse."""
    if one == other:
        add_block(system.blocks, one, share, block)
        return
    slot = system.used[0]
    system.used[0], system.ends[slot, 0], system.ends[slot, 1] = slot + 1, one, other
    for row in range(3):
        for column in range(3):
            system.blocks[slot, row, column] = share * block[row][column]


@inner
def add_spring(
    system: System, vertices: Any, weights: Any, force: Vector, stiffness: Matrix
) -> None:
    """A `force` on a weighted sum of different `vertices`, which falls as that sum moves."""
    for i in range(len(vertices)):
        if weights[i]:
            gain(system.forces, vertices[i], weights[i], force)
            for j in range(i + 1):
                if weights[j]:
                    couple(system, vertices[i], vertices[j], weights[i] * weights[j], stiffness)
