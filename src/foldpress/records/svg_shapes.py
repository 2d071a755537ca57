"""The outlines and areas of the ReportLab shapes that svglib makes."""

from typing import Any

import numpy as np
import shapely
from reportlab.graphics import shapes

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.records.drawing import MOST_CHORDS, STRAIGHT, flattened

_MOVE, _CURVE, _CLOSE = 0, 2, 3  # among the operators of a ReportLab path


def outline(shape: Any, matrix: Floats) -> tuple[Floats, bool]:
    """A shape's edges in order, placed by an affine `matrix`, and whether any is curved."""
    if isinstance(shape, shapes.Path):
        edges, curved = flattened(_finite(_curves(shape)))
    else:
        corners, curved = _corners(shape)
        points = np.reshape(corners, (-1, 2))
        edges = np.stack([points[:-1], points[1:]], axis=1)
    edges = _finite(edges @ matrix[:2, :2].T + matrix[:2, 2])
    return edges[(edges[:, 0] != edges[:, 1]).any(axis=1)], curved


def area(shape: Any, matrix: Floats) -> Any:
    """What a shape fills. A ring inside another is a hole."""
    edges, filled = outline(shape, matrix)[0], shapely.Polygon()
    for run in np.split(edges, 1 + np.flatnonzero((edges[1:, 0] != edges[:-1, 1]).any(axis=1))):
        if len(run) > 1:
            ring = shapely.make_valid(shapely.Polygon([*run[:, 0], run[-1, 1]]))
            filled = filled ^ ring if filled.contains(ring) else filled | ring
    return filled


def _finite(points: Floats) -> Floats:
    if not (np.abs(points) < 1e15).all():
        raise SettingsError("has a line whose coordinates are no finite numbers")
    return points


def _curves(path: Any) -> Floats:
    """Each piece as a cubic Bézier curve."""
    points, curves = iter(zip(path.points[::2], path.points[1::2], strict=True)), []
    first = last = (0.0, 0.0)
    for operator in path.operators:
        if operator == _MOVE:
            first = last = next(points)
        elif operator == _CURVE:
            curves.append((last, next(points), next(points), last := next(points)))
        else:
            end = first if operator == _CLOSE else next(points)
            curves.append((last, last, end, last := end))
    return np.array(curves, dtype=float).reshape(-1, 4, 2)


def _corners(shape: Any) -> tuple[Any, bool]:
    """Of any shape but a path, and whether they stand for a curve."""
    if isinstance(shape, shapes.Line):
        return [shape.x1, shape.y1, shape.x2, shape.y2], False
    if isinstance(shape, shapes.PolyLine | shapes.Polygon):
        return [*shape.points, *shape.points[:2] * isinstance(shape, shapes.Polygon)], False
    if isinstance(shape, shapes.Circle | shapes.Ellipse):
        radii = (shape.r,) * 2 if isinstance(shape, shapes.Circle) else (shape.rx, shape.ry)
        circle = shapely.get_coordinates(shapely.Point(0, 0).buffer(1, MOST_CHORDS))
        return (shape.cx, shape.cy) + circle * radii, True
    if not isinstance(shape, shapes.Rect):
        return [], False
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    corners = (shape.x, shape.y) + square * (shape.width, shape.height)
    if min(shape.rx, shape.ry) <= STRAIGHT * max(shape.width, shape.height):
        return corners, False
    round_by = np.array([shape.rx, shape.ry])
    core = shapely.multipoints(
        corners.clip(corners[0] + round_by, corners[2] - round_by) / round_by
    )
    return shapely.get_coordinates(core.convex_hull.buffer(1, MOST_CHORDS)) * round_by, True
