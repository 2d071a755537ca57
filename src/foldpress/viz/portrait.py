"""A picture of a finished model, beside two of it on its way."""

from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from foldpress.origami.line import cross2
from foldpress.records.files import writing
from foldpress.records.result import Result
from foldpress.viz import style
from foldpress.viz.painters import make_painter
from foldpress.viz.shot import Camera, Shot

_SMALL, _GAP = (300, 224), 4
_ASPECT = _SMALL[0] / _SMALL[1]


def portrait(result: Result) -> Image.Image:
    large = (2 * _SMALL[0] + _GAP, 2 * _SMALL[1] + _GAP)
    picture = Image.new("RGB", (_SMALL[0] + _GAP + large[0], large[1]), style.PANEL)
    last = len(result.motions) - 1
    early, late = _tallest(result, last // 3, True), _tallest(result, 2 * last // 3, last > 1)
    views = (
        (early, _SMALL, (0, 0)),
        (late, _SMALL, (0, _SMALL[1] + _GAP)),
        (-1, large, (_SMALL[0] + _GAP, 0)),
    )
    with closing(make_painter("auto", result, *large)) as painter:
        for index, size, corner in views:
            pixels = painter.paint(Shot.of(result, index, bare=True), _camera(result, index))
            picture.paste(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS), corner)
    return picture


def write_portrait(result: Result, path: Path) -> None:
    with writing(path) as temporary:
        portrait(result).save(temporary, "PNG")


def _tallest(result: Result, near: int, rising: bool) -> int:
    """A frame of the nearest motion that is no turn, on the paper's way up or down."""
    away = [
        abs(k - near) + 9 * (made.motion.kind == "turn") for k, made in enumerate(result.motions)
    ]
    own = np.flatnonzero(result.motion_indices == np.argmin(away))
    heights = result.positions_m[own, :, 2].max(axis=1)
    high = own[heights >= 0.7 * heights.max()]
    return int(high[len(high) // 2 if rising else -1])


def _camera(result: Result, index: int) -> Camera:
    """The oblique view in which the paper fills most of the picture."""

    def filled(camera: Camera) -> float:
        a, b, c = camera.project(result.positions_m[index][result.mesh.triangles]).swapaxes(0, 1)
        return float(np.abs(cross2(b - a, c - a)).sum())

    views = ({"azimuth_deg": a, "elevation_deg": -42, "zoom": 0.93} for a in range(25, 360, 45))
    return max((Camera.framing(result, view, _ASPECT, [index]) for view in views), key=filled)
