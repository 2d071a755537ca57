"""How the force on a Kresling cell changes with half the mesh spacing and a quarter of the step."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from running import print_table

from foldpress.arrays import Floats

EXAMPLE = Path(__file__).parents[1] / "examples/kresling.py"
CELLS = {
    "The example's": ({}, 1.5),
    "A taller one": ({"SIDE": 30.0, "SHIFT": 10.0, "RISE": 45.0}, 1.0),
}
"""Each with its spacing in mm."""
STEP_S = 0.02


def forces(cell: dict[str, float], spacing_mm: float, steps: int = 1) -> Floats:
    """At the same times, though each of the example's steps is made in several `steps`."""
    with TemporaryDirectory() as folder:
        main = runpy.run_path(str(EXAMPLE))["main"]
        main.__globals__.update(cell)
        rows = main(f"{folder}/plot.png", spacing_mm, STEP_S / steps)
    return np.asarray(rows[steps - 1 :: steps, 1])


def changes(own: Floats, other: Floats) -> str:
    shares = abs(own.max() - other.max()), np.sqrt(np.mean((own - other) ** 2))
    return ", ".join(f"{one / own.max():.0%}" for one in (*shares, np.abs(own - other).max()))


def main() -> None:
    rows = []
    for name, (cell, spacing) in CELLS.items():
        own, others = forces(cell, spacing), (forces(cell, spacing / 2), forces(cell, spacing, 4))
        rows.append(
            [name, f"{spacing}", f"{own.max():.1f}", *(changes(own, one) for one in others)]
        )
    heads = ["Cell", "Spacing, mm", "Peak, N", "Half the spacing", "A quarter of the step"]
    print_table("Over the peak: its change, and the force's rms and largest change", heads, rows)


if __name__ == "__main__":
    main()
