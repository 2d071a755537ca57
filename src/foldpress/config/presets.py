"""Paper presets.

The figures for real papers are second-hand values or estimates, good to perhaps 30 %. Their
rigidity is the geometric mean of the values along and across the grain.
"""

from math import sqrt
from typing import Any, NamedTuple


class Preset(NamedTuple):
    paper: dict[str, Any]
    """Values for the keys of the `paper` section."""
    load_n: float
    """A tool load that creases one layer."""
    grip_force_n: float


def _paper(
    grammage: float, thickness: float, rigidity: float, membrane: float, law: str = "plate"
) -> dict[str, Any]:
    return {
        "grammage_gsm": grammage,
        "thickness_mm": thickness,
        "bending_rigidity_n_m": rigidity,
        "membrane_stiffness_n_m": membrane,
        "bending_law": law,
    }


PRESETS = {
    "reference": Preset(_paper(160, 0.2, 2e-4, 1e4, "hinge"), 1.0, 0.45),
    "copy": Preset(_paper(80, 0.105, sqrt(0.37e-3 * 0.18e-3), 2000), 1.2, 0.45),
    "kami": Preset(_paper(63, 0.072, sqrt(0.17e-3 * 0.078e-3), 900), 0.6, 0.45),
    "card": Preset(_paper(160, 0.2, sqrt(3.3e-3 * 1.5e-3), 25_000), 10.0, 3.0),
}
