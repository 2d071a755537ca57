"""Read the crease pattern of a FOLD file."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.errors import SettingsError
from foldpress.records.fold_frames import crease_pattern, has_class
from foldpress.records.pattern import SENSES, Pattern

_PLANAR = 1e-6
"""The share of its size by which a flat pattern may leave its plane, through rounding."""


def read_fold(text: str) -> Pattern:
    """Oriedita, which signs its files, has y pointing down, whatever faces it writes."""
    pattern = _pattern(crease_pattern(content := json.loads(text, object_pairs_hook=_once)))
    marks = [str(content.get("file_creator")), *content]
    oriedita = any(mark.lower().startswith("oriedita") for mark in marks)
    return replace(pattern, axes=(1, -1)) if oriedita else pattern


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


def _edges(frame: dict[str, Any], vertices: int) -> Ints:
    if "edges_vertices" not in frame and isinstance(faces := frame.get("faces_vertices"), list):
        rings = [face for face in faces if isinstance(face, list)]
        frame = {"edges_vertices": [[f[i - 1], f[i]] for f in rings for i in range(len(f))]}
    edges = _numbers(frame, "edges_vertices", (2,), "two vertex numbers for each edge")
    if len(bad := np.flatnonzero(((edges < 0) | (edges >= vertices) | (edges % 1 > 0)).any(1))):
        raise SettingsError(f"edges_vertices[{bad[0]}]: the vertices are 0 to {vertices - 1}")
    return edges.astype(np.int64)


def _labels(frame: dict[str, Any], count: int) -> tuple[list[str], Floats]:
    """Each edge's assignment, taken from its angle where it has none, and its degrees."""
    given = [frame.get(key, [None] * count) for key in ("edges_assignment", "edges_foldAngle")]
    for key, values in zip(("edges_assignment", "edges_foldAngle"), given, strict=True):
        if not isinstance(values, list) or len(values) != count:
            raise SettingsError(f"{key}: needs one entry for each of the {count} edges")
    labels, angles = [], []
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
        if label not in (*SENSES, "B", "C", "F", "J"):
            raise SettingsError(f"edges_assignment[{index}]: {word!r:.20} is unknown")
        if angle * SENSES.get(label, 0) < 0:
            raise SettingsError(f"edge {index} is marked {label}, but its angle is {angle:g}°")
        if label == "U" and (angle or (word is None and degrees is not None)):
            label = "FVM"[int(np.sign(angle))]
        labels.append(label)
        angles.append(180 if degrees in (None, "") or label == "U" else abs(angle))
    return labels, np.array(angles)


def _pattern(frame: dict[str, Any]) -> Pattern:
    points = _points(frame)
    edges, windings = points[_edges(frame, len(points))], _windings(frame, points)
    return Pattern(
        edges,
        *_labels(frame, len(edges)),
        frame["frame_unit"],
        axes=(-1 if windings == {False} else 1, 1),
        maybe_folded=has_class(frame, "foldedForm"),
        doubled=len(windings) > 1,
    )
