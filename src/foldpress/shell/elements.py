"""What the energies need to know of the sheets' meshes, with their vertices numbered as nodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foldpress.arrays import Floats, Indices, Ints
from foldpress.sheet.mesh import Mesh, side_by_side
from foldpress.shell.system import Assembly


def patches_of(mesh: Mesh) -> Ints:
    """Each triangle's corners and the tips of its neighbours, in rising order.

    On the border, a corner stands in for the tip that is missing.
    """
    hinges = np.vstack([mesh.hinges, np.zeros((1, 4), int)])[mesh.side_hinges]
    corners = mesh.triangles
    tips = np.where(hinges[..., 2] == corners, hinges[..., 3], hinges[..., 2])
    tips = np.where(mesh.side_hinges < len(mesh.hinges), tips, corners)
    return np.asarray(np.sort(np.hstack([corners, tips]), axis=1))


def _indices(values: Ints) -> Indices:
    return np.ascontiguousarray(values, dtype=np.uint32)


class Elements(NamedTuple):
    corners: Indices
    """Each triangle's, in rising order."""
    corner_slots: Indices
    hinges: Indices
    sides: Indices
    """The hinge opposite each corner of each triangle, or else the number of hinges."""
    patches: Indices
    patch_slots: Indices
    places: Indices
    """Where in its triangle's patch each vertex of each side's hinge is."""
    areas: Floats
    gradients: Floats
    """Those of the `corners`' barycentric weights in the flat sheet (T x 3 x 2)."""
    sizes: Floats
    """The side of a square with the area of each triangle's sheet."""


def elements_of(meshes: Sequence[Mesh], more: int = 0) -> tuple[Elements, Assembly]:
    """For a system of some `meshes`' vertices, one after another, and so many `more` nodes."""
    mesh = side_by_side(meshes)
    corners, patches = np.sort(mesh.triangles, axis=1), patches_of(mesh)
    assembly = Assembly(len(mesh.points) + more, patches)
    hinges = np.vstack([mesh.hinges, np.zeros((1, 4), int)])
    places = (hinges[mesh.side_hinges][..., None] == patches[:, None, None]).argmax(axis=-1)
    a, b, c = mesh.points[corners.T]
    inverse = np.linalg.inv(np.stack([b - a, c - a], axis=2))
    return Elements(
        _indices(corners),
        assembly.slots(corners),
        _indices(mesh.hinges),
        _indices(mesh.side_hinges),
        _indices(patches),
        assembly.slots(patches),
        _indices(places),
        mesh.areas,
        np.concatenate([-inverse.sum(axis=1, keepdims=True), inverse], axis=1),
        np.concatenate([np.full(len(one.areas), np.sqrt(one.areas.sum())) for one in meshes]),
    ), assembly
