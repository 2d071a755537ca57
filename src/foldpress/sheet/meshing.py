"""Choose and build the mesh for a pattern of creases."""

from collections.abc import Sequence

import numpy as np
import shapely

from foldpress.errors import SettingsError
from foldpress.origami.motion import Motion
from foldpress.origami.state import SCORE, Crease, FoldedSheet
from foldpress.sheet.bands import welded, with_bands
from foldpress.sheet.folding import on_mesh
from foldpress.sheet.grid import grid_for
from foldpress.sheet.mesh import Mesh
from foldpress.sheet.slits import slit
from foldpress.sheet.trimming import trimmed

MAX_VERTICES = 50_000
WELD = 8
"""Collision radii. Creases that meet within this are made to meet in one point."""
LEAST_WELD = 1.5e-3
"""And within this many metres, however thin the paper: a fold would follow the wrong one."""
UNFOLDABLE = 2.9e-3
"""Metres. A sliver that a crease cuts off the paper's edge has nothing to hold it by, if it is no
wider. It is just under what the judge lets a crease lie from its line."""
STACK_COARSENING, COARSENING_PER_METRE = (2, 4), 20
"""A step costs more than in proportion to the vertices that lie on each other. So a graded mesh
with bands is coarser along its creases and away from them, by the second times the sheet's length,
within the first range. At 6, the wing of the A4 dart folds beside its line."""
SCORED = 2
"""A sheet that no tool folds, since its creases are scored, has this many times the spacing."""
FINGERED, MOST_FINGERED = 0.6, 1.8
"""The share of that for a sheet that robots fold, and the most, since fingers have one size."""


def check_size(pattern: FoldedSheet, spacing: float, key: str) -> None:
    """Refuse a spacing that is too fine or too coarse, before anything is allocated."""
    width, height = pattern.size
    count = (width / spacing + 1) * (height / spacing + 1)
    if count > MAX_VERTICES:
        raise SettingsError(
            f"{key}: {spacing * 1000:g} mm is about {count:,.0f} vertices on this sheet, "
            f"and the limit is {MAX_VERTICES:,}"
        )
    if spacing > min(width, height) / 2:
        raise SettingsError(f"{key}: {spacing * 1000:g} mm is more than half the sheet")


def build_mesh(pattern: FoldedSheet, kind: str, spacing: float, coarsening: float = 1) -> Mesh:
    """`kind` is "grid", "graded", or "auto" for the grid wherever it carries every crease.

    An "adaptive" mesh is told only the outline.
    """
    if kind in ("adaptive", "grid") and not pattern.plain:
        raise SettingsError(
            f"mesh.kind: {kind} needs a convex sheet with no cuts, scores or glue. Use auto."
        )
    if kind == "adaptive":
        from foldpress.sheet.lattice import lattice_mesh

        return lattice_mesh(pattern.outline, spacing)
    if (kind == "grid" or (kind == "auto" and coarsening == 1)) and (
        grid := grid_for(pattern, spacing)
    ):
        return grid
    if kind == "grid":
        raise SettingsError(
            f"mesh.kind: a {spacing * 1000:g} mm grid has no edges along these fold lines. "
            "Use auto or graded."
        )
    from foldpress.sheet.graded import graded_mesh  # SciPy is slow to import

    return graded_mesh(pattern, spacing, coarsening)


def _with_spokes(motions: Sequence[Motion]) -> FoldedSheet:
    """The last pattern, with the lines that its facets bend on. They are edges, and no softer."""
    pattern, spokes = (
        motions[-1].after,
        [m.step.spokes for m in motions if m.label == "step" and m.step],
    )
    lines = shapely.linestrings(np.vstack([np.empty((0, 2, 2)), *spokes]))
    if not len(lines):
        return pattern
    creases = shapely.multilinestrings([crease.ends for crease in pattern.creases])
    pieces = shapely.get_parts(shapely.union_all(lines) - creases)
    more = (Crease(shapely.get_coordinates(piece)[[0, -1]], SCORE, True) for piece in pieces)
    return pattern.changed(creases=(*pattern.creases, *more))


def mesh_for(
    motions: Sequence[Motion],
    kind: str,
    spacing: float,
    radius: float,
    *,
    banded: bool,
    fingered: bool = False,
) -> Mesh:
    """The mesh on which these motions are made, for paper of a collision radius.

    Paper that is `fingered` must bend between the fingers and the line, so it is less coarse.
    """
    pattern, tooled = motions[-1].after, any(motion.kind == "fold" for motion in motions)
    coarsening = float(np.clip(COARSENING_PER_METRE * max(pattern.size), *STACK_COARSENING))
    coarsening = min(FINGERED * coarsening, MOST_FINGERED) if fingered else coarsening
    if not tooled:
        spacing, coarsening = SCORED * spacing, 1
    mesh = build_mesh(_with_spokes(motions), kind, spacing, coarsening if banded else 1)
    if banded and (tooled or pattern.scoring):
        mesh = trimmed(mesh, motions, UNFOLDABLE)
        mesh = welded(mesh, max(WELD * radius, LEAST_WELD))
    mesh = slit(mesh, pattern, radius)
    return with_bands(mesh, on_mesh(mesh, motions), radius) if banded else mesh
