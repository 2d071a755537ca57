"""Timed runs, each in a process of its own, on one core."""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from foldpress.config.reading import read_config
from foldpress.pipeline.direct import run_variant
from foldpress.records.tables import Log

ROOT = Path(__file__).resolve().parents[1]
PRESSING = ("press", "release")
WARM_UP = {
    "sheet": {"width_mm": 40, "height_mm": 80},
    "folds": [{"line_mm": [[0, 40], [40, 40]], "move_mm": [0, 80]}],
    "stages": {"release": {"free_s": 0.1}},
}


@dataclass(frozen=True)
class Run:
    summary: dict[str, Any]
    phases_s: dict[str, list[float]]
    """For each phase of press and release, the wall time and the part of it inside `mj_step`."""
    peak_mb: float
    pressing_began_s: float

    @property
    def fold(self) -> dict[str, Any]:
        return dict(self.summary["folds"][0])

    @property
    def wall_s(self) -> float:
        return float(sum(self.summary["wall_s"][stage] for stage in PRESSING))

    def outside(self, stage: str) -> float:
        """The share of a stage's time that is spent outside `mj_step`."""
        return float(1 - self.summary["engine_s"][stage] / self.summary["wall_s"][stage])


class Bench:
    """Runs share the stages under one folder, so none is simulated twice."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._runs: dict[str, Run] = {}

    def run(self, values: dict[str, Any]) -> Run:
        if (key := repr(values)) not in self._runs:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                self._runs[key] = pool.submit(_run, self.root, len(self._runs), values).result()
        return self._runs[key]


def settings(kind: str, step: float | None = None, spacing_mm: float = 10) -> dict[str, Any]:
    """The reference fold, at the default steps unless one is given for press and release."""
    stages = {stage: {"step_s": step} for stage in PRESSING if step}
    return {"mesh": {"kind": kind, "spacing_mm": spacing_mm}, "stages": stages}


def example(name: str) -> dict[str, Any]:
    variants = (read_config(file).get("variants", {}) for file in ROOT.glob("examples/*.yaml"))
    return dict(next(own[name] for own in variants if name in own))


def _run(root: Path, number: int, values: dict[str, Any]) -> Run:
    # Loads the kernels, which a long run would not notice and a short one would.
    run_variant(root / f"warm-{number}", "run", WARM_UP | {"paper": values.get("paper", {})})
    result = run_variant(root, f"run-{number}", values)
    phases: dict[str, list[float]] = {}
    summary, steps = result.summary, result.steps
    for folder in summary["stage_folders"][-2:]:
        phases |= Log.read(Path(folder, "steps.parquet"), "steps").header["phases_s"]
    began = float(steps["time_s"][steps["stage"] == "fold"].max(initial=0))
    return Run(summary, phases, _peak_mb(), began)


def _peak_mb() -> float:
    if sys.platform == "win32":
        import psutil  # Snakemake brings it

        return float(psutil.Process().memory_info().peak_wset / 2**20)
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def print_table(title: str, heads: list[str], rows: list[list[str]]) -> None:
    """In Markdown, as the docs hold it."""
    lines = [f"| {' | '.join(cells)} |" for cells in (heads, ["---"] * len(heads), *rows)]
    print(f"\n{title}\n", *lines, sep="\n", flush=True)
