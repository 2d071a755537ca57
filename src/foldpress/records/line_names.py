"""What the name of a layer, a group, a class or a line type says that its lines are."""

import re
from functools import lru_cache

from foldpress.records.pattern import CUT, GLUE, MOUNTAIN, NO_LINE, SCORE, VALLEY

_WORDS = {
    CUT: "cut cutting cutline cutcontour diecut cutout thrucut outline trim trimline slit knife "
    "border boundary window hole slot",
    SCORE: "crease creasing creaseline fold folding foldline score scoring scoreline bend bending "
    "perf perforation perforated perforate microperf kisscut halfcut partialcut cutcrease",
    MOUNTAIN: "mountain",
    VALLEY: "valley",
    GLUE: "glue gluing adhesive",
    NO_LINE: "bleed guide guideline text dimension dim annotation artboard safe safety "
    "registration artwork logo legend note label construction engrave engraving etch print "
    "barcode varnish grain anno measurement centerline centreline extent",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_PARTLY = {"kiss", "half", "partial", "dashed"}
"""With one of these, a cut does not go through."""
_REVERSED = {"reverse", "reversed", "rev", "down"}
_NEUTRAL = set(
    re.findall(
        r"\w+",
        "line path layer group contour die rule edge mark area zone margin copy and x mm pt in deg "
        "through thru full solid micro matrix inner outer inside outside internal external top "
        "bottom left right front back horizontal vertical main black red blue green magenta up "
        "g svg rect rectangle circle ellipse polygon polyline vector frame cl st str fil a",
    )
)
"""Words that say nothing of the kind, with those that programs name elements and classes by."""


def _words(name: str) -> set[str]:
    spaced = re.sub(r"_x[0-9A-F]{2}_|(?<=[a-z])(?=[A-Z][a-z])", " ", name)  # Illustrator's escapes
    return {re.sub("(?<!s)s$", "", word) for word in re.findall(r"[^\W\d_]+", spaced.lower())}


@lru_cache(maxsize=1024)
def is_foreign(name: str) -> bool:
    """Whether a name has a word that is not known, as a product's or a process's has."""
    return bool(_words(name) - _NEUTRAL - _PARTLY - _REVERSED - _KINDS.keys())


@lru_cache(maxsize=1024)
def kind_in(name: str) -> str | None:
    """The kind that a name is made of. With any other word, as in Folding_Carton, it has none."""
    if is_foreign(name):
        return None
    words = _words(name)
    kinds = {_KINDS[word] for word in words & _KINDS.keys()}
    if CUT in kinds and (words & _PARTLY or kinds > {CUT}):
        kinds = kinds - {CUT} or {SCORE}
    if kinds == {SCORE} and words & _REVERSED:
        return MOUNTAIN
    kinds -= {SCORE} if kinds & {MOUNTAIN, VALLEY} else set()
    return NO_LINE if NO_LINE in kinds else kinds.pop() if len(kinds) == 1 else None
