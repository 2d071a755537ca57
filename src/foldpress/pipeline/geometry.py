"""From settings to the folded sheet, with the checks that span sections."""

from functools import lru_cache

import shapely

from foldpress.config.sections import FoldEntry, Meshing, Settings, SheetSize
from foldpress.errors import SettingsError
from foldpress.origami.checks import checked_fold
from foldpress.origami.state import FoldedSheet
from foldpress.sheet.meshing import build_mesh, check_size

SHORTEST_CREASE = 2.5
"""Tool radii. The grips let go over the crease's length less two, which must leave some travel."""


@lru_cache(maxsize=1024)
def folded_sheet(sheet: SheetSize, folds: tuple[FoldEntry, ...]) -> FoldedSheet:
    """The ideal sheet after these folds. One that cannot be made is refused."""
    if not folds:
        return FoldedSheet.flat(sheet.width_mm / 1000, sheet.height_mm / 1000)
    last, key = folds[-1], f"folds[{len(folds) - 1}]"
    return checked_fold(folded_sheet(sheet, folds[:-1]), last.line_mm, last.move_mm, key)


@lru_cache(maxsize=1024)
def _crease_mm(sheet: SheetSize, folds: tuple[FoldEntry, ...]) -> float:
    """The length of the last fold's crease, without the gaps between its pieces."""
    before, line = folded_sheet(sheet, folds[:-1]), folded_sheet(sheet, folds).lines[-1]
    return 1000 * float(
        shapely.union_all(
            [shapely.LineString([(a, 0), (b, 0)]) for a, b in before.spans(line)]
        ).length
    )


def check_settings(settings: Settings) -> None:
    settings.paper.check_law(settings.memory, settings.crease_law)
    _check_mesh(settings.sheet, settings.mesh, settings.folds)
    for index in range(len(settings.folds)):
        length = _crease_mm(settings.sheet, settings.folds[: index + 1])
        if length <= SHORTEST_CREASE * settings.tool.radius_mm:
            raise SettingsError(
                f"folds[{index}].line_mm: the crease is {length:.1f} mm long, which is too short "
                f"for a tool of radius {settings.tool.radius_mm:g} mm. Lower tool.radius_mm."
            )


@lru_cache(maxsize=256)
def _check_mesh(sheet: SheetSize, mesh: Meshing, folds: tuple[FoldEntry, ...]) -> None:
    state = folded_sheet(sheet, folds)
    check_size(state, mesh.spacing_mm / 1000, "mesh.spacing_mm")
    if mesh.kind == "grid":
        build_mesh(state, mesh.kind, mesh.spacing_mm / 1000)
