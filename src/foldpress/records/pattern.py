"""A crease pattern from any file: its edges, and the kind of each."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import shapely

from foldpress.arrays import Floats
from foldpress.errors import SettingsError

CUT, SCORE, MOUNTAIN, VALLEY, FLAT = "BUMVF"
"""FOLD's letters for the border, an unassigned crease, two senses, and a line that stays flat."""
GLUE, NO_LINE = "GX"
"""What else a line of a drawing may be."""
SENSES = {VALLEY: 1, MOUNTAIN: -1, SCORE: 0}


@dataclass(frozen=True, eq=False)
class Pattern:
    edges: Floats
    """Their ends (E x 2 x 2), in the file's own coordinates."""
    labels: list[str]
    """As in FOLD: V, M or U for a crease, B for the border, C for a cut, and F or J if flat."""
    angles: Floats
    """How many degrees each crease is folded by."""
    unit: Any
    axes: tuple[float, float] = (1, 1)
    """What x and y are multiplied by, to be in that unit and to show the sheet from its front."""
    maybe_folded: bool = False
    doubled: bool = False
    """Whether the file calls it a folded form, and whether it has faces both ways up."""
    drawn: bool = False
    """Whether it is from a drawing, whose lines `sheet.lines` can name."""
    glue: tuple[Floats, ...] = ()
    """The edges around each patch."""
    left_out: dict[str, Floats] = field(default_factory=dict)
    """The edges that are no part of it, by name. What the user has ignored has an empty one."""
    guesses: tuple[str, ...] = ()
    """What was taken for a cut or a crease, though nothing says so."""


def place(point: Floats) -> str:
    return f"({point[0]:zg}, {point[1]:zg})"


def with_outline(pattern: Pattern) -> Pattern:
    """If no edge is marked as the border, the outermost are, unless they are said to fold."""
    if CUT in pattern.labels or pattern.doubled:
        return pattern
    lines, size = shapely.linestrings(pattern.edges), np.ptp(pattern.edges, axis=(0, 1)).max()
    faces = shapely.polygonize([shapely.union_all(lines, grid_size=1e-9 * size)])
    rim = shapely.union_all(shapely.get_parts(faces)).boundary
    outer = shapely.dwithin(rim, shapely.points(pattern.edges.mean(axis=1)), 1e-6 * size)
    if not outer.any() or np.isin(pattern.labels, [MOUNTAIN, VALLEY])[outer].any():
        raise SettingsError("has no outline: no edges that are a border go around its creases")
    return replace(pattern, labels=np.where(outer, CUT, pattern.labels).tolist())
