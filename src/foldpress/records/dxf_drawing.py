"""The lines that a DXF file draws. ezdxf resolves its blocks, arcs and splines."""

import io
import logging
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from ezdxf import colors, document, recover, units
from ezdxf.audit import AuditError
from ezdxf.lldxf.const import DXFError
from ezdxf.lldxf.tagger import binary_tags_loader
from ezdxf.path import Command, make_path

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.records.drawing import Colour, Drawing, Stroke, flattened

MAX_ENTITIES = 20_000
_LINES = ("LINE", "LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE")
_AREAS = ("HATCH", "MPOLYGON", "SOLID", "TRACE")
_OTHERS = dict.fromkeys(("TEXT", "MTEXT", "ATTDEF", "LEADER", "MULTILEADER"), "text") | {
    "DIMENSION": "dimensions",
    "IMAGE": "pictures",
}
_BY_BLOCK, _BY_LAYER, _INK = 0, 256, 7
_BLACK, _WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
_SURVEY_FOOT_MM = 1_200_000 / 3937
_MM = {
    8: 25.4e-6,
    9: 25.4e-3,
    21: _SURVEY_FOOT_MM,
    22: _SURVEY_FOOT_MM / 12,
    23: _SURVEY_FOOT_MM * 3,
    24: _SURVEY_FOOT_MM * 5280,
}
"""In each value of $INSUNITS that ezdxf cannot convert: microinches, mils and US survey units."""
_STOCK_LINETYPES = ("BORDER", "CENTER", "DASH", "DIVIDE", "DOT", "HIDDEN", "PHANTOM", "ACAD_")
"""How AutoCAD's own begin, whose names say what they look like and not what they are for."""
_BINARY = b"AutoCAD Binary DXF"
_DECIMAL_COMMA = re.compile(rb"(?m)^( *[-+]?\d*),(\d+([eE][-+]?\d+)?)$")


@dataclass(frozen=True)
class _Style:
    """What an entity is drawn with, which those of a block may inherit."""

    layer: str = "0"
    colour: Colour = _BLACK
    linetype: str = "Continuous"
    blocks: tuple[str, ...] = ()


def read_dxf(content: bytes) -> Drawing:
    """One that states no unit is taken to be in millimetres, unless it is given a size."""
    logging.getLogger("ezdxf").setLevel(logging.CRITICAL)
    strokes, others = [], []
    try:
        drawn = _loaded(content)
        _check_count(drawn)
        for entity, style in _entities(drawn.modelspace(), drawn, _Style()):
            if (kind := entity.dxftype()) in _LINES + _AREAS:
                strokes += _strokes(entity, style, drawn)
            else:
                others.append(_OTHERS.get(kind, f"{kind} entities"))
        unit = drawn.units if b"$INSUNITS" in content else 0  # ezdxf would assume metres
        scale = _MM.get(unit) or units.conversion_factor(unit or units.MM, units.MM)
    except (
        DXFError,
        ArithmeticError,
        LookupError,
        TypeError,
        StopIteration,
        struct.error,
    ) as error:
        raise SettingsError(f"cannot be read as DXF: {error}") from None
    if not strokes:
        raise SettingsError("has no lines in its model space, or is no DXF file")
    return Drawing(strokes, (scale, scale), "mm" if unit else "mm?", tuple(dict.fromkeys(others)))


def _loaded(content: bytes) -> Any:
    """Without ezdxf's audit, which would drop a line type that the file does not define."""
    if not content.strip():
        raise SettingsError("is empty")
    if content.startswith(_BINARY):
        return document.Drawing.load(binary_tags_loader(content))
    text = _DECIMAL_COMMA.sub(rb"\1.\2", b"\n".join(map(bytes.rstrip, content.splitlines())))
    repairs: list[tuple[int, str]] = []
    drawn = document.Drawing.from_tags(recover.safe_tag_loader(io.BytesIO(text), messages=repairs))
    for kind, repair in repairs:
        if kind == AuditError.INVALID_FLOATING_POINT_VALUE:
            raise SettingsError(f"has an {repair.removeprefix('recovered ').rsplit(' as ')[0]}")
    return drawn


