"""A reset's arguments, checked and made into a sheet's episode."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from foldpress.errors import SettingsError, expect
from foldpress.physics.appearance import SIDES, read_look
from foldpress.physics.episode import SCALES, THICKNESS_SCALES, Episode
from foldpress.physics.paper import Paper
from foldpress.physics.scene import read_pose
from foldpress.sheet.crease import SPRING_BACKS_DEG

_RANGES = {
    "stiffness_scale": SCALES,
    "mass_scale": SCALES,
    "thickness_scale": THICKNESS_SCALES,
    "spring_back_deg": SPRING_BACKS_DEG,
    "friction": (0, math.inf),
    "seed": (0, math.inf),
}


def changed(
    paper: Paper,
    pos: Sequence[float] | None,
    quat: Sequence[float] | None,
    given: Mapping[str, Any],
) -> Episode:
    """The first episode of a `paper`, with a `pos` and a `quat` if any, and all that is `given`."""
    changes = dict(given)
    for key in (key for key in _RANGES if key in changes):
        (least, most), value, whole = _RANGES[key], changes[key], key == "seed"
        expect(key, value, Integral if whole else Real, "a whole number" if whole else "a number")
        if not (least <= value <= most and math.isfinite(value)):
            allowed = f"{least} or more" if math.isinf(most) else f"within {least} to {most}"
            raise SettingsError(f"{key}: {value!r} is not {allowed}")
        changes[key] = int(value) if whole else float(value)
    if "spring_back_deg" in changes and not paper.placement.sheet.material.crease:
        raise SettingsError("spring_back_deg: has no effect under the reference's crease rule")
    for side in (side for side in SIDES if side in changes):
        changes[side] = read_look(changes[side], side)
        if changes[side].ndim > 1:
            raise SettingsError(f"{side}: a reset takes a colour, and add_sheet a picture")
    if pos is not None:
        changes["pos"] = read_pose(pos, (1, 0, 0, 0))[0]
    if quat is not None:
        changes["rotation"] = read_pose((0, 0, 0), quat)[1]
    return replace(paper.first, **changes)
