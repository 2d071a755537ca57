"""Stepping and whole commands, beside those of the released commit."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import psutil  # Snakemake brings it
import yaml
from random_models import random_model
from running import ROOT, WARM_UP, Bench, example, print_table

RELEASE = "95b259c"
GRADED = {"variants": {"one": {"mesh": {"kind": "graded"}}}}
SUMMARY = "results/one/summary.json"
WORKLOADS = Path(__file__).with_name("workloads.py")


@cache
def installed(folder: Path) -> dict[str, Path]:
    """Both packages, as pip installs them. They share our libraries, and are found first."""
    subprocess.run(["git", "clone", "-q", ROOT, source := folder / "source"], check=True)
    subprocess.run(["git", "-C", source, "checkout", "-q", RELEASE], check=True)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target"]
    sources = {"release": source, "ours": ROOT}
    for side, path in sources.items():
        subprocess.run([*pip, folder / "packages" / side, path], check=True, capture_output=True)
    return {side: folder / "packages" / side for side in sources}


def command(package: Path, folder: Path, settings: Any, *targets: str) -> tuple[float, float]:
    """The seconds that it takes on all cores, and the MB of its largest process."""
    folder.mkdir(parents=True, exist_ok=True)
    if settings:
        (folder / "config.yaml").write_text(json.dumps(settings))
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "foldpress", *targets],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(package)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while True:
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.25):
                raise RuntimeError(f"the command failed in {folder}")
            return time.perf_counter() - started, peak / 2**20
        with suppress(psutil.NoSuchProcess):
            peak = max([peak, *(one.memory_info().rss for one in process.children(recursive=True))])


def workload(package: Path, kind: str, *arguments: Any) -> tuple[float, float, bool]:
    """One of `workloads.py`, in a process of its own."""
    done = subprocess.run(
        [sys.executable, WORKLOADS, kind, json.dumps(arguments)],
        env=os.environ | {"PYTHONPATH": str(package)},
        capture_output=True,
        check=True,
    )
    seconds, simulated, passed = json.loads(done.stdout)
    return seconds, simulated, passed


def stepping(bench: Bench, first_seed: int) -> None:
    """On one core. The random models and the episodes have the seeds from `first_seed`."""
    rows, packages = [], installed(bench.root)
    warm, seeds = [WARM_UP | {"paper": {"preset": "copy"}}, example("tray")], range(3)
    works: dict[str, tuple[Any, ...]] = {
        **{f"`{name}`": ("folds", warm, example(name)) for name in ("plane", "dart", "crane")},
        "Three random models": ("folds", warm, *(random_model(first_seed + k) for k in seeds)),
        **{f"The expert's {t}": ("expert", t, first_seed) for t in ("Corner", "Half", "Plane")},
        "Five sheets under a pad": ("pad", 5, 100),
        "A sheet of 2,601 vertices under a pad": ("pad", 1, 500),
    }
    for title, work in works.items():
        both = [workload(package, *work) for package in packages.values()]
        cells = [text for s, t, passed in both for text in (f"{s:.1f}", f"{t:.0f}", f"{passed}")]
        rows.append([title, f"{both[0][0] / both[1][0]:.1f}", *cells])
        print(*rows[-1], file=sys.stderr)
    columns = ("stepping, s", "simulated, s", "passed")
    heads = [f"{side.title()}: {column}" for side in packages for column in columns]
    print_table(f"Stepping against the release {RELEASE}", ["Work", "× as fast", *heads], rows)


def report(bench: Bench) -> None:
    packages = installed(bench.root)
    plane = yaml.safe_load((ROOT / "examples/plane.yaml").read_text())["variants"]["plane"]
    planes = {"variants": {"one": plane | {"memory": {"law": "elastoplastic"}}}}
    works: dict[str, tuple[str, Any, list[str]]] = {
        "One graded fold": ("graded", GRADED, [SUMMARY]),
        "The five-fold plane, with real creases": ("plane", planes, [SUMMARY]),
        "Its video, for each frame": ("plane", planes, ["results/one/video.mp4"]),
        "A bare build": ("bare", None, []),
    }
    for side, package in packages.items():  # compiles the kernels
        command(package, bench.root / side / "flex", {"variants": {"one": WARM_UP}})
        command(package, bench.root / side / "shell", planes, SUMMARY)
    rows = []
    for title, (name, settings, targets) in works.items():
        cells, costs = [], []
        for side, package in packages.items():
            seconds, peak = command(package, folder := bench.root / side / name, settings, *targets)
            summaries = [json.loads(p.read_text()) for p in folder.glob("results/*/summary.json")]
            simulated = sum(summary["simulated_s"] for summary in summaries)
            passed = f"{sum(summary['passed'] for summary in summaries)} of {len(summaries)}"
            cells += [f"{seconds:.1f}", f"{simulated:.0f}", passed, f"{peak:.0f}"]
            costs.append(seconds / simulated if "frame" in title else seconds)
        rows.append([title, f"{costs[0] / costs[1]:.2f}", *cells])
    columns = ("wall, s", "simulated, s", "passed", "MB")
    heads = [f"{side.title()}: {column}" for side in packages for column in columns]
    print_table(f"Against the release {RELEASE}", ["Work", "× as fast", *heads], rows)


def gallery(bench: Bench) -> None:
    seconds, peak = command(ROOT / "src", bench.root / "gallery", None, "gallery")
    print_table("The gallery", ["s", "Largest process, MB"], [[f"{seconds:.0f}", f"{peak:.0f}"]])
