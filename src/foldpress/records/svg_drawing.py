"""The lines that an SVG file draws. svglib resolves its styles, references and transforms."""

import logging
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from lxml import etree
from matplotlib.bezier import BezierSegment
from reportlab.graphics import shapes
from svglib.svglib import SvgRenderer

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.records.drawing import CURVED, Drawing, Stroke

MAX_ELEMENTS = 6000
STRAIGHT = 1e-3
"""A curve that stays within this share of its length from its chord is a straight line."""
SAMPLES = 64
"""The chords of a curve, or of a quarter circle."""
THIN = 0.02
"""A filled shape whose width is under this share of its length looks like a line."""
_MM_PER_POINT = 25.4 / 72
_MOVE, _CURVE, _CLOSE = 0, 2, 3  # among the operators of a ReportLab path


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
    if root.get("viewBox"):  # what lies beside the page is not seen
        box = renderer.attrConverter.main_box
        page = shapely.box(box.x, box.y, box.x + box.width, box.y + box.height).buffer(
            0.01 * box.width
        )
        strokes = [s for s in strokes if page.intersects(shapely.multilinestrings(s.edges))]
    x, y = np.abs(content.transform)[[0, 3]] * _MM_PER_POINT
    sized = any(re.search(r"(mm|cm|in)\s*$", root.get(side, "")) for side in ("width", "height"))
    worded = re.search(r"<(\w+:)?text\b", text) is not None
    return Drawing(strokes, (float(x), -float(y)), "mm" if sized else "unit", worded)


