"""The one rule that says what each line of a drawing is. The first of these that speaks decides.

1. `sheet.lines`, by the nearest name that it lists, and else by the colour.
2. The nearest name that is made of the words for a kind of line.
3. Dashes, which make a score. They make one of a named cut too, unless all those are dashed.
4. The colour. That of the outline cuts, and those of Origami Simulator mean what they do there.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from matplotlib.colors import to_hex

from foldpress.config.sections import Lines, SheetSize
from foldpress.errors import SettingsError
from foldpress.records.dashes import with_dashes_joined
from foldpress.records.drawing import Drawing, Stroke, edges_of, size_of
from foldpress.records.line_colours import is_colour, outline_shade, shade
from foldpress.records.line_names import is_foreign, kind_in
from foldpress.records.pattern import (
    CUT,
    FLAT,
    GLUE,
    MOUNTAIN,
    NO_LINE,
    SCORE,
    SENSES,
    VALLEY,
    Pattern,
    place,
)
from foldpress.records.pattern_size import scale_of

_KEYS = {
    "cut": CUT,
    "valley": VALLEY,
    "mountain": MOUNTAIN,
    "unassigned": SCORE,
    "glue": GLUE,
    "ignore": NO_LINE,
}
_USUAL = {"red": MOUNTAIN, "blue": VALLEY, "magenta": SCORE, "yellow": FLAT}
"""As in Origami Simulator, where black is the border, and opacity is the share of 180 degrees."""
THIN_AREA = 0.02
"""The width over the length, under which a filled shape looks like a line."""
LONG_AREA = 0.15
"""The share of the drawing's size from which it does, since a bar code's bars are shorter."""
_AREAS = "filled areas"
Kinds = dict[Stroke, str]


class _Words:
    """What the user's settings and a drawing's own names say of its strokes."""

    def __init__(self, strokes: Sequence[Stroke], lines: Lines) -> None:
        self._listed = {word: _KEYS[key] for key, words in lines for word in words}
        for word in self._listed:
            if not any(_rank(word, stroke) is not None for stroke in strokes):
                raise SettingsError(f"sheet.lines: no line has the colour, .class or name {word!r}")
        # A group that holds all the lines, in several styles, is the drawing and not a kind.
        lined = [stroke for stroke in strokes if not stroke.filled]
        styles = {(stroke.colour, stroke.dashed) for stroke in lined}
        shared = set.intersection(*map(set, map(_names, lined))) if len(styles) > 1 else set()
        self._silent = shared
        self.cuts_are_lines = any(self.kind(stroke) == CUT for stroke in lined)

    def asked(self, stroke: Stroke) -> str | None:
        ranks = {word: rank for word in self._listed if (rank := _rank(word, stroke)) is not None}
        return self._listed[min(ranks, key=ranks.__getitem__)] if ranks else None

    def name(self, stroke: Stroke) -> str:
        """The nearest that says what it is."""
        return next((one for one in _names(stroke) if kind_in(one) and one not in self._silent), "")

    def kind(self, stroke: Stroke) -> str | None:
        return self.asked(stroke) or kind_in(self.name(stroke))


def pattern_of(drawing: Drawing, given: SheetSize, *, blank: bool) -> Pattern:
    """The lines of a `drawing`, with what is `given` of them and of its size.

    Only a `blank` may have curved cuts and glue.
    """
    words = _Words(drawing.strokes, given.lines)
    drawn, left_out = list[Stroke](), defaultdict[str, list[Stroke]](list)
    for stroke in drawing.strokes:
        why = _why_left_out(stroke, words, blank=blank)
        (drawn if why is None else left_out[why]).append(stroke)
    if not drawn:
        others = ", ".join(filter(None, [*drawing.others, *left_out])) or "nothing"
        raise SettingsError(f"has no lines to make a crease pattern of. Left out: {others}.")
    size = size_of(drawn)
    for stroke in left_out.get(_AREAS, ()):
        _check_area(stroke, words, size)
    sides = np.ptp(edges_of(drawn), axis=(0, 1)).clip(1e-9 * size) * np.abs(drawing.scale)
    mm = 1e-3 / (drawing.scale[0] * scale_of(drawing.unit, sides, given))
    drawn = with_dashes_joined(drawn, [_pen(stroke, words) for stroke in drawn], mm)
    kinds, guesses = _kinds(drawn, words, blank=blank)
    for stroke in drawn:
        _check_line(stroke, kinds[stroke], blank=blank)
        if kinds[stroke] in (NO_LINE, FLAT):
            left_out[f"the {shade(stroke.colour)} lines"].append(stroke)
    kept = [stroke for stroke in drawn if kinds[stroke] not in (NO_LINE, GLUE)]
    return Pattern(
        edges_of(kept),
        [kinds[stroke] for stroke in kept for _ in stroke.edges],
        np.array([max(1.0, round(180 * one.opacity)) for one in kept for _ in one.edges]),
        drawing.unit,
        drawing.scale,
        glue=tuple(stroke.edges for stroke in drawn if kinds[stroke] == GLUE),
        left_out={name: edges_of(left_out[name]) for name in (*drawing.others, *left_out)},
        guesses=tuple(guesses),
        drawn=True,
    )


def _why_left_out(stroke: Stroke, words: _Words, *, blank: bool) -> str | None:
    """What the notice calls a stroke that is no line, which is nothing if the user has asked."""
    if words.asked(stroke) == NO_LINE:
        return ""
    if stroke.unplotted or words.kind(stroke) == NO_LINE:
        return stroke.unplotted or repr(words.name(stroke))
    cut_out = words.asked(stroke) == CUT or (words.kind(stroke) == CUT and not words.cuts_are_lines)
    return (
        _AREAS
        if stroke.filled and not (words.kind(stroke) == GLUE or (blank and cut_out))
        else None
    )


def _pen(stroke: Stroke, words: _Words) -> object:
    """What the pieces of one dashed line share, or None if this is no such piece."""
    if stroke.filled or stroke.dashed or words.kind(stroke) == GLUE or words.asked(stroke) == CUT:
        return None
    return words.kind(stroke), stroke.colour, stroke.opacity


def _kinds(strokes: Sequence[Stroke], words: _Words, *, blank: bool) -> tuple[Kinds, list[str]]:
    """The kind of each stroke, and a phrase for each colour whose meaning was worked out."""
    kinds = {one: kind for one in strokes if (kind := words.kind(one))}
    named = [one for one in kinds if not words.asked(one)]
    if any(kind == CUT and not one.dashed for one, kind in kinds.items()):
        kinds |= {one: SCORE for one in named if one.dashed and kinds[one] == CUT}
    cuts = [one for one, kind in kinds.items() if kind == CUT]
    free = [one for one in strokes if not (one in kinds or one.dashed)]
    outline, paper = outline_shade(strokes, cuts, free)
    cuts += [one for one in free if shade(one.colour) == outline]
    if not (cutting := {shade(one.colour) for one in cuts}):
        raise SettingsError(
            "has no outline: no solid line is black or is called a cut, and no colour closes "
            'around the others. Draw one, or list it in sheet.lines, as in lines: {cut: ["red"]}.'
        )
    guesses = [f"took the {outline} lines for cuts"] * (outline not in (None, "black"))
    usual = {name: kind for name, kind in _USUAL.items() if not (guesses or name in cutting)}

    kinds |= _senses([one for one in named if kinds[one] == SCORE], words, usual, blank=blank)
    usual |= {shade(one.colour): kind for one, kind in kinds.items() if kind in SENSES}
    by_name = outline is None and not set(cuts).isdisjoint(named)
    theirs, unnamed = {name for one in cuts for name in _names(one)}, list[Stroke]()
    for one in strokes:
        off = paper is not None and not paper.intersects(one.lines)
        if off and NO_LINE in map(kind_in, _names(one)) and not words.asked(one):
            kinds[one] = NO_LINE  # a sample in a legend
        elif one in kinds:
            continue
        elif off and any(kinds[other] in SENSES for other in named):
            kinds[one] = NO_LINE  # since this drawing names its scores
        elif shade(one.colour) in cutting and not one.dashed:
            kinds[one] = CUT
        elif shade(one.colour) in usual or one.dashed:
            kinds[one] = usual.get(shade(one.colour), SCORE)
        elif off:
            kinds[one] = NO_LINE
        if one in kinds and not off and by_name:
            unnamed.append(one)
    # Where names tell the cuts, a layer with a name of its own is hardly just more of the same.
    for one in unnamed:
        for name in (name for name in _names(one) if is_foreign(name) and name not in theirs):
            raise _refusal(one, "has a name that does not say what it is", [*_KEYS][::-1], name)
        guesses.append(_guess(one, kinds[one]))
    if unknown := [one for one in strokes if one not in kinds]:
        if len({shade(one.colour) for one in unknown}) > 1 or SENSES.keys() & kinds.values():
            raise _unknown(unknown[0], blank=blank)
    elif not SENSES.keys() & kinds.values():
        unknown = [one for one in strokes if kinds[one] == FLAT]
    guesses += [_guess(one, SCORE) for one in unknown]
    return kinds | dict.fromkeys(unknown, SCORE), list(dict.fromkeys(guesses))


def _senses(scores: list[Stroke], words: _Words, usual: dict[str, str], *, blank: bool) -> Kinds:
    """Dielines draw each kind of score in any one colour, so there it takes both red and blue."""
    shades = defaultdict(set)
    for one in scores:
        shades[re.sub(r"\d", "", words.name(one))].add(shade(one.colour))
    return {
        one: usual.get(shade(one.colour), SCORE)
        for one in scores
        if not blank or shades[re.sub(r"\d", "", words.name(one))] >= {"red", "blue"}
    }


def _guess(stroke: Stroke, kind: str) -> str:
    look = f"{'dashed ' * stroke.dashed}{shade(stroke.colour)}"
    return f"took the {look} lines for {'cuts' if kind == CUT else 'creases'}"


def _names(stroke: Stroke) -> list[str]:
    return [name for own in stroke.names for name in own]


def _rank(word: str, stroke: Stroke) -> int | None:
    """If a word of `lines` fits a stroke: the nearest name ranks first, and then the colours."""
    for rank, names in enumerate(stroke.names):
        if word.lstrip("#").casefold() in map(str.casefold, names):
            return rank
    if is_colour(word, stroke.colour):
        return len(stroke.names)
    return len(stroke.names) + 1 if word.lower() == shade(stroke.colour) else None


def _check_area(stroke: Stroke, words: _Words, size: float) -> None:
    """Some programs turn a line into a long, thin area. To leave that out would lose a crease."""
    if words.kind(stroke) in SENSES:
        raise _refusal(stroke, "is a filled shape, and a crease must be a stroke", ["ignore"])
    if size_of([stroke]) > LONG_AREA * size:
        parts = shapely.get_parts(shapely.polygonize([stroke.lines]))
        lengths = shapely.length(parts) / 2
        if ((shapely.area(parts) < THIN_AREA * lengths**2) & (lengths > LONG_AREA * size)).any():
            fault = "is a thin filled shape, and a line must be a stroke"
            raise _refusal(stroke, fault, ["ignore"])


def _check_line(stroke: Stroke, kind: str, *, blank: bool) -> None:
    if kind == GLUE and not blank:
        raise _refusal(stroke, "is glue, which only sheet.pattern can have", ["ignore"])
    if stroke.curved and kind != NO_LINE and not (blank and kind in (CUT, GLUE)):
        keys = ["cut"] * blank + ["ignore"]
        raise _refusal(stroke, "is curved, and only straight folds can be made", keys)


def _unknown(stroke: Stroke, *, blank: bool) -> SettingsError:
    keys = [key for key in _KEYS if blank or key != "glue"]
    if shade(stroke.colour) == "green":
        return _refusal(stroke, "is a cut in Origami Simulator, and a crease elsewhere", keys)
    if shade(stroke.colour) in ("black", *_USUAL):
        return _refusal(stroke, "could be anything, since the outline has another colour", keys)
    return _refusal(stroke, "has no usual colour", [*keys[1:], keys[0]])


def _refusal(stroke: Stroke, fault: str, keys: Sequence[str], word: str = "") -> SettingsError:
    """`keys` are those of `sheet.lines` that would do, with the likeliest first, for a `word`."""
    colour, start, end = to_hex(stroke.colour), *map(place, stroke.edges[0])
    names = _names(stroke)
    known = f" Its names and classes are: {', '.join(names[:4]):.100}." if names else ""
    named = " ".join(dict.fromkeys([shade(stroke.colour), colour]))
    choices = " or ".join(filter(None, [", ".join(keys[:-1]), keys[-1]]))
    return SettingsError(
        f"the {named} line from {start} to {end} {fault}. List its colour or a name under "
        f'{choices} in sheet.lines, as in lines: {{{keys[0]}: ["{word or colour}"]}}.{known}'
    )
