"""Make seeded reverse folds and squashes with default settings, and count those that pass."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from running import print_table

from foldpress import FoldpressError
from foldpress.pipeline.direct import run_variant


def reverse(random: np.random.Generator) -> dict[str, Any]:
    """A kite is folded along its axis, and its tip is reversed, inside or outside."""
    length, half, widest = random.uniform([120, 25, 0.15], [200, 50, 0.35]).round(2).tolist()
    outline = [[0, half], [widest * length, 0], [length, half], [widest * length, 2 * half]]
    at, inside = random.uniform(0.55, 0.72) * length, bool(random.integers(2))
    slant = np.radians(random.uniform(45, 78))
    line = [[at, half], [at + (2 * inside - 1) * 50 * np.cos(slant), half - 50 * np.sin(slant)]]
    kind = "inside_reverse" if inside else "outside_reverse"
    return {
        "sheet": {"outline_mm": outline},
        "folds": [
            {"line_mm": [[0, half], [length, half]], "move_mm": outline[3]},
            {"kind": kind, "line_mm": line, "move_mm": [0.9 * length, half - 1]},
        ],
    }


def squash(random: np.random.Generator) -> dict[str, Any]:
    """A rectangle is folded in half, and one end is squashed about a line at any slant."""
    width, height = random.uniform([120, 90], [220, 160]).round().tolist()
    at, slant = random.uniform(0.5, 0.65) * width, np.radians(random.uniform(50, 90))
    line = [[at, height / 2], [at + 50 * np.cos(slant), height / 2 - 50 * np.sin(slant)]]
    return {
        "sheet": {"width_mm": width, "height_mm": height},
        "folds": [
            {"bring_mm": [0, height], "to_mm": [0, 0]},
            {"kind": "squash", "line_mm": line, "move_mm": [width - 3, height / 2 - 3]},
        ],
    }


def trial(case: tuple[str, int], scored: bool) -> list[str]:
    kind, seed = case
    values = {"reverse": reverse, "squash": squash}[kind](np.random.default_rng(seed))
    values["sheet"]["scored"], values["paper"] = scored, {"preset": ("kami", "copy")[seed % 2]}
    with TemporaryDirectory() as folder:
        try:
            failures = run_variant(Path(folder), "run", values).summary["failures"]
        except FoldpressError as error:
            failures = [str(error)]
    return [values["folds"][-1]["kind"], str(seed), " ".join(failures) or "passed"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=33000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--unscored", action="store_true")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for kind in ("reverse", "squash"):
            cases = [(kind, seed) for seed in seeds]
            rows = list(pool.map(partial(trial, scored=not arguments.unscored), cases))
            passed = sum("passed" in row for row in rows)
            print_table(f"{passed} of {len(rows)} pass", ["Move", "Seed", ""], rows)


if __name__ == "__main__":
    main()
