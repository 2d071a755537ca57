"""Read a FOLD crease pattern as the `sheet` and `folds` settings that make it."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.config.reading import read_text
from foldpress.config.sections import MAX_FOLDS, SheetSize
from foldpress.errors import SettingsError
from foldpress.origami.line import FoldLine
from foldpress.origami.search import SLACK, find_order
from foldpress.records.fold_frames import crease_pattern, has_class

MAX_FOLD_BYTES = 32 << 20
MAX_CREASE_EDGES = 5000
_METRES = {"in": 0.0254, "pt": 0.0254 / 72, "m": 1, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "nm": 1e-9}
_SENSES = {"V": 1, "M": -1, "U": 0}
_KINDS = {1: "valley", -1: "mountain", 0: "unassigned"}
_NARROWEST_MM = 20
_PLANAR = 1e-6
"""The share of its size by which a flat pattern may leave its plane, through rounding."""
_FLAT_DEG = 10
"""An angle within this of 180 degrees is a flat fold, as in the default verdict."""
_OUTLINE = 0.01
"""The share of the sheet's longer side by which its outline may depart from a rectangle."""


def settings_from_fold_file(path: Path, sheet: SheetSize) -> dict[str, Any]:
    """A pattern with no unit is scaled to fit `sheet`, unless that makes it too narrow."""
    text = read_text(path, MAX_FOLD_BYTES)
    try:
        return _settings(crease_pattern(json.loads(text, object_pairs_hook=_once)), sheet)
    except json.JSONDecodeError as error:
        cause = f"is not JSON: {error.msg}" if text.strip() else "is empty"
        raise SettingsError(f"{path}, line {error.lineno}: {cause}") from None
    except RecursionError:
        raise SettingsError(f"{path}: is nested too deeply to be a FOLD file") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from None


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for key, value in pairs:
        if content.setdefault(key, value) != value:
            raise SettingsError(f"{key} is given twice")
    return {key: value for key, value in content.items() if value not in (None, [], "")}


def _numbers(frame: dict[str, Any], key: str, widths: tuple[int, ...], form: str) -> Floats:
    try:
        values = np.array(frame[key], dtype=float)
    except KeyError:
        raise SettingsError(f"has no {key}") from None
    except (TypeError, ValueError, OverflowError):
        raise SettingsError(f"{key}: needs {form}") from None
    if values.ndim != 2 or values.shape[1] not in widths or not (np.abs(values) < 1e15).all():
        raise SettingsError(f"{key}: needs {form}")
    return values


def _points(frame: dict[str, Any]) -> Floats:
    rows = frame["vertices_coords"]
    if isinstance(rows, list):  # a missing z is 0
        rows = [[*row, 0] if isinstance(row, list) and len(row) == 2 else row for row in rows]
    form = "two or three finite numbers for each vertex"
    points = _numbers({"vertices_coords": rows}, "vertices_coords", (3,), form)
    extents = np.ptp(points, axis=0)
    if extents.min() > _PLANAR * extents.max():
        raise SettingsError("is a 3D folded form, not a crease pattern. Export the flat one.")
    return np.delete(points, 2 - extents[::-1].argmin(), axis=1)


def _windings(frame: dict[str, Any], points: Floats) -> set[bool]:
    """Whether each face runs counter-clockwise, and so is seen from its front."""
    faces, known, found = frame.get("faces_vertices"), range(len(points)), set()
    x, y = points.T.tolist()
    for face in faces if isinstance(faces, list) else []:
        if isinstance(face, list) and all(
            type(corner) is int and corner in known for corner in face
        ):
            sides = zip(face[-1:] + face, face, strict=False)
            if abs(area := sum(x[a] * y[b] - x[b] * y[a] for a, b in sides)) > 1e-12:
                found.add(area > 0)
    return found


def _check_senses(edges: Floats, labels: list[str]) -> None:
    places = np.sort((edges / SLACK / edges.max()).round() @ [1, 1j], axis=1).tolist()
    seen: dict[tuple[complex, ...], int] = {}
    for index, place in enumerate(places):
        if labels[index] in "MV" and place[0] != place[1]:
            first = seen.setdefault(tuple(place), index)
            if labels[first] != labels[index]:
                raise SettingsError(
                    f"edges {first} and {index} are one edge, both mountain and valley"
                )


def _edges(frame: dict[str, Any], vertices: int) -> Ints:
    if "edges_vertices" not in frame and isinstance(faces := frame.get("faces_vertices"), list):
        rings = [face for face in faces if isinstance(face, list)]
        frame = {"edges_vertices": [[f[i - 1], f[i]] for f in rings for i in range(len(f))]}
    edges = _numbers(frame, "edges_vertices", (2,), "two vertex numbers for each edge")
    if len(bad := np.flatnonzero(((edges < 0) | (edges >= vertices) | (edges % 1 > 0)).any(1))):
        raise SettingsError(f"edges_vertices[{bad[0]}]: the vertices are 0 to {vertices - 1}")
    return edges.astype(np.int64)


