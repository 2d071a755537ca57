"""The lines that an SVG file draws. svglib resolves its styles, references and transforms."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from lxml import etree
from reportlab.graphics import shapes
from svglib.svglib import SvgRenderer

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.records.drawing import Drawing, Names, Stroke
from foldpress.records.svg_shapes import area, outline

MAX_ELEMENTS = 6000
_MM_PER_POINT = 25.4 / 72
_MM_PER_PIXEL = 25.4 / 96
_LENGTH = re.compile(r"\s*(\+?[\d.]+(?:e[-+]?\d+)?)\s*([a-z]*)\s*", re.IGNORECASE)
_REAL_UNITS = ("mm", "cm", "q", "in", "pt", "pc")
"""A pixel is not among them, since programs have 72, 90 or 96 to the inch."""
_SIDES = ("width", "height")
_PLACES = ("x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r")
_WIDE_COLOUR = re.compile(r"(stroke|fill):\s*color\([^()]*\);?|\s(icc-color|device-cmyk)\([^()]*\)")
"""A colour beyond sRGB, which comes after one in sRGB for programs such as svglib."""
_OTHERS = {"text": "text", "flowRoot": "text", "image": "pictures"}


class _Renderer(SvgRenderer):  # type: ignore[misc]
    """Notes the element that each shape or group comes from."""

    def __init__(self) -> None:
        super().__init__(None)
        self.sources: dict[int, tuple[Any, Any]] = {}

    def renderSvg(self, node: Any, outermost: bool = False) -> Any:
        """svglib by itself knows only the clipping paths that stand before their use."""
        clips = (one for one in node.iter_subtree() if one.local_name == "clipPath")
        self.definitions.update({clip.id: clip for clip in clips})
        return super().renderSvg(node, outermost)

    def renderNode(self, node: Any, parent: Any = None) -> None:
        count = len(parent.contents)
        super().renderNode(node, parent)
        self.sources |= {id(item): (item, node) for item in parent.contents[count:]}


def read_svg(text: str) -> Drawing:
    root, renderer, complaints = _parsed(text), _Renderer(), _Complaints()
    others = [name for tag, name in _OTHERS.items() if root.find(f".//{{*}}{tag}") is not None]
    etree.strip_elements(root, *(f"{{*}}{tag}" for tag in _OTHERS))
    if (count := sum(1 for _ in root.iter())) > MAX_ELEMENTS:
        raise SettingsError(f"has {count:,} elements, and the limit is {MAX_ELEMENTS:,}")
    _complete_size(root)
    log = logging.getLogger("svglib")
    log.addHandler(complaints)
    try:
        (content,) = renderer.render(root).contents
        walk = _Walk(renderer)
        strokes = [
            one for item in content.contents for one in walk.strokes(item, np.eye(3), None, ())
        ]
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        TypeError,
        shapely.errors.GEOSException,
    ) as error:
        raise SettingsError(f"cannot be read as SVG: {error}") from None
    finally:
        log.removeHandler(complaints)
    if complaints.first:
        raise SettingsError(f"cannot be read as SVG: {complaints.first}")
    if root.get("viewBox"):
        x, y, width, height = renderer.attrConverter.main_box
        strokes = _on_page(strokes, shapely.box(x, y, x + width, y + height), 0.01 * width)
    x, y = np.abs(content.transform)[[0, 3]] * _MM_PER_POINT
    x, y = (x, y) if root.get("viewBox") else (_MM_PER_PIXEL, _MM_PER_PIXEL)
    return Drawing(strokes, (float(x), -float(y)), _unit(root), tuple(dict.fromkeys(others)))


def _parsed(text: str) -> Any:
    try:
        parser = etree.XMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        root = etree.fromstring(_WIDE_COLOUR.sub("", text).strip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise SettingsError(f"cannot be read as SVG: {error.msg}") from None
    if etree.QName(root).localname != "svg":
        raise SettingsError("cannot be read as SVG: its first element is not <svg>")
    return root


def _complete_size(root: Any) -> None:
    """Give the drawing both sides, if it has one and a view box, as svglib needs."""
    box = re.split(r"[\s,]+", root.get("viewBox", "").strip())
    sides = [_LENGTH.fullmatch(root.get(side, "")) for side in _SIDES]
    for known, other in ((0, 1), (1, 0)):
        if side := sides[known]:
            root.set(_SIDES[known], side[1] + side[2])
            if len(box) == 4 and not sides[other] and float(box[2 + known]):
                length = float(side[1]) * float(box[2 + other]) / float(box[2 + known])
                root.set(_SIDES[other], f"{length!r}{side[2]}")


def _unit(root: Any) -> str:
    """With no view box, a real unit on any element gives the whole drawing its scale."""
    elements = [root] if root.get("viewBox") else root.iter(etree.Element)
    lengths = (_LENGTH.fullmatch(one.get(key, "")) for one in elements for key in _SIDES + _PLACES)
    return "mm" if any(one and one[2].lower() in _REAL_UNITS for one in lengths) else "px"


def _on_page(strokes: list[Stroke], page: Any, margin: float) -> list[Stroke]:
    """Mark what lies beside the page. A figure that reaches onto it counts whole."""
    boxes = [(*one.edges.min(axis=(0, 1)), *one.edges.max(axis=(0, 1))) for one in strokes]
    tree, seen = shapely.STRtree([shapely.box(*box) for box in boxes]), set[int]()
    while more := set(tree.query(page, "dwithin", margin).tolist()) - seen:
        seen |= more
        page = shapely.GeometryCollection([page, *tree.geometries[list(more)]]).envelope
    return [
        one if index in seen or not seen else replace(one, unplotted="what is beside the page")
        for index, one in enumerate(strokes)
    ]


class _Complaints(logging.Handler):
    """svglib logs what it cannot draw, and goes on without it."""

    first: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR or "color" in record.getMessage():
            self.first = self.first or record.getMessage()[:200]


class _Walk:
    def __init__(self, renderer: _Renderer) -> None:
        self._renderer = renderer

    def strokes(self, item: Any, matrix: Floats, shown: Any, names: Names) -> list[Stroke]:
        """`shown` is the region that clipping paths and masks leave, or None for everywhere."""
        matrix = _placed(item, matrix)
        if source := self._renderer.sources.get(id(item)):
            names = (_names(source[1].attrib), *names)
            shown = _both(shown, self._unmasked(source[1], matrix))
        if not isinstance(item, shapes.Group):
            return _stroke(item, matrix, shown, names)
        found = []
        for child in item.contents:
            if getattr(child, "isClipPath", False):
                shown = _both(shown, area(child, matrix))
            else:
                found += self.strokes(child, matrix, shown, names)
        if source and source[1].local_name in self._renderer.handled_shapes:
            # svglib may draw one element twice, for its fill and for its line.
            return [one for one in found if not one.filled] or found
        return found

    def _unmasked(self, node: Any, matrix: Floats) -> Any:
        """Where an element's mask is light. Each of its shapes paints over those before it."""
        if not (name := re.search(r"#([^\"')]+)", node.attrib.get("mask", ""))):
            return None
        tree = node
        while tree.parent is not None:
            tree = tree.parent
        mask = next((one for one in tree.iter_subtree() if one.id == name[1]), None)
        if mask is None:
            return None
        if mask.etree_element.get("maskContentUnits") == "objectBoundingBox":
            raise SettingsError(f"the mask {name[1]!r} is sized by what it covers. Release it.")
        region = shapely.Polygon()
        for shape, place in _leaves(self._renderer.renderG(mask), matrix):
            if fill := getattr(shape, "fillColor", None):
                painted, light = area(shape, place), np.mean(fill.rgb()) > 0.5
                region = region | painted if light else region - painted
        return region