def _parsed(text: str) -> Any:
    """With a size that has both sides, and without the pictures and words that are no lines."""
    try:
        parser = etree.XMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
        root = etree.fromstring(text.strip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise SettingsError(f"cannot be read as SVG: {error.msg}") from None
    if etree.QName(root).localname != "svg":
        raise SettingsError("cannot be read as SVG: its first element is not <svg>")
    etree.strip_elements(root, "{*}image", "{*}text")
    if (count := sum(1 for _ in root.iter())) > MAX_ELEMENTS:
        raise SettingsError(f"has {count:,} elements, and the limit is {MAX_ELEMENTS:,}")
    box = re.split(r"[\s,]+", root.get("viewBox", "").strip())
    sides = [
        re.fullmatch(r"\s*([\d.eE+]+?)\s*([a-z]{2})?\s*", root.get(s, ""))
        for s in ("width", "height")
    ]
    for known, other in ((0, 1), (1, 0)) if len(box) == 4 else ():
        if (side := sides[known]) and not sides[other] and float(box[2 + known]):
            length = float(side[1]) * float(box[2 + other]) / float(box[2 + known])
            root.set(("width", "height")[other], f"{length!r}{side[2] or ''}")
    return root


class _Complaints(logging.Handler):
    """svglib logs what it cannot draw, and goes on without it."""

    first: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR or "color" in record.getMessage():
            self.first = self.first or record.getMessage()[:200]


class _Walk:
    def __init__(self, renderer: _Renderer) -> None:
        self._renderer = renderer

    def strokes(
        self, item: Any, matrix: Floats, shown: Any, names: tuple[tuple[str, ...], ...]
    ) -> Iterator[Stroke]:
        """`shown` is the region that clipping paths and masks leave, or None for everywhere."""
        matrix = _placed(item, matrix)
        if source := self._renderer.sources.get(id(item)):
            names = (_names(source[1].attrib), *names)
            shown = _both(shown, self._unmasked(source[1], matrix))
        if isinstance(item, shapes.Group):
            for child in item.contents:
                if getattr(child, "isClipPath", False):
                    shown = _both(shown, _area(child, matrix))
                else:
                    yield from self.strokes(child, matrix, shown, names)
        elif stroke := _stroke(item, matrix, shown, names):
            yield stroke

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
                area, light = _area(shape, place), np.mean(fill.rgb()) > 0.5
                region = region | area if light else region - area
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
    """Inkscape names a layer by a label, and Illustrator by its id or its data-name."""
    keys = [key for key in attributes if key in ("id", "data-name") or key.endswith("}label")]
    classes = [f".{name}" for name in attributes.get("class", "").split()]
    return (*(attributes[key] for key in keys), *classes)


def _stroke(
    shape: Any, matrix: Floats, shown: Any, names: tuple[tuple[str, ...], ...]
) -> Stroke | None:
    runs, curved = _runs(shape, matrix)
    colour, opacity = shape.getProperties().get("strokeColor"), getattr(shape, "strokeOpacity", 1)
    flaw, filled = CURVED if curved else None, False
    if colour is None and getattr(shape, "fillColor", None) and runs:
        area = _area(shape, matrix)
        if 0 < 4 * area.area < THIN * area.length**2:
            flaw = "is a thin filled shape, and a line must be a stroke"
        else:
            filled = True
        colour, opacity = shape.fillColor, shape.fillOpacity
    edges = [pair for run in runs for pair in pairwise(run) if np.any(pair[0] != pair[1])]
    if colour is None or opacity == 0 or not edges:
        return None
    if not np.isfinite(edges).all():
        raise SettingsError("has a line whose coordinates are no finite numbers")
    if shown is not None:
        pieces = shapely.get_parts(
            shapely.intersection(shapely.linestrings(edges), shown.buffer(1e-6))
        )
        edges = [shapely.get_coordinates(piece)[[0, -1]] for piece in pieces if piece.length > 1e-5]
    opacity = 1.0 if opacity is None else opacity
    return Stroke(np.array(edges), colour.rgb(), opacity, names, flaw, filled) if edges else None


def _area(shape: Any, matrix: Floats) -> Any:
    rings = [shapely.Polygon(run) for run in _runs(shape, matrix)[0] if len(run) > 2]
    area = shapely.Polygon()
    for ring in map(shapely.make_valid, rings):
        area = area ^ ring if area.contains(ring) else area | ring
    return area


def _runs(shape: Any, matrix: Floats) -> tuple[list[Floats], bool]:
    """A shape's outline as runs of points, and whether any of it is really curved."""
    runs, curved = list[Any](), False
    if isinstance(shape, shapes.Line):
        runs = [[shape.x1, shape.y1, shape.x2, shape.y2]]
    elif isinstance(shape, shapes.Rect):
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
        runs = [(shape.x, shape.y) + corners * (shape.width, shape.height)]
        if curved := min(shape.rx, shape.ry) > STRAIGHT * max(shape.width, shape.height):
            radii, ends = np.array([shape.rx, shape.ry]), (runs[0][0], runs[0][2])
            core = shapely.multipoints(runs[0].clip(ends[0] + radii, ends[1] - radii) / radii)
            runs = [shapely.get_coordinates(core.convex_hull.buffer(1, SAMPLES)) * radii]
    elif isinstance(shape, shapes.PolyLine | shapes.Polygon):
        runs = [[*shape.points, *shape.points[:2] * isinstance(shape, shapes.Polygon)]]
    elif isinstance(shape, shapes.Circle | shapes.Ellipse):
        radii = np.array(
            (shape.r,) * 2 if isinstance(shape, shapes.Circle) else (shape.rx, shape.ry)
        )
        turns = np.exp(1j * np.linspace(0, 2 * np.pi, 4 * SAMPLES + 1))
        runs, curved = (
            [(shape.cx, shape.cy) + np.column_stack([turns.real, turns.imag]) * radii],
            True,
        )
    elif isinstance(shape, shapes.Path):
        points = iter(np.reshape(shape.points, (-1, 2)))
        for operator in shape.operators:
            if operator == _MOVE:
                runs.append([next(points)])
            elif operator == _CURVE:
                controls = [runs[-1][-1], *(next(points) for _ in range(3))]
                way = BezierSegment(controls)(np.linspace(0, 1, SAMPLES + 1))
                chord = shapely.LineString(way[[0, -1]])
                bent = shapely.distance(chord, shapely.points(way)).max() > STRAIGHT * chord.length
                runs[-1] += list(way[1:] if bent else way[-1:])
                curved |= bool(bent)
            else:
                runs[-1].append(runs[-1][0] if operator == _CLOSE else next(points))
    return [np.reshape(run, (-1, 2)) @ matrix[:2, :2].T + matrix[:2, 2] for run in runs], curved
