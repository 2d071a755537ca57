"""Read a crease pattern that is drawn in Origami Simulator's convention."""

import io
from xml.etree import ElementTree

import numpy as np
import svgelements as svg

from foldpress.errors import SettingsError
from foldpress.records.pattern import Pattern

_LABELS = {
    (0, 0, 0): "B",
    (1, 0, 0): "M",
    (0, 0, 1): "V",
    (1, 1, 0): "F",
    (1, 0, 1): "U",
    (0, 1, 0): "C",
}
"""By red, green and blue. A crease's opacity is its share of 180 degrees."""
_NEAR = 0.25
"""A colour counts as one of those if each channel is this near to it. Other lines are notes."""
_MM_PER_PIXEL = 25.4 / 96


def read_svg(text: str) -> Pattern:
    """A drawing has a size only if its width is in millimetres, centimetres or inches."""
    try:
        drawing = svg.SVG.parse(io.StringIO(text.strip()), on_error="raise")
    except (
        ElementTree.ParseError,
        ArithmeticError,
        AttributeError,
        LookupError,
        TypeError,
    ) as error:
        raise SettingsError(f"cannot be read as SVG: {error}") from None
    edges, labels, angles = [], [], []
    for shape in drawing.elements() if isinstance(drawing, svg.SVG) else ():
        if not (isinstance(shape, svg.Shape) and shape.stroke and shape.stroke.value is not None):
            continue
        colour = np.array([shape.stroke.red, shape.stroke.green, shape.stroke.blue]) / 255
        label = _LABELS.get(tuple(colour.round().astype(int)))
        if label is None or np.abs(colour - colour.round()).max() > _NEAR:
            continue
        if label == "C":
            raise SettingsError("has a green line, which is a cut, and the sheet must be whole")
        opacity = shape.stroke.opacity * float(shape.values.get("opacity", 1))
        for piece in abs(svg.Path(shape)):
            if isinstance(piece, svg.Curve):
                raise SettingsError("has a curved line, and only straight folds can be made")
            if isinstance(piece, svg.Linear) and piece.start != piece.end:
                edges.append([(point.x, -point.y) for point in (piece.start, piece.end)])
                labels.append(label if opacity or label == "B" else "F")
                angles.append(round(180 * opacity))
    if not edges or not np.isfinite(edges).all():
        raise SettingsError("has no black, red or blue lines to make a crease pattern of")
    sized = str(drawing.values.get("width")).strip().endswith(("mm", "cm", "in"))
    scale, unit = (_MM_PER_PIXEL, "mm") if sized else (1.0, "unit")
    return Pattern(scale * np.array(edges), labels, np.array(angles, dtype=float), unit)
