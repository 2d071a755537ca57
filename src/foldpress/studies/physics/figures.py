"""The page that compares the simulator with exact solutions."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from foldpress.records.tables import Log
from foldpress.studies.physics.crease_figures import (
    Finding,
    crease_figure,
    exact_findings,
    fitted_findings,
    largest_error,
)
from foldpress.studies.physics.plan import CHECKS, MOTION_TOLERANCE, MOTIONS
from foldpress.viz import style
from foldpress.viz.charts import colour, grid, save
from foldpress.viz.pages import write_page


def write_report(cases: Sequence[Path], page: Path) -> None:
    logs = [Log.read(case, "measurements") for case in cases]
    runs = {name: [log for log in logs if log.header.get("experiment") == name] for name in CHECKS}
    rows = [
        {
            "experiment": CHECKS[name],
            "errors": [largest_error(log) for log in meshes],
            "passed": largest_error(meshes[-1]) <= CHECKS[name].tolerance,
        }
        for name, meshes in runs.items()
    ]
    save(_exact_figure(runs), page.with_suffix("") / "exact.png")
    loads = [log for log in logs if "paper" in log.header]
    save(_load_figure(loads), page.with_suffix("") / "loads.png")
    creases = {log.header["crease"]: log for log in logs if "crease" in log.header}
    save(crease_figure(creases), page.with_suffix("") / "creases.png")
    write_page(
        page,
        "physics.html",
        rows=rows,
        motions=[one for log in logs if "motion" in log.header for one in _motion_findings(log)],
        exact=exact_findings(creases),
        fitted=fitted_findings(creases),
        lengths=creases["lengths"].columns,
    )


def _motion_findings(log: Log) -> list[Finding]:
    columns = (log[key].tolist() for key in ("preset", "converged_s", "exact_s", "error"))
    return [
        Finding(
            f"{MOTIONS[log.header['motion']]}: {preset}",
            f"Converged at {1000 * converged:.1f} ms, where the closed form has {1000 * exact:.1f}",
            *(f"{100 * error:.1f} %", f"{100 * MOTION_TOLERANCE:.0f} %", error <= MOTION_TOLERANCE),
        )
        for preset, converged, exact, error in zip(*columns, strict=True)
    ]


def _exact_figure(runs: dict[str, list[Log]]) -> Figure:
    figure, (tip, errors) = grid(2, 2, (5.5, 3.8))
    finest = runs["cantilever"][-1]
    for number, quantity in enumerate(("drop", "reach")):
        log = finest.where(finest["quantity"] == quantity)
        tip.plot(log["gamma"], log["exact"], "o", color=style.INK, mfc="none", ms=9)
        tip.plot(log["gamma"], log["measured"], ".-", color=colour(number), label=quantity)
    tip.set(
        xlabel="Γ", ylabel="share of the length", title="The cantilever's tip. Rings are exact."
    )
    tip.legend(frameon=False)
    for number, (name, meshes) in enumerate(runs.items()):
        title, cells, _ = CHECKS[name]
        shares = [100 * largest_error(log) for log in meshes]
        errors.loglog(cells, shares, "o--" if number == 1 else "o-", c=colour(number), label=title)
    errors.set(xlabel="cells along the strip", ylabel="largest error, %", title="Convergence")
    errors.set_xticks([16, 32, 64, 96], ["16", "32", "64", "96"])
    errors.set_xticks([], minor=True)
    errors.yaxis.set_major_formatter("{x:g}")
    errors.set_ylim(bottom=1e-3)
    errors.legend(frameon=False, fontsize=8, loc="lower left")
    return figure


def _load_figure(logs: Sequence[Log]) -> Figure:
    figure, axes = grid(2, 2, (5.5, 3.4))
    for axis in axes:
        for number, log in enumerate(logs):
            bad, tint = log.where(~log["passed"]), colour(number)
            axis.semilogx(log["load_n"], log["angle_deg"], "o-", c=tint, label=log.header["paper"])
            axis.plot(bad["load_n"], bad["angle_deg"], "o", color=tint, mfc="white")
        axis.set(xlabel="tool load, N", ylabel="fold angle after release, °")
        axis.xaxis.set_major_formatter("{x:g}")
    axes[0].legend(frameon=False)
    axes[1].set(ylim=(160, 181), title="The top of the same plot")
    return figure
