"""Seeded random folds on the adaptive mesh: lines under both laws, crossing pairs, and the cost."""

import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import shapely
from random_models import PAPERS, anywhere, random_moves
from running import print_table

from foldpress import FoldpressError
from foldpress.config.sections import Settings
from foldpress.origami.motion import Motion
from foldpress.origami.moves import Fold
from foldpress.pipeline.direct import run_variant
from foldpress.pipeline.geometry import motions
from foldpress.sheet.meshing import mesh_for

ADAPTIVE = {"mesh": {"kind": "adaptive"}}


def random_folds(seed: int, count: int) -> dict[str, Any]:
    """One valley fold, or two that cross."""
    random = np.random.default_rng(seed)
    width, height = random.uniform(*((80, 300), (120, 200))[count - 1], 2).round().tolist()
    return {
        "sheet": {"width_mm": width, "height_mm": height},
        "paper": {"preset": PAPERS[seed % len(PAPERS)]},
        "folds": random_moves(random, width, height, count, anywhere, {"valley": 1}, _crosses),
    }


def _crosses(fold: Motion) -> bool:
    first, *later = (shapely.LineString(crease.ends) for crease in fold.after.creases)
    return not later or sum(first.distance(crease) < 1e-6 for crease in later) == 2


def summary_of(values: dict[str, Any]) -> dict[str, Any] | None:
    with TemporaryDirectory() as folder:
        try:
            return run_variant(Path(folder), "run", values).summary
        except FoldpressError:
            return None


def line(seed: int, law: str) -> list[str]:
    values = random_folds(seed, 1)
    summary = summary_of(values | ADAPTIVE | {"memory": {"law": law}})
    if summary is None or len(summary["creases"]) != 1:
        return [str(seed), "–", "–", "–", "not one crease"]
    (fold,), ends = values["folds"], np.array(summary["creases"][0]["ends_mm"]) / 1000
    offsets = Fold.from_mm(fold["line_mm"], fold["move_mm"]).line.offset(ends)
    turn = np.degrees(np.arcsin(np.ptp(offsets) / np.linalg.norm(ends[1] - ends[0])))
    figures = 1000 * np.abs(offsets).max(), turn, summary["folds"][0]["misplacement_mm"]
    good = summary["passed"] and np.less_equal(figures, (1, 1, 1.5)).all()
    return [str(seed), *(f"{figure:.2f}" for figure in figures), "passed" if good else "failed"]


def pair(seed: int, law: str) -> list[str]:
    if (summary := summary_of(random_folds(seed, 2) | ADAPTIVE | {"memory": {"law": law}})) is None:
        return [str(seed), "–", "–", "–", "stopped"]
    last = summary["folds"][-1]
    figures = last["misplacement_mm"], last["angle_deg"], 100 * summary["max_strain"]
    verdict = " ".join(summary["failures"]) or "passed"
    return [str(seed), *(f"{figure:.2f}" for figure in figures), verdict]


def cost(seed: int) -> list[str]:
    """Beside the graded mesh whose spacing gives the nearest number of vertices."""
    values = random_folds(seed, 1)
    ours, settings = summary_of(values | ADAPTIVE), Settings(**values)
    assert ours is not None
    made = motions(settings.sheet, settings.folds)
    counts = {
        s: len(mesh_for(made, "graded", s / 1000, 0, banded=False).points)
        for s in np.arange(4, 12, 0.25)
    }
    spacing = min(counts, key=lambda s: abs(counts[s] - ours["vertices"]))
    theirs = summary_of(values | {"mesh": {"kind": "graded", "spacing_mm": float(spacing)}})
    assert theirs is not None
    ratio = sum(ours["wall_s"].values()) / sum(theirs["wall_s"].values())
    return [str(seed), str(ours["vertices"]), str(theirs["vertices"]), f"{ratio:.2f}"]


def main() -> None:
    def show(title: str, heads: list[str], rows: list[list[str]]) -> None:
        passed = sum(row[-1] == "passed" for row in rows)
        print_table(f"{title}: {passed} of {len(rows)}", ["Seed", *heads, ""], rows)

    with ProcessPoolExecutor() as pool:
        for law in ("reference", "elastoplastic"):
            show(
                law,
                ["Off the line, mm", "Turned, °", "Misplacement, mm"],
                list(pool.map(line, range(20), [law] * 20)),
            )
            show(
                f"Crossing pairs, {law}",
                ["Misplacement, mm", "Angle, °", "Strain, %"],
                list(pool.map(pair, range(20), [law] * 20)),
            )
        print_table(
            "Stepping time",
            ["Seed", "Vertices", "Declared", "Ratio"],
            list(pool.map(cost, range(6))),
        )


if __name__ == "__main__":
    main()
