"""Choose and build the mesh for a pattern of creases."""

from foldpress.errors import SettingsError
from foldpress.origami.state import FoldedSheet
from foldpress.sheet.grid import grid_for
from foldpress.sheet.mesh import Mesh

MAX_VERTICES = 50_000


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


def build_mesh(pattern: FoldedSheet, kind: str, spacing: float) -> Mesh:
    """`kind` is "grid", "graded", or "auto" for the grid wherever it carries every crease."""
    if kind != "graded" and (grid := grid_for(pattern, spacing)):
        return grid
    if kind == "grid":
        raise SettingsError(
            f"mesh.kind: a {spacing * 1000:g} mm grid has no edges along these fold lines. "
            "Use auto or graded."
        )
    from foldpress.sheet.graded import graded_mesh  # SciPy is slow to import

    return graded_mesh(pattern, spacing)
