"""The lines that a DXF file draws. ezdxf resolves its blocks, arcs and splines."""

import io
import logging
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from ezdxf import colors, recover, units
from ezdxf.lldxf.const import DXFError
from ezdxf.path import make_path

from foldpress.errors import SettingsError
from foldpress.records.drawing import CURVED, Drawing, Stroke

MAX_ENTITIES = 20_000
FLATNESS = 2e-4
"""The share of a curve's size by which its chords may leave it."""
_WORDS = ("TEXT", "MTEXT", "DIMENSION", "LEADER", "MULTILEADER", "ATTDEF")
_BY_BLOCK, _BY_LAYER, _INK = 0, 256, 7


def read_dxf(content: bytes) -> Drawing:
    """One that states no unit is taken to be in millimetres, unless it is given a size."""
    logging.getLogger("ezdxf").setLevel(logging.CRITICAL)
    strokes, worded = [], False
    try:
        document = recover.read(io.BytesIO(b"\n".join(map(bytes.rstrip, content.splitlines()))))[0]
        for count, (entity, layer, colour) in enumerate(_entities(document.modelspace(), document)):
            if count == MAX_ENTITIES:
                raise SettingsError(f"has more than {MAX_ENTITIES:,} entities, which is the limit")
            worded |= entity.dxftype() in _WORDS
            strokes += _strokes(entity, layer, colour)
        scale = units.conversion_factor(document.units or units.MM, units.MM)
    except (DXFError, ArithmeticError, LookupError, TypeError, StopIteration) as error:
        raise SettingsError(f"cannot be read as DXF: {error}") from None
    if not strokes:
        raise SettingsError("has no lines in its model space, or is no DXF file")
    return Drawing(strokes, (scale, scale), "mm" if document.units else "mm?", worded)


def _entities(
    entities: Iterable[Any], document: Any, around: tuple[str, Any] = ("0", (0, 0, 0))
) -> Iterator[tuple[Any, str, Any]]:
    """Those that are seen, with their layers and colours, which a block's may inherit."""
    for entity in entities:
        name = around[0] if entity.dxf.layer == "0" else entity.dxf.layer
        layer = document.layers.get(name) if name in document.layers else None
        if entity.dxf.get("invisible") or (layer and (layer.is_off() or layer.is_frozen())):
            continue
        source = layer if entity.dxf.color == _BY_LAYER and not entity.rgb else entity
        index = abs(source.dxf.color) if source else _INK
        colour = around[1] if index == _BY_BLOCK else (0, 0, 0)
        colour = colors.aci2rgb(index) if index not in (_BY_BLOCK, _BY_LAYER, _INK) else colour
        colour = (source and source.rgb) or colour
        if entity.dxftype() == "INSERT":
            for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
                yield from _entities(copy.virtual_entities(), document, (name, colour))
        else:
            yield entity, name, colour


def _strokes(entity: Any, layer: str, colour: Any) -> list[Stroke]:
    try:
        paths = list(make_path(entity).sub_paths())
    except TypeError:  # it is no line
        return []
    found = []
    for path in filter(len, paths):
        size = np.ptp(np.array(path.control_vertices()), axis=0).max()
        points = np.array(list(path.flattening(FLATNESS * size or 1, 1)))[:, :2]
        curved = len(points) > len(path) + 1
        edges, (red, green, blue) = (
            np.stack([points[:-1], points[1:]], axis=1),
            np.divide(colour, 255),
        )
        flaw, filled = CURVED if curved else None, entity.dxftype() in ("HATCH", "SOLID")
        found.append(Stroke(edges, (red, green, blue), 1.0, ((layer,),), flaw, filled))
    return found
