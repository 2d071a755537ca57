"""Read a crease pattern from a drawing, in which each line's colour or name says what it is."""

from colorsys import rgb_to_hsv

import numpy as np
from matplotlib.colors import is_color_like, to_hex, to_rgb

from foldpress.config.sections import Lines
from foldpress.errors import SettingsError
from foldpress.records.pattern import Pattern, place
from foldpress.records.svg_drawing import Stroke, read_drawing

_LABELS = {"cut": "B", "mountain": "M", "valley": "V", "unassigned": "U", "ignore": None}
_USUAL = {"black": "B", "red": "M", "blue": "V", "magenta": "U", "yellow": "F"}
"""As in Origami Simulator. A crease's opacity is its share of 180 degrees."""
_HUES = {
    "red": (0, 20),
    "yellow": (60, 10),
    "green": (120, 40),
    "blue": (228, 28),
    "magenta": (300, 12),
}
"""In degrees, the middle of the hues that are plainly each colour, and how far they reach."""
DARK, PALE = 0.25, 0.5
"""A colour is black up to the first brightness, and has no hue under the second saturation."""


def read_svg(text: str, lines: Lines) -> Pattern:
    """A drawing has a size only if a side of it is in millimetres, centimetres or inches."""
    drawing, edges, labels, angles = read_drawing(text), [], [], []
    rules = {word: _LABELS[kind] for kind, words in lines for word in words}
    for word in rules:
        if not any(_rank(word, stroke) is not None for stroke in drawing.strokes):
            raise SettingsError(f"sheet.lines: no line has the colour, .class or name {word!r}")
    for stroke in drawing.strokes:
        ranks = {word: rank for word in rules if (rank := _rank(word, stroke)) is not None}
        if ranks:
            label = rules[min(ranks, key=ranks.__getitem__)]
        elif (label := _USUAL.get(_plainly(stroke.colour))) is None:
            raise _refusal(stroke, "has no usual colour", "valley, mountain, unassigned or ignore")
        if label and stroke.flaw:
            raise _refusal(stroke, stroke.flaw, "ignore")
        if label:
            edges += list(stroke.edges)
            labels += [label] * len(stroke.edges)
            angles += [max(1, round(180 * stroke.opacity))] * len(stroke.edges)
    if not edges:
        raise SettingsError("has no black, red or blue lines to make a crease pattern of")
    (x, y), unit = drawing.scale, "mm" if drawing.sized else "unit"
    return Pattern(np.array(edges), labels, np.array(angles, dtype=float), unit, (x, -y))


def _plainly(colour: tuple[float, float, float]) -> str:
    hue, saturation, brightness = rgb_to_hsv(*colour)
    if brightness <= DARK:
        return "black"
    for name, (middle, reach) in _HUES.items():
        if saturation >= PALE and abs((360 * hue - middle + 180) % 360 - 180) <= reach:
            return name
    return ""


def _rank(word: str, stroke: Stroke) -> int | None:
    """If a word of `lines` fits a stroke: the nearest name ranks first, and then the colours."""
    for rank, names in enumerate(stroke.names):
        if word.lstrip("#").casefold() in map(str.casefold, names):
            return rank
    if is_color_like(word) and np.allclose(to_rgb(word), stroke.colour, atol=0.004):
        return len(stroke.names)
    return len(stroke.names) + 1 if word.lower() == _plainly(stroke.colour) else None


def _refusal(stroke: Stroke, fault: str, keys: str) -> SettingsError:
    colour, start, end = to_hex(stroke.colour), *map(place, stroke.edges[0])
    names = [name for own in stroke.names for name in own]
    known = f" Its names and classes are: {', '.join(names[:4]):.100}." if names else ""
    named = f"{_plainly(stroke.colour)} {colour}".strip()
    return SettingsError(
        f"the {named} line from {start} to {end} {fault}. List its colour or a name under {keys} "
        f'in sheet.lines, as in lines: {{{keys.split(",")[0]}: ["{colour}"]}}.{known}'
    )
