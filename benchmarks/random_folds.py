"""Seeded random single folds: any sheet of 80 to 300 mm, any line, the three real papers."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from running import print_table

from foldpress import FoldpressError
from foldpress.sheet.pattern import FoldLine, Pattern
from foldpress.pipeline.direct import run_variant

PAPERS = ("copy", "kami", "card")
NARROWEST_MM = 25
_COLUMNS = ("angle_deg", "bulge_mm", "misplacement_mm", "min_gap_mm")


def random_fold(seed: int) -> dict[str, Any]:
    random = np.random.default_rng(seed)
    width, height = random.uniform(80, 300, 2).round().tolist()
    while True:
        start, turn = random.uniform(0, [width, height]), random.uniform(0, 2 * np.pi)
        line = FoldLine.through(start, start + np.array([np.cos(turn), np.sin(turn)]))
        if min(Pattern.of(width, height).depths(line)) >= NARROWEST_MM:
            break
    points = line.point(np.array([0, 100, 0]), np.array([0, 0, 10])).round(2).tolist()
    return {
        "sheet": {"width_mm": width, "height_mm": height},
        "paper": {"preset": PAPERS[seed % len(PAPERS)]},
        "folds": [{"line_mm": points[:2], "move_mm": points[2]}],
    }


def trial(seed: int) -> list[str]:
    values = random_fold(seed)
    case = [str(seed), values["paper"]["preset"], "{:g} × {:g}".format(*values["sheet"].values())]
    with TemporaryDirectory() as folder:
        try:
            summary = run_variant(Path(folder), "run", values).summary
        except FoldpressError as error:
            return [*case, *["–"] * len(_COLUMNS), str(error)]
    figures = [f"{summary['folds'][0][key]:.3f}" for key in _COLUMNS]
    return [*case, *figures, " ".join(summary["failures"]) or "passed"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=20)
    arguments = parser.parse_args()
    rows = [trial(arguments.first_seed + number) for number in range(arguments.count)]
    title = f"{sum(row[-1] == 'passed' for row in rows)} of {len(rows)} pass the default verdict"
    print_table(title, ["Seed", "Paper", "Sheet, mm", *_COLUMNS, ""], rows)


if __name__ == "__main__":
    main()