def _check_count(drawn: Any) -> None:
    """Before any block is copied, since a small file can ask for millions of copies."""

    @cache
    def count(block: str) -> int:
        if block not in drawn.blocks:
            raise SettingsError(f"inserts the block {block!r:.40}, and does not define it")
        return sum(
            one.mcount * (1 + count(one.dxf.name)) if one.dxftype() == "INSERT" else 1
            for one in drawn.blocks[block]
        )

    if (total := count(drawn.modelspace().block_record_name)) > MAX_ENTITIES:
        raise SettingsError(
            f"has {total:,} entities, with each copy of a block, and the limit is {MAX_ENTITIES:,}"
        )


def _entities(entities: Iterable[Any], drawn: Any, around: _Style) -> Iterator[tuple[Any, _Style]]:
    """Those that are seen. A layer that is off hides its own lines, and a frozen one its blocks."""
    for entity in entities:
        name = around.layer if entity.dxf.get("layer", "0") == "0" else entity.dxf.layer
        layer, inserted = _layer(drawn, name), entity.dxftype() == "INSERT"
        if entity.dxf.get("invisible") or layer.is_frozen() or (layer.is_off() and not inserted):
            continue
        linetype = entity.dxf.linetype
        inherited = {"BYLAYER": layer.dxf.linetype, "BYBLOCK": around.linetype}
        linetype = inherited.get(linetype.upper(), linetype)
        style = _Style(name, _colour(entity, layer, around.colour), linetype, around.blocks)
        if inserted:
            style = replace(style, blocks=(entity.dxf.name, *around.blocks))
            for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
                yield from _entities(copy.virtual_entities(), drawn, style)
        elif entity.dxftype() == "MLINE":
            yield from _entities(entity.virtual_entities(), drawn, style)
        else:
            yield entity, style


def _layer(drawn: Any, name: str) -> Any:
    """A file need not define its layers."""
    return drawn.layers.get(name if name in drawn.layers else "0")


def _colour(entity: Any, layer: Any, of_block: Colour) -> Colour:
    """White is the ink of a dark screen, and is plotted black."""
    source = layer if entity.dxf.color == _BY_LAYER and not entity.rgb else entity
    if not source.rgb and (index := abs(source.dxf.color)) in (_BY_BLOCK, _BY_LAYER, _INK):
        return of_block if index == _BY_BLOCK else _BLACK
    red, green, blue = (value / 255 for value in source.rgb or colors.aci2rgb(index))
    return _BLACK if (red, green, blue) == _WHITE else (red, green, blue)


def _strokes(entity: Any, style: _Style, drawn: Any) -> list[Stroke]:
    edges, curved = flattened(_curves(entity))
    if not len(edges := edges[(edges[:, 0] != edges[:, 1]).any(axis=1)]):
        return []
    plain, filled = style.linetype.upper() in ("CONTINUOUS", ""), entity.dxftype() in _AREAS
    known = style.linetype in drawn.linetypes
    gaps = not known or drawn.linetypes.get(style.linetype).simplified_line_pattern()[1::2]
    plotted = _layer(drawn, style.layer).dxf.plot and style.layer.lower() != "defpoints"
    stock = plain or style.linetype.upper().startswith(_STOCK_LINETYPES)
    names = style.layer, *[style.linetype] * (not stock), *style.blocks
    return [
        Stroke(
            edges,
            style.colour,
            tuple((name,) for name in names),
            dashed=bool(gaps) and not (plain or filled),
            curved=curved,
            filled=filled,
            unplotted="" if plotted else f"the layer {style.layer!r}, which is not plotted",
        )
    ]


def _curves(entity: Any) -> Floats:
    """Each piece of its path as a cubic Bézier curve."""
    path, curves = make_path(entity), []
    last = path.start
    for piece in path:
        if piece.type == Command.CURVE4_TO:
            curves.append((last, piece.ctrl1, piece.ctrl2, piece.end))
        elif piece.type == Command.CURVE3_TO:
            controls = (end.lerp(piece.ctrl, 2 / 3) for end in (last, piece.end))
            curves.append((last, *controls, piece.end))
        elif piece.type == Command.LINE_TO:
            curves.append((last, last, piece.end, piece.end))
        last = piece.end
    points = np.array([(point.x, point.y) for curve in curves for point in curve])
    if not (np.abs(points) < 1e15).all():
        raise SettingsError("has a line whose coordinates are no finite numbers")
    return points.reshape(-1, 4, 2)
