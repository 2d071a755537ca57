"""Paper presets.

The figures for real papers are second-hand values or estimates, good to perhaps 30 %. Their
rigidity is the geometric mean of the values along and across the grain.
"""

from math import sqrt
from typing import NamedTuple


class Preset(NamedTuple):
    paper: dict[str, float]
    """Values for the keys of the `paper` section."""
    load_n: float = 0
    """A load at which the default tool creases it. Thick board has its forces from its scores."""
    grip_force_n: float = 0
    crease_law: str = "elastoplastic"
    guides: bool = True
    patience_s: float = 0.3
    """Ten times what the tool's force control takes to settle."""
    yield_deg: float = 40
    creep: float = 0.1
    score_ratio: float | None = None
    score_moment_n: float | None = None
    grain_deg: float | None = None


LOAD_PER_RIGIDITY, GRIP_PER_RIGIDITY, MEMBRANE_PER_RIGIDITY = 4650, 1750, 7.75e7
"""A paper with a stiffness of its own gets these, per N m of plate rigidity. They are the ratios
of `copy`: forces that bend a paper into the same shape go with its rigidity."""
THICKEST_MM, STIFFEST = 0.9, 0.05
"""A paper is thick board beyond the first, in mm. Its units are checked beyond either."""
LOAD_PER_SCORE, GRIP_PER_SCORE = 20, 8
"""Thick board bends only at its scores, so it gets these newtons per N of a score's stiffness."""
BOARD_DENSITIES, BOARD_MODULI_GPA = (40, 2000), (0.02, 30)
"""In kg/m^3 and as a solid plate, from foam board to hardboard. Beyond them a unit has slipped."""
LEAST_FORCE = 0.1
"""Newtons. Tissue gets no less, which is ten times the least reaction that counts as pressing."""
MOST_GRIP_FORCE = 500
"""Newtons. A paper whose rigidity would ask for more gets its forces as thick board does."""
STALL_S = 2.0
"""A press gives up after this long without getting lower, further, or pressing a new segment."""

GRAVITY = 9.81  # m/s^2
ORIGAMI_THICKNESSES = 165
"""L* over the thickness: midway between the 147 and 185 that are reported for paper."""
SETTING_SHARE = 0.25
"""The setting force over the squeeze of a paper's own load on a point. A press with that load then
leaves a crease within a degree or so of its deepest set."""
AGEING_FROM_DEG = 144
"""`ageing_deg` is the opening in a decade of a crease that rests at this angle."""
LINER, LINER_THICKNESS = 5e5, 2e-4
"""A liner's tensile stiffness in N/m across the flutes, which is twice that along them, and its
thickness in metres."""


def _paper(
    grammage: float, thickness: float, along: float, across: float, membrane: float
) -> dict[str, float]:
    return {
        "grammage_gsm": grammage,
        "thickness_mm": thickness,
        "bending_rigidity_n_m": sqrt(along * across),
        "grain_ratio": along / across,
        "membrane_stiffness_n_m": membrane,
    }


def _corrugated(grammage: float, thickness: float, moment: float) -> Preset:
    """A sandwich of two liners, whose flutes run along y. All its figures are estimates."""
    across_flutes = LINER * (thickness / 1000 - LINER_THICKNESS) ** 2 / 2
    paper = _paper(grammage, thickness, across_flutes, across_flutes / 2, 0)
    return Preset(paper, yield_deg=45.5, creep=0.13, score_moment_n=moment, grain_deg=0)


PRESETS = {
    # The published paper has no grain, so one that is given it gets the ratio of data sheets.
    # It is pressed as published: with no guides, and at 1 N for as long as that gets anywhere.
    "reference": Preset(
        _paper(160, 0.2, 2e-4, 2e-4, 1e4) | {"grain_ratio": 2.2},
        load_n=1.0,
        grip_force_n=0.45,
        crease_law="reference",
        guides=False,
        patience_s=STALL_S,
    ),
    "copy": Preset(_paper(80, 0.105, 0.37e-3, 0.18e-3, 20_000), 1.2, 0.45),
    "kami": Preset(_paper(63, 0.072, 0.17e-3, 0.078e-3, 9000), 0.6, 0.45),
    "card": Preset(_paper(160, 0.2, 3.3e-3, 1.5e-3, 250_000), 10.0, 3.0),
    # Its yield and its creep fit the rest angles of scored board that Nagasawa (2019) reports.
    "carton": Preset(
        _paper(230, 0.3, 16.7e-3, 7.6e-3, 500_000),
        30.0,
        6.0,
        yield_deg=45.5,
        creep=0.13,
        score_ratio=0.5,
    ),
    "e_flute": _corrugated(400, 1.5, 0.45),
    "b_flute": _corrugated(450, 3.0, 1.0),
    "c_flute": _corrugated(500, 4.0, 1.4),
}
