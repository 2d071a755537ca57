"""A drawing's strokes, before anything is known of what they mean."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from foldpress.arrays import Floats

STRAIGHT = 1e-3
"""A curve that stays within this share of its length from its chord is a straight line."""
FLATNESS = 2e-5
"""The share of a path's size by which its chords may leave it."""
MOST_CHORDS = 64
"""Of one Bézier curve."""
Colour = tuple[float, float, float]
Names = tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class Stroke:
    """One visible element, in the drawing's own coordinates."""

    edges: Floats
    colour: Colour
    names: Names
    """Those of the element, and then of each group, layer or block around it."""
    opacity: float = 1.0
    dashed: bool = False
    curved: bool = False
    filled: bool = False
    """Whether it is the edge of an area that has no line around it."""
    unplotted: str = ""
    """What to call it, if a plotter would not draw it."""

    @cached_property
    def lines(self) -> shapely.MultiLineString:
        return shapely.multilinestrings(self.edges)


@dataclass(frozen=True)
class Drawing:
    strokes: list[Stroke]
    scale: tuple[float, float]
    """Millimetres for each of its units, along x and y as the sheet's front has them."""
    unit: str
    """"mm" if it states that scale, "mm?" if it is likely, and "px" if it is only nominal."""
    others: tuple[str, ...]
    """What it has besides strokes, such as text and pictures."""


def edges_of(strokes: Iterable[Stroke]) -> Floats:
    return np.vstack([np.empty((0, 2, 2)), *(stroke.edges for stroke in strokes)])


def size_of(strokes: Iterable[Stroke]) -> float:
    """The longer side of the box around some strokes."""
    return float(np.ptp(edges_of(strokes), axis=(0, 1)).max())


def flattened(curves: Floats) -> tuple[Floats, bool]:
    """The edges along some cubic Bézier curves (N x 4 x 2), and whether any is really curved.

    Wang's formula gives the number of chords of each.
    """
    offsets = (curves[:, 1:] - curves[:, :1]) @ [1, 1j]
    chords = offsets[:, 2:]
    aside = np.abs((offsets * chords.conj()).imag) > STRAIGHT * np.abs(chords) ** 2
    bent = (aside | (np.abs(offsets) > 2 * np.abs(chords))).any(axis=1)
    if not bent.any():
        return curves[:, [0, 3]], False
    bends = np.linalg.norm(np.diff(curves, 2, axis=1), axis=2).max(axis=1)
    needed = np.sqrt(0.75 * bends / (FLATNESS * np.ptp(curves, axis=(0, 1)).max()))
    counts = np.where(bent, np.ceil(needed).clip(1, MOST_CHORDS), 1).astype(np.int64)
    owners = np.repeat(np.arange(len(curves)), counts)
    steps = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
    t = (steps[:, None] + [0, 1]) / counts[owners, None]
    weights = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=-1)
    return weights @ curves[owners], True
