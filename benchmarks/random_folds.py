"""Fold seeded random models with default settings, and count those that pass."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from random_models import random_model
from running import print_table
from tqdm import tqdm

from foldpress import FoldpressError
from foldpress.pipeline.direct import run_variant


def trial(seed: int) -> list[str]:
    """The model, whether every motion left just the wanted creases, and the verdict."""
    values = random_model(seed)
    case = [str(seed), values["paper"]["preset"], "{:g} × {:g}".format(*values["sheet"].values())]
    with TemporaryDirectory() as folder:
        try:
            summary = run_variant(Path(folder), "run", values).summary
        except FoldpressError as error:
            return [*case, str(len(values["folds"])), "no", str(error)]
    motions = summary["folds"] + summary["handling"]
    creased = all(one["coverage"] == 1 and one["stray"] == 0 for one in motions)
    verdict = " ".join(summary["failures"]) or "passed"
    return [*case, str(len(values["folds"])), "yes" if creased else "no", verdict]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        rows = list(tqdm(pool.map(trial, seeds), total=len(seeds)))
    passed, creased = (sum(word in row for row in rows) for word in ("passed", "yes"))
    title = f"{passed} of {len(rows)} pass, and {creased} have just the wanted creases"
    print_table(title, ["Seed", "Paper", "Sheet, mm", "Moves", "Creases right", ""], rows)


if __name__ == "__main__":
    main()
