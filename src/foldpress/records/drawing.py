"""A drawing's strokes, before anything is known of what they mean."""

from dataclasses import dataclass

from foldpress.arrays import Floats

CURVED = "is curved, and only straight folds can be made"


@dataclass(frozen=True, eq=False)
class Stroke:
    """One visible element, in the drawing's own coordinates."""

    edges: Floats
    colour: tuple[float, float, float]
    opacity: float
    names: tuple[tuple[str, ...], ...]
    """The id, the label and the .classes of the element, and then of each group around it."""
    flaw: str | None = None
    """Why it cannot be a crease."""
    filled: bool = False
    """Whether it is the edge of an area that has no line around it."""


@dataclass(frozen=True)
class Drawing:
    strokes: list[Stroke]
    scale: tuple[float, float]
    """Millimetres for each of its units, along x and y as the sheet's front has them."""
    unit: str
    """"mm" if it states that scale, "mm?" if it is likely, and "unit" if it has none."""
    worded: bool
    """Whether it has any text."""
