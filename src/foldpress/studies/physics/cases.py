"""Run one case of the physical validation, and store what it measured."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from foldpress.config.presets import PRESETS
from foldpress.pipeline.direct import run_variant
from foldpress.records.tables import Log, to_columns
from foldpress.sheet import elastica
from foldpress.studies.physics import crease_cases, motions, strips
from foldpress.studies.physics.plan import GAMMAS, LOAD_SHARES, MOTION_STEPS

_TURNS = {"cantilever": 0, "across": 45, "along": -45}


def run_case(case: dict[str, Any], path: Path) -> None:
    if "crease" in case:
        rows = crease_cases.CASES[case["crease"]]()
    elif "motion" in case:
        rows = _timings(case["motion"])
    else:
        rows = _loads(case["paper"]) if "paper" in case else beside_exact(**case)
    Log(case, to_columns(rows)).write(path, "measurements")


def beside_exact(experiment: str, cells: int) -> list[dict[str, Any]]:
    """Rows of a quantity's name, its gamma if it has one, and its measured and exact values."""
    if experiment == "strip":
        found = [("height", 0, strips.folded_strip_height(cells), elastica.folded_strip_height())]
    elif experiment == "loop":
        found = [("force", 0, strips.squeezed_loop_force(cells), elastica.squeezed_loop_force())]
    else:
        tips = strips.cantilever(GAMMAS, cells, _TURNS[experiment])
        found = [
            (name, gamma, tip[axis], elastica.cantilever(gamma)[axis])
            for gamma, tip in zip(GAMMAS, tips, strict=True)
            for axis, name in enumerate(("drop", "reach"))
        ]
    keys = ("quantity", "gamma", "measured", "exact")
    return [dict(zip(keys, row, strict=True)) for row in found]


def _timings(name: str) -> list[dict[str, Any]]:
    """For each real paper, the converged time, its closed form, and the worst of the long steps."""
    rows, timed = [], motions.MOTIONS[name]
    for preset in ("copy", "kami", "card"):
        converged, exact = timed(preset, motions.FINEST)
        error = max(abs(timed(preset, step)[0] / converged - 1) for step in MOTION_STEPS)
        rows.append({"preset": preset, "converged_s": converged, "exact_s": exact, "error": error})
    return rows


def _loads(paper: str) -> list[dict[str, Any]]:
    """The default fold on the graded mesh, pressed at each load from one checkpoint."""
    rows = []
    with TemporaryDirectory() as folder:
        for load in (share * PRESETS[paper].load_n for share in LOAD_SHARES):
            values = {"paper": {"preset": paper}, "mesh": {"kind": "graded"}}
            pressed = {"memory": {"law": "reference"}, "tool": {"load_n": load}}
            summary = run_variant(Path(folder), "run", values | pressed).summary
            angle = summary["folds"][0]["angle_deg"]
            rows.append({"load_n": load, "angle_deg": angle, "passed": summary["passed"]})
    return rows
