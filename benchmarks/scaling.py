"""How a step's time and memory grow with the vertices of a sheet and the contacts of a stack."""

from pathlib import Path
from typing import Any

import numpy as np
from running import Bench, example, print_table, settings

from foldpress.collision import kernels
from foldpress.collision.proximity import box_tree
from foldpress.records.checkpoint import Checkpoint
from foldpress.records.tables import Log

_TITLES = ("A whole step, ms", "The solver's part, ms", "Our control and checks, ms")
SIDES_MM = (320, 1000, 1980)


def square(side: float) -> dict[str, Any]:
    """The same corner of any sheet, so that the fold and the load stay the same."""
    return settings("grid", spacing_mm=20) | {
        "engine": {"solver": "shell"},
        "sheet": {"width_mm": side, "height_mm": side},
        "folds": [{"line_mm": [[0, side - 160], [160, side]], "move_mm": [0, side]}],
    }


def report(bench: Bench) -> None:
    runs = [bench.run(square(side)) for side in SIDES_MM]
    sheets = [
        [run.summary["vertices"], *_costs(run.summary["stage_folders"]), run.peak_mb]
        for run in runs
    ]
    for side, sheet in zip(SIDES_MM[1:], sheets[1:], strict=True):
        names = ["Vertices", *_TITLES, "The process, MB"]
        _show(f"Squares of {SIDES_MM[0]} mm and {side} mm", names, [sheets[0], sheet])
    runs.append(bench.run(example("sixteenth")))
    folders = runs[-1].summary["stage_folders"]
    stacks = [[_contacts(one[-1]), *_costs(one)] for one in (folders[2:4], folders[-2:])]
    _show("Pressing and releasing 2 and 16 layers", ["Contacts", *_TITLES], stacks)
    print("Verdicts:", [run.summary["failures"] or "passed" for run in runs])


def _show(title: str, names: list[str], both: list[list[float]]) -> None:
    growth = np.log(np.divide(both[1], both[0]))
    rows = [
        [name, f"{one:.4g}", f"{other:.4g}", f"{exponent:.2f}"]
        for name, one, other, exponent in zip(names, *both, growth / growth[0], strict=True)
    ]
    print_table(title, ["", "Small", "Large", "Exponent"], rows)


def _costs(folders: list[str]) -> list[float]:
    """Over some stages."""
    logs = [Log.read(p, "steps") for f in folders if (p := Path(f, "steps.parquet")).exists()]
    wall, engine = (sum(log.header[key] for log in logs) for key in ("wall_s", "engine_s"))
    steps = sum(map(len, logs))
    return [1000 * seconds / steps for seconds in (wall, engine, wall - engine)]


def _contacts(folder: str) -> int:
    """The pairs of triangles whose boxes meet in the folded sheet, beyond those in the flat one."""
    sheet = Checkpoint.read(Path(folder, "state.npz")).sheet
    triangles, reach = sheet.mesh.triangles, 2 * sheet.material.collision_radius
    tree = box_tree(sheet.lying[triangles].mean(axis=1))
    folded, flat = (
        len(kernels.near_pairs(tree, kernels.refit(tree, triangles, shape, shape), reach))
        for shape in (sheet.positions, sheet.lying)
    )
    return folded - flat
