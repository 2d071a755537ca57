"""The order in which a Cholesky factorisation takes the nodes, and the blocks that it then fills.

The order is by approximate minimum fill (Rothberg and Eisenstat, 1998), on a graph whose rows are
sets of bits.
"""

from typing import Any, NamedTuple

import numpy as np

from foldpress.arrays import Indices
from foldpress.compiled import inner, instructions, loop

_ONE = np.uint64(1)
_TAKEN = 1 << 30


class Structure(NamedTuple):
    """The blocks of the lower factor, column by column. Each column begins with its diagonal."""

    nodes: Indices
    """That of each row and column."""
    places: Indices
    """The row and column of each node."""
    starts: Indices
    """Each column's first block."""
    rows: Indices
    """Each block's, rising within its column."""


def analyse(count: int, ends: Indices) -> Structure:
    """For a matrix of `count` nodes, with a block for each two `ends`."""
    graph = np.zeros((count, (count + 63) // 64), np.uint64)
    nodes, places, starts = np.zeros((3, count + 1), np.uint32)
    _eliminate(graph, ends, np.zeros(count, np.int32), nodes, places, starts)
    structure = Structure(nodes[:-1], places[:-1], starts, np.empty(starts[-1], np.uint32))
    _list_rows(graph, np.zeros(graph.shape[1], np.uint64), structure)
    return structure


@instructions
def _count_bits(_context: Any, word: Any) -> Any:
    return word(word), lambda _c, builder, _s, arguments: builder.ctpop(arguments[0])


@inner
def _lowest(word: int, bits: Any) -> Any:
    """The number of the lowest of some `bits`, which are a set's word of this number."""
    return 64 * word + np.int64(_count_bits(~bits & (bits - _ONE)))


@inner
def _bit(node: int) -> Any:
    return _ONE << np.uint64(node & 63)


@inner
def _degree(graph: Any, node: int) -> Any:
    """With the node itself."""
    degree = np.int64(0)
    for word in range(graph.shape[1]):
        degree += np.int64(_count_bits(graph[node, word]))
    return degree


@loop
def _eliminate(
    graph: Any, ends: Indices, fills: Any, nodes: Indices, places: Indices, starts: Indices
) -> None:
    """Take out each node in turn, and join its neighbours. Its row keeps those that it then had.

    A node would fill in about the pairs of its neighbours, less those that were last joined.
    """
    count, words = graph.shape
    for link in range(len(ends)):
        a, b = ends[link, 0], ends[link, 1]
        graph[a, b >> 6] |= _bit(b)
        graph[b, a >> 6] |= _bit(a)
    for node in range(count):
        fills[node] = _degree(graph, node) ** 2
    for place in range(count):
        least, node = np.int32(_TAKEN), 0
        for other in range(count):
            least = min(least, fills[other])
        while fills[node] != least:
            node += 1
        degree = _degree(graph, node)
        nodes[place], places[node], starts[place + 1] = node, place, starts[place] + degree
        for word in range(words):
            bits = graph[node, word]
            while bits:
                other, bits = _lowest(word, bits), bits & (bits - _ONE)
                if other != node:
                    for k in range(words):
                        graph[other, k] |= graph[node, k]
                    graph[other, node >> 6] &= ~_bit(node)
                    fills[other] = _degree(graph, other) ** 2 - (degree - 1) ** 2
        fills[node] = _TAKEN


@loop
def _list_rows(graph: Any, rows: Any, structure: Structure) -> None:
    """`rows` is an empty set of bits, in which those of each column are sorted."""
    block = 0
    for node in structure.nodes:
        for word in range(len(rows)):
            bits = graph[node, word]
            while bits:
                place = structure.places[_lowest(word, bits)]
                rows[place >> 6] |= _bit(place)
                bits &= bits - _ONE
        for word in range(len(rows)):
            while rows[word]:
                structure.rows[block] = _lowest(word, rows[word])
                rows[word] &= rows[word] - _ONE
                block += 1
