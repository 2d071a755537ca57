"""The cross-section study's settings and runs. Imports nothing heavy."""

from importlib.util import find_spec
from typing import Any, NamedTuple

from foldpress.errors import SettingsError


class Refinement(NamedTuple):
    steps_per_s: int
    iterations: int

    @property
    def name(self) -> str:
        return f"{self.steps_per_s}x{self.iterations}"

    @classmethod
    def named(cls, name: str) -> "Refinement":
        return cls(*map(int, name.split("x")))


REFINEMENTS = (Refinement(2400, 12), Refinement(2400, 24), Refinement(2400, 48))
"""From coarse to fine. MuJoCo is compared with the last. Much shorter steps would lose gravity's
share of a step to Newton's single precision, so the iterations are refined instead."""

SETTINGS: dict[str, Any] = {
    "side_mm": 240,
    "spacing_mm": 20,
    "base_mm": 100,  # the depth of the fixed part
    "yield_curvature_per_m": 12,
    # VBD converges more slowly the stiffer the membrane is. This keeps the strain under 1 %.
    "membrane_stiffness_n_m": 500,
    "bend_mm": 60,  # the grips move as if this much paper were an arc, and the rest straight
    "end_height_mm": 15,
    "grip_stiffness_n_m": 200,
    "carry_s": 5,
    "release_s": 6,
    "fade_s": 1.5,
    "end_s": 9,
    "ticks_per_s": 240,  # MuJoCo's steps, and the updates of the grips and the memory in both
}


def require_newton() -> None:
    if find_spec("newton") is None:
        raise SettingsError(
            "vbd: needs the Newton solver, which is an optional extra. "
            "Install it from the foldpress checkout with: pip install '.[vbd]'"
        )
