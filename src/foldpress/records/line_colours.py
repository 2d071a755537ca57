"""The plain names of a drawing's colours, and which of them its outline is drawn in."""

from collections import defaultdict
from collections.abc import Sequence
from colorsys import rgb_to_hsv
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from matplotlib.colors import is_color_like, to_hex, to_rgb

from foldpress.records.drawing import Colour, Stroke, edges_of, size_of

_HUES = {
    "red": (0, 20),
    "yellow": (60, 10),
    "green": (120, 40),
    "blue": (228, 28),
    "magenta": (300, 12),
}
"""In degrees, the middle of the hues that are plainly each colour, and how far they reach."""
BLACK_VALUE = 0.25
"""The brightness up to which a colour is black."""
GREY_SATURATION = 0.5
"""The saturation under which a colour has no hue."""
OUTLINE_GAP = 0.01
"""The share of the drawing's size up to which a gap does not keep lines from being its outline."""
_MOST_TRIED = 8


@lru_cache(maxsize=256)
def shade(colour: Colour) -> str:
    """The name of the colour that it plainly is, or else its code."""
    hue, saturation, value = rgb_to_hsv(*colour)
    if value <= BLACK_VALUE:
        return "black"
    for name, (middle, reach) in _HUES.items():
        if saturation >= GREY_SATURATION and abs((360 * hue - middle + 180) % 360 - 180) <= reach:
            return name
    return to_hex(colour)


@lru_cache(maxsize=256)
def is_colour(word: str, colour: Colour) -> bool:
    """To matplotlib a number is a grey, but here it is a name, such as that of DXF's layer 0."""
    spelt = is_color_like(word) and not word[0].isdigit()
    return spelt and bool(np.allclose(to_rgb(word), colour, atol=0.004))


def outline_shade(
    strokes: Sequence[Stroke], cuts: Sequence[Stroke], free: Sequence[Stroke]
) -> tuple[str | None, Any]:
    """The shade that the `cuts` need to close around the `strokes` that end on them, and the paper.

    It is that of some of the `free` strokes: none if that will do, else black, else the one that
    reaches furthest. A frame, which no line meets, comes last. If none closes, there is no paper.
    """
    pens, gap = defaultdict(list), OUTLINE_GAP * size_of(strokes)
    for stroke in free:
        pens[shade(stroke.colour)].append(stroke)
    others = sorted(pens.keys() - {"black"}, key=lambda name: (-size_of(pens[name]), name))
    frames = []
    for name in (None, "black", *others[:_MOST_TRIED]):
        around = dict.fromkeys([*cuts, *pens.get(name or "", ())])
        paper = _enclosed(edges_of(around), gap)
        rest = shapely.linestrings(edges_of(one for one in strokes if one not in around))
        on = rest[shapely.intersects(paper, rest)]
        if (
            not paper.is_empty
            and shapely.length(shapely.intersection(on, paper)).sum()
            >= shapely.length(on).sum() / 2
        ):
            if shapely.dwithin(paper.boundary, on, 2 * gap).any():
                return name, paper
            frames.append((name, paper))
    return max(frames, key=lambda frame: frame[1].area, default=("black", None))


def _enclosed(edges: np.ndarray, gap: float) -> Any:
    """All that some edges go around, with a margin of half a `gap`."""
    if not len(edges):
        return shapely.Polygon()
    runs = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(edges)).simplify(gap / 10))
    inked = shapely.get_parts(shapely.union_all(shapely.buffer(runs, gap / 2, quad_segs=2)))
    return shapely.union_all([shapely.Polygon(part.exterior) for part in inked if part.interiors])
