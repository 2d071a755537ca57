"""Press and release at the default settings, against the same work at the reference's step."""

from pathlib import Path

from running import PRESSING, Bench, Run, print_table, settings

from foldpress.pipeline.plan import as_plain
from foldpress.pipeline.study import Study

FINE = 1 / 2400
TARGETS = {"grid": (20, 0.15), "graded": (60, 0.30)}
"""The least speed-up over the baseline, and the largest share of time outside `mj_step`."""


def report(bench: Bench) -> None:
    runs = {}
    for kind in TARGETS:
        runs[kind] = bench.run(settings(kind))
        runs[f"{kind}, 1/2400 s"] = bench.run(settings(kind, FINE))
    study = Study.load(Path(__file__).parents[1] / "config.yaml")
    baseline = runs["baseline"] = bench.run(as_plain(study.settings["reference_ipc_retry"]))
    print_table(
        "Press and release of the reference fold",
        [
            *("Run", "Vertices", "Wall, s", "× baseline", "× real time", "Angle, °", "Bulge, mm"),
            *("Least gap, mm", "Outside `mj_step`: fold, press, release", "Peak, MB"),
        ],
        [[name, *_cells(run, baseline)] for name, run in runs.items()],
    )
    print_table(
        "Wall time by phase in seconds, and the share of it outside `mj_step`",
        ["Phase", *runs],
        [[phase, *(_phase(run, phase) for run in runs.values())] for phase in baseline.phases_s],
    )
    rows = []
    for kind, (speed_up, share) in TARGETS.items():
        fast, fine = runs[kind], runs[f"{kind}, 1/2400 s"]
        angle, bulge = (abs(fast.fold[key] - fine.fold[key]) for key in ("angle_deg", "bulge_mm"))
        for name, value, least, most in (
            ("times the baseline's speed", baseline.wall_s / fast.wall_s, speed_up, None),
            ("times its own speed at 1/2400 s", fine.wall_s / fast.wall_s, 8, None),
            ("angle from that at 1/2400 s, °", angle, None, 2),
            ("bulge from that at 1/2400 s, mm", bulge, None, 0.1),
            ("limits of the verdict that it misses", len(fast.summary["failures"]), None, 0),
            *((f"share of {s} outside `mj_step`", fast.outside(s), None, share) for s in PRESSING),
        ):
            met = value >= least if least else most is not None and value <= most
            target = f"≥ {least}" if least else f"≤ {most}"
            rows.append([f"{kind}: {name}", f"{value:.3g}", target, "met" if met else "MISSED"])
    print_table("Targets", ["", "Measured", "Target", ""], rows)


def _cells(run: Run, baseline: Run) -> list[str]:
    summary, fold = run.summary, run.fold
    simulated = summary["simulated_s"] - run.pressing_began_s
    return [
        *(str(summary["vertices"]), f"{run.wall_s:.1f}", f"{baseline.wall_s / run.wall_s:.1f}"),
        *(f"{simulated / run.wall_s:.2g}", f"{fold['angle_deg']:.2f}", f"{fold['bulge_mm']:.3f}"),
        f"{summary['min_gap_mm']:.3f}",
        ", ".join(f"{100 * run.outside(stage):.0f}" for stage in ("fold", *PRESSING)) + " %",
        f"{run.peak_mb:.0f}",
    ]


def _phase(run: Run, phase: str) -> str:
    wall, engine = run.phases_s.get(phase, (0, 0))
    return f"{wall:.2f} ({100 - 100 * engine / wall:.0f} %)" if wall else "–"
