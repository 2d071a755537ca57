"""Solve the system by a left-looking sparse Cholesky factorisation, L L' = A, in its blocks.

For a sheet of N vertices that takes time as N^1.5, where a banded one takes it as N^2.
"""

from math import sqrt
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types

from foldpress.arrays import Floats, Indices
from foldpress.compiled import inner, instructions, loop
from foldpress.shell.ordering import Structure, analyse
from foldpress.shell.system import System
from foldpress.vectors import at, put

LEAST_PIVOT = 1e-9
"""N/m. Rounding may take one below it, beside contacts that are 1e15 times as stiff."""
_NONE = np.uint32(2**32 - 1)


class Cholesky:
    def __init__(self, fixed: int) -> None:
        """The first `fixed` blocks of each system are for the same nodes."""
        self._fixed = fixed
        self.links: Indices = np.empty((0, 2), np.uint32)
        """The ends of the other blocks that the order was chosen for. Rounding depends on it."""
        self._analysed: Indices | None = None

    def solve(self, system: System) -> Floats:
        """The move of each node. The order is kept for as long as it has a place for each block."""
        ends = system.ends[: system.used[0]]
        if self._analysed is not self.links:
            self._analyse(system)
        targets, work = np.empty(len(ends), np.uint32), self._work
        shrunk = 2 * (len(ends) - self._fixed) < len(self.links)
        if shrunk or not _locate(targets, self._structure, ends, work):
            self.links = ends[self._fixed :].copy()
            self._analyse(system)
            _locate(targets, self._structure, ends, work)
        _scatter(self._factor.ravel(), targets, system.blocks)
        _factorise(self._factor, self._structure, work)
        moves = system.forces.copy()
        _substitute(self._factor, self._structure, moves)
        return moves

    def _analyse(self, system: System) -> None:
        self._structure = analyse(
            len(system.forces), np.vstack([system.ends[: self._fixed], self.links])
        )
        self._analysed, self._work = self.links, np.zeros((4, len(system.forces)), np.uint32)
        room = np.empty(12 * len(self._structure.rows) + 4)
        skipped = -room.ctypes.data // 8 % 4  # so that no column lies in two lines of the cache
        self._factor = room[skipped : skipped - 4].reshape(-1, 3, 4)
        """Each block by its columns, with a spare number so that a column fills a register."""


@loop
def _locate(targets: Indices, structure: Structure, ends: Indices, work: Indices) -> bool:
    """Twice each block's place in the factor, and 1 more if it is transposed there.

    Says whether each has a place. Until then, `targets` links the blocks of each column.
    """
    (_, places, starts, rows), first, blocks = structure, work[0], work[1]
    for column in range(len(first)):
        first[column], blocks[column] = _NONE, 0
    for slot in range(len(ends)):
        column = min(places[ends[slot, 0]], places[ends[slot, 1]])
        targets[slot], first[column] = first[column], slot
    for column in range(len(first)):
        for block in range(starts[column], starts[column + 1]):
            blocks[rows[block]] = block
        own = first[column]
        while own != _NONE:
            one, other, following = places[ends[own, 0]], places[ends[own, 1]], targets[own]
            block = blocks[max(one, other)]
            if block < starts[column] or rows[block] != max(one, other):
                return False
            targets[own], own = 2 * block + (one < other), following
    return True


@loop
def _scatter(flat: Floats, targets: Indices, blocks: Floats) -> None:
    """Put the matrix into the factor, which is given as one `flat` row."""
    for i in range(len(flat)):
        flat[i] = 0
    for slot in range(len(targets)):
        first, turned = 12 * (targets[slot] >> 1), targets[slot] & 1
        down, along = 1 + 3 * turned, 4 - 3 * turned
        for i in range(3):
            for j in range(3):
                flat[np.uint64(first + i * down + j * along)] += blocks[slot, i, j]


