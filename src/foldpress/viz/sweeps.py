"""Plots of a sweep's outcomes against the values that it varies."""

from collections import defaultdict
from typing import Any

from matplotlib.figure import Figure

from foldpress.viz.charts import colour, grid

_OUTCOMES = {"angle_deg": "fold angle, °", "bulge_mm": "bulge, mm", "min_gap_mm": "least gap, mm"}
_MOST_LINES = 16


def sweep_figure(rows: list[dict[str, Any]], values: list[dict[str, Any]]) -> Figure:
    """`values` holds each row's varied settings. The number with most values runs along x."""

    def merit(key: str) -> tuple[bool, int]:
        column = [point[key] for point in values]
        return all(isinstance(v, int | float) for v in column), len(set(map(str, column)))

    across = max(values[0], key=merit)
    numeric = merit(across)[0]
    lines: dict[str, list[tuple[Any, dict[str, Any]]]] = defaultdict(list)
    for row, point in zip(rows, values, strict=True):
        label = ", ".join(
            f"{k.rsplit('.')[-1]} {_short(v)}" for k, v in point.items() if k != across
        )
        if row["status"] in ("passed", "bad fold"):
            lines[label].append((point[across] if numeric else _short(point[across]), row))
    figure, axes = grid(3, 3, (3.7, 3.4))
    for axis, (key, title) in zip(axes, _OUTCOMES.items(), strict=True):
        for number, (label, points) in enumerate(lines.items()):
            points.sort(key=lambda point: point[0])
            dashes = "-" if number // 8 % 2 == 0 else "--"
            x, y = [p[0] for p in points], [p[1][key] for p in points]
            named = label if axis is axes[0] and len(lines) <= _MOST_LINES else None
            axis.plot(x, y, dashes + "o", color=colour(number), markersize=4, label=named)
            bad = [(at, row[key]) for at, row in points if row["status"] != "passed"]
            if bad:
                axis.plot(*zip(*bad, strict=True), "o", color=colour(number), mfc="white", ms=6)
        axis.set(xlabel=across, ylabel=title)
    if 1 < len(lines) <= _MOST_LINES:
        figure.legend(frameon=False, loc="outside upper center", ncols=3, fontsize=8)
    return figure


def _short(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)[-24:].replace("$", "")
