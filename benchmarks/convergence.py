"""How the result of the reference fold depends on the step and on the mesh."""

from pathlib import Path

from running import Bench, print_table, settings

from foldpress.viz.charts import colour, grid, save

RATES = (60, 120, 240, 600, 2400)  # steps per second
SPACINGS_MM = {"grid": (10, 5), "graded": (14, 10, 7, 5)}
HEAVY = {"tool": {"load_n": 4}}
"""A finer mesh resolves a tighter loop, whose force grows as one over its height squared."""
_OUTCOMES = {"angle_deg": "fold angle, °", "bulge_mm": "bulge, mm"}


def report(bench: Bench, plot: Path) -> None:
    figure, axes = grid(4, 2, (4.2, 2.6))
    rows = []
    for number, (kind, spacings) in enumerate(SPACINGS_MM.items()):
        by_step = {rate: bench.run(settings(kind, 1 / rate)) for rate in RATES}
        by_mesh = {s: bench.run(settings(kind, None, s) | HEAVY) for s in spacings}
        for column, (runs, label) in enumerate(
            ((by_step, "steps per second, at 10 mm"), (by_mesh, "mm spacing, at 4 N"))
        ):
            for axis, (key, title) in zip(axes[column::2], _OUTCOMES.items(), strict=True):
                values = [run.fold[key] for run in runs.values()]
                axis.semilogx(list(runs), values, "o-", color=colour(number), label=kind)
                axis.set(xlabel=label, ylabel=title)
                ticks = SPACINGS_MM["graded"] if runs is by_mesh else RATES
                axis.set_xticks(ticks, map(str, ticks))
                axis.minorticks_off()
            for at, run in runs.items():
                figures = [f"{run.fold[key]:.3f}" for key in _OUTCOMES]
                verdict = " ".join(run.summary["failures"]) or "passed"
                rows.append([kind, f"{at} {label}", *figures, verdict])
    axes[0].legend(frameon=False)
    save(figure, plot)
    print_table(f"Convergence, drawn in {plot}", ["Mesh", "At", *_OUTCOMES.values(), ""], rows)