def _leaves(item: Any, matrix: Floats) -> Iterator[tuple[Any, Floats]]:
    matrix = _placed(item, matrix)
    if not isinstance(item, shapes.Group):
        yield item, matrix
    for child in getattr(item, "contents", ()):
        yield from _leaves(child, matrix)


def _placed(item: Any, matrix: Floats) -> Floats:
    if not isinstance(item, shapes.Group):
        return matrix
    return np.asarray(matrix @ np.vstack([np.reshape(item.transform, (3, 2)).T, (0, 0, 1)]))


def _both(first: Any, second: Any) -> Any:
    return second if first is None else first if second is None else first & second


def _names(attributes: Any) -> tuple[str, ...]:
    """Inkscape names a layer by a label, and Illustrator by its data-name or else by its id.

    An id comes after those, since it stays as it was when a layer is renamed.
    """
    labels = [key for key in attributes if key == "data-name" or key.endswith("}label")]
    classes = [f".{name}" for name in attributes.get("class", "").split()]
    return (*(attributes[key] for key in (*labels, "id") if key in attributes), *classes)


def _stroke(shape: Any, matrix: Floats, shown: Any, names: Names) -> list[Stroke]:
    colour, opacity = shape.getProperties().get("strokeColor"), getattr(shape, "strokeOpacity", 1)
    if filled := colour is None or opacity == 0:
        colour, opacity = getattr(shape, "fillColor", None), getattr(shape, "fillOpacity", 1)
    if colour is None or opacity == 0:
        return []
    edges, curved = outline(shape, matrix)
    if shown is not None and len(edges):
        width = (not filled) * shape.strokeWidth * np.sqrt(abs(np.linalg.det(matrix)))
        clipped = shapely.intersection(shapely.linestrings(edges), shown.buffer(width / 2 + 1e-6))
        pieces = [piece for piece in shapely.get_parts(clipped) if piece.length > 1e-5]
        edges = np.array([shapely.get_coordinates(piece)[[0, -1]] for piece in pieces])
    dashes = shape.strokeDashArray or []
    dashes = dashes[1] if dashes and isinstance(dashes[1], list) else dashes  # after its phase
    dashed = not filled and any(dashes[1::2])
    stroke = Stroke(edges, colour.rgb(), names, opacity or 1.0, dashed, curved, filled)
    return [stroke] if len(edges) else []
