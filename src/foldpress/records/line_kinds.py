"""Read a crease pattern from a drawing, in which each line's colour or name says what it is."""

import re
from colorsys import rgb_to_hsv

import numpy as np
from matplotlib.colors import is_color_like, to_hex, to_rgb

from foldpress.config.sections import Lines
from foldpress.errors import SettingsError
from foldpress.records.drawing import CURVED, Drawing, Stroke
from foldpress.records.pattern import Pattern, place

_LABELS = {"cut": "B", "mountain": "M", "valley": "V", "unassigned": "U", "glue": "G", "ignore": ""}
_WORDS = {
    "B": "cut cutting cutline cutcontour diecut",
    "U": "crease creasing creaseline fold folding foldline score scoring",
    "M": "mountain",
    "V": "valley",
    "G": "glue gluing adhesive",
    "": "bleed guide guideline text dimension annotation artboard safe safety registration",
}
"""What dielines call their groups, layers and classes. They share no code of colours."""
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


def pattern_of(drawing: Drawing, lines: Lines, *, blank: bool) -> Pattern:
    """A `blank` may have curved cuts and glue, and its names count before its colours."""
    rules = {word: _LABELS[kind] for kind, words in lines for word in words}
    for word in rules:
        if not any(_rank(word, stroke) is not None for stroke in drawing.strokes):
            raise SettingsError(f"sheet.lines: no line has the colour, .class or name {word!r}")
    creases = [one for one in drawing.strokes if _by_name(one)[0] == "U"]
    coded = {_plainly(stroke.colour) for stroke in creases} >= {"red", "blue"}
    edges, labels, angles, patches, left_out = [], [], [], [], ["text"] * drawing.worded
    for stroke in drawing.strokes:
        ranks = {word: rank for word in rules if (rank := _rank(word, stroke)) is not None}
        (label, name), usual = _by_name(stroke), _USUAL.get(_plainly(stroke.colour))
        if ranks:
            label = rules[min(ranks, key=ranks.__getitem__)]
        elif label is None or (usual and not blank) or (label == "U" and coded):
            label = usual
        elif not label:
            left_out.append(repr(name))
        if stroke.filled and not (label == "G" or (label == "B" and blank and (ranks or name))):
            continue
        if label is None:
            raise _refusal(stroke, "has no usual colour", "valley, mountain, unassigned or ignore")
        if label and stroke.flaw and not (blank and label in "BG" and stroke.flaw == CURVED):
            raise _refusal(stroke, stroke.flaw, "ignore")
        if label == "G" and not blank:
            raise _refusal(stroke, "is glue, which only sheet.pattern can have", "ignore")
        patches += [stroke.edges] * (label == "G")
        if label != "G":
            edges += list(stroke.edges)
            labels += [label or "X"] * len(stroke.edges)
            angles += [max(1, round(180 * stroke.opacity))] * len(stroke.edges)
    known = np.array(labels) != "X"
    if not known.any():
        raise SettingsError("has no black, red or blue lines to make a crease pattern of")
    return Pattern(
        np.array(edges)[known],
        [label for label in labels if label != "X"],
        np.array(angles, dtype=float)[known],
        drawing.unit,
        drawing.scale,
        glue=tuple(patches),
        ignored=np.array(edges)[~known],
        left_out=tuple(dict.fromkeys(left_out)),
    )


def _by_name(stroke: Stroke) -> tuple[str | None, str]:
    """What the nearest name that is of just one kind makes it, and that name."""
    for name in (name for own in stroke.names for name in own):
        words = {word.removesuffix("s") for word in re.findall("[a-z]+", name.lower())}
        kinds = {label for label, known in _WORDS.items() if words.intersection(known.split())}
        kinds -= {"U"} if kinds & {"M", "V"} else set()
        if "" in kinds or len(kinds) == 1:
            return min(kinds), name
    return None, ""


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
