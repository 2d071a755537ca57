"""What all figures share."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from foldpress.records.files import writing
from foldpress.viz import style


def grid(
    count: int, columns: int, size: tuple[float, float], *, share_x: bool = False
) -> tuple[Figure, np.ndarray]:
    """A figure of `count` panels, each `size` inches, and its axes in a flat array."""
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    plain: Any = {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": style.FAINT,
    }
    with rc_context(plain | {"axes.titlesize": 10, "font.size": 9}):
        axes = figure.subplots(rows, columns, squeeze=False, sharex=share_x).ravel()
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def colour(number: int) -> str:
    return style.SERIES[number % len(style.SERIES)]


def save(figure: Figure, path: Path) -> None:
    with writing(path) as temporary:
        figure.savefig(temporary, dpi=110)