@instructions
def _subtract_product(_context: Any, factor: Any, target: Any, left: Any, right: Any) -> Any:
    """factor[target] -= factor[left] @ right', for nine numbers `right` of a block by its columns.

    Nearly all the time goes here, and Numba would not work on a whole column at once.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        four, flags = ir.VectorType(ir.DoubleType(), 4), ("contract",)
        columns = builder.bitcast(
            context.make_array(factor)(context, builder, arguments[0]).data, four.as_pointer()
        )

        def column(which: int, k: int) -> Any:
            block = context.cast(builder, arguments[which], signature.args[which], types.int64)
            return builder.gep(
                columns, [builder.add(builder.mul(block, block.type(3)), block.type(k))]
            )

        lefts = [builder.load(column(2, k), align=8) for k in range(3)]
        for j in range(3):
            total = builder.load(column(1, j), align=8)
            for k in range(3):
                number = builder.extract_value(arguments[3], [k, j])
                one = builder.insert_element(four(None), number, ir.IntType(32)(0))
                spread = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), 4)(None))
                total = builder.fsub(
                    total, builder.fmul(lefts[k], spread, flags=flags), flags=flags
                )
            builder.store(total, column(1, j), align=8)

    return types.void(factor, target, left, right), emit


@loop
def _factorise(factor: Floats, structure: Structure, work: Indices) -> None:
    """Each column takes off the products of the earlier ones that have a block in its row.

    Those wait in a linked list for that row (George and Liu, 1981).
    """
    starts, rows = structure.starts, structure.rows
    first, following, reached, targets = work[0], work[1], work[2], work[3]
    for column in range(len(first)):
        first[column] = _NONE
    for column in range(len(first)):
        for block in range(starts[column], starts[column + 1]):
            targets[rows[block]] = block
        earlier = first[column]
        while earlier != _NONE:
            own, after = reached[earlier], following[earlier]
            right = at(factor[own], 0), at(factor[own], 1), at(factor[own], 2)
            for block in range(own, starts[earlier + 1]):
                _subtract_product(factor, targets[rows[block]], block, right)
            _enqueue(structure, work, earlier, own)
            earlier = after
        _divide(factor, starts[column], starts[column + 1])
        _enqueue(structure, work, np.uint32(column), starts[column])


@inner
def _enqueue(structure: Structure, work: Indices, column: Any, block: Any) -> None:
    """Let a `column` wait for the row of its next block after this one."""
    if block + 1 < structure.starts[column + 1]:
        row = structure.rows[block + 1]
        work[2, column], work[1, column], work[0, row] = block + 1, work[0, row], column


@inner
def _divide(factor: Floats, top: int, end: int) -> None:
    """Finish a column. Its diagonal block keeps the reciprocals of its pivots."""
    a = 1 / sqrt(max(factor[top, 0, 0], LEAST_PIVOT))
    b, c = factor[top, 0, 1] * a, factor[top, 0, 2] * a
    d = 1 / sqrt(max(factor[top, 1, 1] - b * b, LEAST_PIVOT))
    e = (factor[top, 1, 2] - b * c) * d
    f = 1 / sqrt(max(factor[top, 2, 2] - c * c - e * e, LEAST_PIVOT))
    put(factor[top], 0, (a, b, c))
    factor[top, 1, 1], factor[top, 1, 2], factor[top, 2, 2] = d, e, f
    for block in range(np.uint32(top + 1), end):
        for i in range(3):
            x = factor[block, 0, i] = factor[block, 0, i] * a
            y = factor[block, 1, i] = (factor[block, 1, i] - x * b) * d
            factor[block, 2, i] = (factor[block, 2, i] - x * c - y * e) * f


@loop
def _substitute(factor: Floats, structure: Structure, values: Floats) -> None:
    """Forward through L and back through L', in place."""
    nodes, _, starts, rows = structure
    for column in range(len(nodes)):
        own, (x, y, z) = factor[starts[column]], at(values, nodes[column])
        x = x * own[0, 0]
        y = (y - own[0, 1] * x) * own[1, 1]
        z = (z - own[0, 2] * x - own[1, 2] * y) * own[2, 2]
        put(values, nodes[column], (x, y, z))
        for block in range(np.uint32(starts[column] + 1), starts[column + 1]):
            for i in range(3):
                taken = factor[block, 0, i] * x + factor[block, 1, i] * y + factor[block, 2, i] * z
                values[nodes[rows[block]], i] -= taken
    for column in range(len(nodes) - 1, -1, -1):
        own, (x, y, z) = factor[starts[column]], at(values, nodes[column])
        for block in range(np.uint32(starts[column] + 1), starts[column + 1]):
            for i in range(3):
                known = values[nodes[rows[block]], i]
                x, y = x - factor[block, 0, i] * known, y - factor[block, 1, i] * known
                z -= factor[block, 2, i] * known
        z = z * own[2, 2]
        y = (y - own[1, 2] * z) * own[1, 1]
        put(values, nodes[column], ((x - own[0, 1] * y - own[0, 2] * z) * own[0, 0], y, z))