def _labels(frame: dict[str, Any], count: int) -> list[str]:
    """Each edge's assignment, taken from its angle where it has none."""
    given = [frame.get(key, [None] * count) for key in ("edges_assignment", "edges_foldAngle")]
    for key, values in zip(("edges_assignment", "edges_foldAngle"), given, strict=True):
        if not isinstance(values, list) or len(values) != count:
            raise SettingsError(f"{key}: needs one entry for each of the {count} edges")
    labels = []
    for index, (word, degrees) in enumerate(zip(*given, strict=True)):
        label = str(word or "U").strip().upper()
        try:
            angle = float(degrees or 0)
            if not np.isfinite(angle):
                raise ValueError
        except (TypeError, ValueError, OverflowError):
            raise SettingsError(
                f"edges_foldAngle[{index}]: needs a number, not {degrees!r:.20}"
            ) from None
        if label not in (*_SENSES, "B", "F", "J"):
            cause = "is a cut, and the sheet must be whole" if label == "C" else "is unknown"
            raise SettingsError(f"edges_assignment[{index}]: {word!r:.20} {cause}")
        if label in _SENSES and angle and not abs(abs(angle) - 180) <= _FLAT_DEG:
            raise SettingsError(f"edge {index} folds by {angle:g}°, but a pressed fold is flat")
        if angle * _SENSES.get(label, 0) < 0:
            raise SettingsError(f"edge {index} is marked {label}, but its angle is {angle:g}°")
        if label == "U" and (angle or (word is None and degrees is not None)):
            label = "FVM"[int(np.sign(angle))]
        labels.append(label)
    return labels


def _laid_out(edges: Floats, labels: list[str], unit: Any, sheet: SheetSize) -> Floats:
    """The edges in metres, square to the table, with the sheet's corner at the origin."""
    spans = (edges[:, 1] - edges[:, 0])[np.array(labels) == "B"]
    if len(spans):
        x, y = spans[np.linalg.norm(spans, axis=1).argmax()]
        turn = (np.arctan2(y, x) + np.pi / 4) % (np.pi / 2) - np.pi / 4
        edges = edges @ np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    edges = edges - edges.min(axis=(0, 1))
    size, name = edges.max(axis=(0, 1)), str(unit).strip().lower()
    if not size.min() > 1e-9 * max(size.max(), 1e-9):
        raise SettingsError("its edges enclose no sheet")
    if name == "unit":
        fitted = (np.array([sheet.width_mm, sheet.height_mm]) / size).min()
        return np.asarray(edges * max(fitted, _NARROWEST_MM / size.min()) / 1000)
    if name not in _METRES:
        raise SettingsError(f"frame_unit: {unit!r:.20} is none of unit, {', '.join(_METRES)}")
    return np.asarray(edges * _METRES[name])


def _settings(frame: dict[str, Any], sheet: SheetSize) -> dict[str, Any]:
    points = _points(frame)
    ends = _edges(frame, len(points))
    labels = _labels(frame, len(ends))
    windings, unit = _windings(frame, points), frame["frame_unit"]
    # Mountain and valley are as seen from the faces' front, so a view from behind is turned round.
    edges = _laid_out(points[ends] * [-1 if windings == {False} else 1, 1], labels, unit, sheet)
    size = edges.max(axis=(0, 1))
    width, height = (1000 * size).round(4).tolist()
    if not _NARROWEST_MM <= min(width, height) <= max(width, height) <= 2000:
        raise SettingsError(
            f"its sheet is {width:g} × {height:g} mm, and must be 20 to 2000 mm each way. "
            + ("It is too long for its width." if unit == "unit" else "Is frame_unit right?")
        )
    inside = np.concatenate([edges, size - edges], axis=2).max(axis=1).min(axis=1) / size.max()
    # Some programs label every export a folded form, so it is one only if it lies on itself.
    doubled = len(windings) > 1 or (inside[np.isin(labels, ["M", "V"])] <= SLACK).any()
    if has_class(frame, "foldedForm") and doubled:
        raise SettingsError("is a folded form, not a crease pattern. Export the flat pattern.")
    _check_senses(edges, labels)
    corners = np.array(list(np.ndindex(2, 2))) * size
    missed = np.linalg.norm(edges.reshape(-1, 1, 2) - corners, axis=2).min(axis=0) / size.max()
    if missed.max() > _OUTLINE or (inside[np.array(labels) == "B"] > _OUTLINE).any():
        raise SettingsError("its outline is not a rectangle, the only shape of sheet there is")
    long = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1) > SLACK * size.max()
    creases = np.flatnonzero(np.isin(labels, list(_SENSES)) & (inside > SLACK) & long)
    if not 0 < len(creases) <= MAX_CREASE_EDGES:
        raise SettingsError(f"has {len(creases):,} crease edges; 1 to {MAX_CREASE_EDGES:,} work")
    senses = np.array([_SENSES[labels[edge]] for edge in creases])

    # The pattern may be drawn from the side that lies on the table.
    orders = []
    sides = [(edges[creases], 1), (edges[creases] * [-1, 1] + [size[0], 0], -1)]
    for drawn, sign in sides if senses.any() else sides[:1]:
        orders.append(find_order((size[0], size[1]), drawn, sign * senses, MAX_FOLDS))
        if not len(orders[-1].unmade):
            folds = [_entry(line) for line in orders[-1].lines]
            return {"sheet": {"width_mm": width, "height_mm": height}, "folds": folds}
    best = min(orders, key=lambda order: len(order.unmade))
    edge, kind = creases[best.unmade[0]], _KINDS[senses[best.unmade[0]]]
    start, end = (f"({x:g}, {y:g})" for x, y in points[ends[edge]])
    tried = "No order" if all(order.exhausted for order in orders) else "No order that was tried"
    raise SettingsError(
        f"edge {edge}, the {kind} crease from {start} to {end}, cannot be made. {tried} of up to "
        f"{MAX_FOLDS} valley folds through all layers leaves it; the best makes "
        f"{len(creases) - len(best.unmade)} of {len(creases)} crease edges."
    )


def _entry(line: FoldLine) -> dict[str, Any]:
    points = 1000 * line.point(np.array([0, 0.1, 0]), np.array([0, 0, 0.01]))
    start, end, moving = (points.round(5) + 0.0).tolist()
    return {"line_mm": [start, end], "move_mm": moving}
