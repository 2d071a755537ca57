"""The time around the physics: drawing a video, and Snakemake's answers."""

import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from running import Bench, print_table, settings

_TEN = list(range(1, 11))
_THOUSAND = {
    "vary": {
        "tool.load_n": _TEN,
        "tool.radius_mm": _TEN,
        "paper.friction": [step / 10 for step in _TEN],
    }
}


def report(bench: Bench) -> None:
    folder = bench.root / "waiting"
    folder.mkdir()
    variants = {kind: settings(kind) for kind in ("grid", "graded")}
    config = {"variants": variants, "sweeps": {"big": _THOUSAND}, "build": ["big"]}
    (folder / "sweep.yaml").write_text(json.dumps(config))
    (folder / "config.yaml").write_text(json.dumps({"variants": variants}))
    timed, rows = partial(_timed, folder), []
    for kind in variants:
        jobs = timed(f"results/{kind}/summary.json")
        physics = sum(
            json.loads((folder / f"results/{kind}/summary.json").read_text())["wall_s"].values()
        )
        video = timed(f"results/{kind}/video.mp4")
        rows.append([kind, *(f"{v:.1f}" for v in (physics, jobs, video)), f"{video / jobs:.2f}"])
    heads = ["Mesh", "Stepping, s", "Building the summary, s", "Building the video, s", "Ratio"]
    print_table("Simulating and rendering", heads, rows)
    answers = {
        "Nothing to do": timed("results/grid/video.mp4"),
        "A dry run of 1,000 variants": timed("-n", "--configfile", "sweep.yaml"),
    }
    print_table("Snakemake", ["", "Wall, s"], [[k, f"{v:.1f}"] for k, v in answers.items()])


def _timed(folder: Path, *arguments: str) -> float:
    started, command = time.perf_counter(), [sys.executable, "-m", "foldpress", *arguments]
    subprocess.run([*command, "--cores", "1"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started
