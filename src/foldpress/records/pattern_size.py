"""How large a pattern's sheet is, and what to tell the user of how its file was read."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from foldpress.arrays import Floats
from foldpress.config.sections import SheetSize
from foldpress.errors import SettingsError
from foldpress.origami.line import place

METRES = {
    "in": 0.0254,
    "pt": 0.0254 / 72,
    "m": 1,
    "cm": 1e-2,
    "mm": 1e-3,
    "um": 1e-6,
    "nm": 1e-9,
}
"""In each unit of FOLD, which also has `unit` for a pattern that has none."""
SHORTEST_SIDE = 0.02
LONGEST_SIDE = 2.0
_SIDES = ("width_mm", "height_mm")
_SAME_SIZE = 1e-3
"""The share by which a size that is given may differ from the file's, and need no notice."""


def has_size(unit: Any) -> bool:
    """Whether a pattern in this unit keeps its size, unless it is given one."""
    return _name(unit) not in ("unit", "px")


def scale_of(unit: Any, size: Floats, given: SheetSize) -> float:
    """Metres for each `unit` of a sheet of this `size`.

    It is as large as fits the sides that are `given`. With none it has its own size, or else it is
    as large as fits the usual sheet.
    """
    own, sides = _metres(unit), np.array([side in given.model_fields_set for side in _SIDES])
    if has_size(unit) and not sides.any():
        return own
    fits = np.array([given.width_mm, given.height_mm]) / 1000 / size
    return float(fits[sides | ~sides.any()].min())


def check_size(size: Floats) -> None:
    if not SHORTEST_SIDE <= size.min().round(6) <= size.max().round(6) <= LONGEST_SIDE:
        long = size.max() / size.min() > LONGEST_SIDE / SHORTEST_SIDE
        raise SettingsError(
            f"its sheet is {_sides(size)}, and must be 20 to 2000 mm each way. "
            + ("It is too long for its width." if long else "Is its unit right? " + _ADVICE)
        )


_ADVICE = "sheet.width_mm gives it another size."


def size_notice(unit: Any, scale: float, size: Floats, given: SheetSize) -> list[str]:
    """Of a sheet of this `size` in metres, unless it is plainly the one that was meant."""
    own, asked = size * _metres(unit) / scale, given.model_fields_set.intersection(_SIDES)
    if _name(unit) == "mm?" and not asked:
        return [f"states no unit, so it is taken to be {_sides(size)}. {_ADVICE}"]
    if _name(unit) == "px" and not asked:
        nominal = f"at 96 pixels to the inch it would be {_sides(own)}"
        return [f"has no real unit, so it is scaled to {_sides(size)}, and {nominal}. {_ADVICE}"]
    if _name(unit) in METRES and not np.allclose(own, size, rtol=_SAME_SIZE):
        return [
            f"is scaled from {_sides(own)} to {_sides(size)}, to fit {' and '.join(sorted(asked))}"
        ]
    return []


def notice_of(left_out: Mapping[str, Floats], more: Sequence[str]) -> str | None:
    """How much was `left_out` and where, by its edges on the sheet, and then `more`."""
    parts = []
    for name, edges in left_out.items():
        if name and len(edges):
            length = 1000 * np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1).sum()
            low, high = place(edges.min(axis=(0, 1))), place(edges.max(axis=(0, 1)))
            parts.append(f"{name} ({length:,.0f} mm of lines between {low} and {high})")
        elif name:
            parts.append(name)
    return "; ".join([*[f"left out {', '.join(parts)}"] * bool(parts), *more]) or None


def _name(unit: Any) -> str:
    return str(unit).strip().lower()


def _metres(unit: Any) -> float:
    """The readers of drawings give millimetres, also where those are only likely or nominal."""
    known = METRES | {"unit": 1.0, "mm?": 1e-3, "px": 1e-3}
    if _name(unit) not in known:
        raise SettingsError(f"frame_unit: {unit!r:.20} is none of unit, {', '.join(METRES)}")
    return known[_name(unit)]


def _sides(size: Floats) -> str:
    return "{:g} × {:g} mm".format(*(float(f"{side:.4g}") for side in 1000 * size))
