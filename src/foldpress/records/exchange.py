"""The sheet in formats that other programs read: Wavefront OBJ and FOLD 1.2."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from foldpress.arrays import Floats, Ints
from foldpress.origami.line import TOLERANCE
from foldpress.origami.motion import Motion
from foldpress.origami.state import FoldedSheet, overlaps
from foldpress.origami.target import Target
from foldpress.records.files import write_text
from foldpress.sheet.folding import MeshMotion, Pile
from foldpress.sheet.mesh import Mesh
from foldpress.sheet.sheet import Sheet


def write_obj(path: Path, positions: Floats, triangles: Ints) -> None:
    lines = ["# foldpress, metres"]
    lines += [f"v {x!r} {y!r} {z!r}" for x, y, z in positions.tolist()]
    lines += [f"f {a} {b} {c}" for a, b, c in (triangles + 1).tolist()]
    write_text(path, "\n".join(lines) + "\n")


def write_fold(
    path: Path, motions: Sequence[MeshMotion], positions: Floats, angles: Floats
) -> None:
    """The creases of some motions, with the shape and the segments' angles that were reached."""
    mesh, target = motions[0].before.mesh, Target.after(motions[-1].motion)
    sides = Pile(mesh.sharp, target.state).facets[mesh.sharp.hinge_triangles]
    wanted, creases = np.full(len(sides), np.nan), sides[:, 0] != sides[:, 1]
    places = mesh.sharp.points[mesh.sharp.hinges[creases, :2]].mean(axis=1)
    wanted[creases] = np.degrees([s.sense * s.angle for s in target.at(places)]).round(9) + 0
    orders = _face_orders(Pile(mesh.sharp, motions[-1].after.state))
    _write(
        path, mesh, wanted, positions, angles, {} if target.state.bends else {"faceOrders": orders}
    )


def write_made(path: Path, sheet: Sheet) -> None:
    """The creases that a sheet remembers, each with the angle that it remembers."""
    mesh, wanted = sheet.mesh, np.full(len(sheet.mesh.sharp.hinges), np.nan)
    for crease in sheet.made_creases:
        size = min(180, round(crease.remembered_deg, 4))
        wanted[crease.segments] = size if crease.sense == "valley" else -size
    shape = (sheet.positions, sheet.angles) if sheet.state else (mesh.flat, np.zeros(len(wanted)))
    _write(path, mesh, wanted, *shape, {})


def _write(
    path: Path, mesh: Mesh, wanted: Floats, positions: Floats, angles: Floats, more: dict[str, Any]
) -> None:
    """The crease pattern as the key frame, and the folded form. `wanted` is NaN off the creases.

    Each band is written as the one crease that it is, midway between its two sides.
    """
    twins = np.bincount(mesh.sharp_vertices)[:, None]
    sums = [np.bincount(mesh.sharp_vertices, axis) for axis in positions.T]
    mesh, positions = mesh.sharp, np.transpose(sums) / twins
    wanted = np.pad(wanted, (0, len(mesh.border)))
    labels = np.select([wanted > 0, wanted < 0, wanted == 0], ["V", "M", "F"], "J")
    labels[len(mesh.hinges) :] = "B"
    reached = np.zeros(len(mesh.edges))
    reached[: len(angles)] = np.degrees(angles).clip(-180, 180)
    reached[np.isin(labels, ["F", "J"])] = 0  # as FOLD asks. The vertices have the true shape.
    shared = {
        "frame_unit": "mm",
        "faces_vertices": mesh.triangles.tolist(),
        "edges_vertices": mesh.edges.tolist(),
        "edges_assignment": labels.tolist(),
    }
    folded = {
        "frame_title": "Folded form",
        "frame_classes": ["foldedForm"],
        "frame_attributes": ["3D", "joins"],
        "vertices_coords": (1000 * positions).round(6).tolist(),
        "edges_foldAngle": reached.round(4).tolist(),
        **more,
    }
    content = {
        "file_spec": 1.2,
        "file_creator": "foldpress",
        "file_classes": ["singleModel"],
        "frame_title": "Crease pattern",
        "frame_classes": ["creasePattern"],
        "frame_attributes": ["2D", "joins"],
        "vertices_coords": (1000 * mesh.points).round(6).tolist(),
        "edges_foldAngle": np.nan_to_num(wanted).tolist(),
        **shared,
        "file_frames": [folded | shared],
    }
    write_text(path, json.dumps(content) + "\n")


def _face_orders(pile: Pile) -> list[list[int]]:
    """[f, g, s] for each two faces that overlap. s is 1 if f is on the side that g faces."""
    faces = shapely.buffer(shapely.polygons(pile.table[pile.mesh.triangles]), -TOLERANCE)
    f, g = shapely.STRtree(faces).query(faces, "intersects")
    over = pile.facets[f] > pile.facets[g]
    up = np.array([facet.face_up for facet in pile.state.facets])[pile.facets[g[over]]]
    return sorted(np.column_stack([f[over], g[over], np.where(up, 1, -1)]).tolist())


def write_moves(path: Path, motions: Sequence[Motion]) -> None:
    """The ideal sheet, flat and after each move, as FOLD frames with its facets as faces."""
    ends = {one.move: one for one in motions if not one.opened}
    frames = [_frame("Flat sheet", motions[0].before)]
    frames += [_frame(f"After move {move + 1}", one.after) for move, one in ends.items()]
    header = {"file_spec": 1.2, "file_creator": "foldpress", "file_classes": ["diagrams"]}
    write_text(path, json.dumps(header | frames[0] | {"file_frames": frames[1:]}) + "\n")


def _frame(title: str, state: FoldedSheet) -> dict[str, Any]:
    flat = np.vstack([facet.flat for facet in state.facets])
    near = shapely.STRtree(points := shapely.points(flat)).query(points, "dwithin", 2 * TOLERANCE)
    first = np.full(len(flat), len(flat))
    np.minimum.at(first, *near)
    kept, numbers = np.unique(first, return_inverse=True)
    counts = np.cumsum([len(facet.flat) for facet in state.facets])[:-1]
    faces = [face.tolist() for face in np.split(numbers, counts)]
    sides: dict[tuple[int, ...], list[int]] = {}
    for index, face in enumerate(faces):
        for ends in zip(face, face[1:] + face[:1], strict=True):
            sides.setdefault(tuple(sorted(ends)), []).append(index)
    up = [facet.face_up for facet in state.facets]
    # The lower of two folded facets shows its front to the other if their crease is a valley.
    labels = [
        "B" if len(f) == 1 else "F" if up[f[0]] == up[f[1]] else "MV"[up[f[0]]]
        for f in sides.values()
    ]
    return {
        "frame_title": title,
        "frame_classes": ["foldedForm"],
        "frame_attributes": ["2D"],
        "frame_unit": "mm",
        "vertices_coords": (1000 * state.corners[kept]).round(6).tolist(),
        "faces_vertices": faces,
        "edges_vertices": list(sides),
        "edges_assignment": labels,
        "edges_foldAngle": [{"V": 180, "M": -180}.get(label, 0) for label in labels],
        "faceOrders": [[f, g, 1 if up[g] else -1] for g, f in overlaps(state.facets).T.tolist()],
    }
