"""Seeded random folds of the three real papers: single ones, sequences with --folds 3, or four
mixed moves with --folds 4."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import shapely
from running import print_table
from tqdm import tqdm

from foldpress import FoldpressError, SettingsError
from foldpress.origami.line import FoldLine
from foldpress.origami.sequence import motions_of
from foldpress.origami.state import FoldedSheet
from foldpress.pipeline.direct import run_variant

PAPERS = ("copy", "kami", "card")
NARROWEST_MM = 25
"""The paper that a line leaves on each side, and the least length of its crease."""
SIDES_MM = {1: (80, 300), 2: (120, 200), 3: (120, 300), 4: (120, 300)}
"""By the number of folds, the range of a sheet's sides."""
SEQUENCE_VERDICT = {"min_layered_angle_deg": 170, "max_misplacement_mm": 2}
MIXED = {"valley": 0.3, "mountain": 0.2, "layers": 0.25, "turn_over": 0.1, "unfold": 0.15}
"""The chance of each kind of move. A fold of some layers is a valley or a mountain."""
_HEADS = ("Least angle, °", "Bulge, mm", "Misplacement, mm", "Gap, thicknesses", "Strain, %")


def random_folds(seed: int, count: int) -> dict[str, Any]:
    """Each line has any direction, and passes through any point of the paper's bounding box."""
    random = np.random.default_rng(seed)
    width, height = random.uniform(*SIDES_MM[count], 2).round().tolist()
    state = flat = FoldedSheet.flat(width / 1000, height / 1000)
    moves: list[dict[str, Any]] = []
    while len(moves) < count:
        kind = random.choice(list(MIXED), p=list(MIXED.values())) if count == 4 else "valley"
        for _ in range(200):
            move = _random_move(random, state, str(kind))
            with suppress(SettingsError):
                motions = motions_of(flat, [*moves, move])
                if all(_roomy(one.before, one.after) for one in motions if one.kind == "fold") and (
                    count != 2 or not moves or _crosses(motions[-1].after)
                ):
                    state, moves = motions[-1].after, [*moves, move]
                    break
    return {
        "sheet": {"width_mm": width, "height_mm": height},
        "paper": {"preset": PAPERS[seed % len(PAPERS)]},
        "folds": moves,
        "verdict": {1: {}, 2: {}, 3: SEQUENCE_VERDICT, 4: {"max_misplacement_mm": 2.5}}[count],
    }


def _random_move(random: np.random.Generator, state: FoldedSheet, kind: str) -> dict[str, Any]:
    if kind in ("turn_over", "unfold"):
        return {"kind": kind}
    start = random.uniform(1000 * state.corners.min(axis=0), 1000 * state.corners.max(axis=0))
    turn = random.uniform(0, 2 * np.pi)
    line = FoldLine.through(start, start + np.array([np.cos(turn), np.sin(turn)]))
    points = line.point(np.array([0, 100, 0]), np.array([0, 0, 10])).round(2).tolist()
    move = {"line_mm": points[:2], "move_mm": points[2], "kind": kind}
    if kind == "layers":
        under = len(state.layers_at(np.divide(points[2], 1000)))
        layers = int(random.integers(1, max(2, under)))
        move |= {"kind": str(random.choice(["valley", "mountain"])), "layers": layers}
    return move


def _crosses(state: FoldedSheet) -> bool:
    first, *later = (shapely.LineString(crease.ends) for crease in state.creases)
    return sum(first.distance(crease) < 1e-6 for crease in later) == 2


def _roomy(before: FoldedSheet, after: FoldedSheet) -> bool:
    line, flap = after.lines[-1], after.flap(len(before.lines))
    sizes = before.depths(line)[0], flap.depths(line)[0], np.ptp(after.spans())
    return bool(1000 * min(sizes) >= NARROWEST_MM)


def trial(seed: int, count: int) -> list[str]:
    values = random_folds(seed, count)
    case = [str(seed), values["paper"]["preset"], "{:g} × {:g}".format(*values["sheet"].values())]
    return case + outcome(values)


def outcome(values: dict[str, Any]) -> list[str]:
    """The worst figures of any fold, and the verdict."""
    with TemporaryDirectory() as folder:
        try:
            summary = run_variant(Path(folder), "run", values).summary
        except FoldpressError as error:
            return [*["–"] * len(_HEADS), str(error)]
    folds = summary["folds"]
    figures = [
        min(
            fold["closed_angle_deg" if fold["rest_range_deg"] else "worst_angle_deg"]
            for fold in folds
        ),
        *(max(fold[key] for fold in folds) for key in ("worst_bulge_mm", "misplacement_mm")),
        summary["min_gap_mm"] / summary["thickness_mm"],
        100 * summary["max_strain"],
    ]
    return [*(f"{figure:.2f}" for figure in figures), " ".join(summary["failures"]) or "passed"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--folds", type=int, choices=SIDES_MM, default=1)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        rows = list(tqdm(pool.map(trial, seeds, repeat(arguments.folds)), total=len(seeds)))
    title = f"{sum(row[-1] == 'passed' for row in rows)} of {len(rows)} pass"
    print_table(title, ["Seed", "Paper", "Sheet, mm", *_HEADS, ""], rows)


if __name__ == "__main__":
    main()
