"""Whether a fold can be made, with a message that names the key if it cannot."""

import numpy as np
from numpy.typing import ArrayLike

from foldpress.errors import SettingsError
from foldpress.origami.state import FoldedSheet

NARROWEST = 2e-3
"""Metres of paper that a fold line needs on each side."""
MAX_FACETS = 1024


def check_line(ends_mm: ArrayLike, key: str) -> None:
    start, end = ends = np.asarray(ends_mm)
    if not np.isfinite(ends).all() or round(np.linalg.norm(end - start), 2) < 1:
        raise SettingsError(f"{key}: needs two finite points, 1 mm or more apart. Is it in mm?")


def check_fold(seen: FoldedSheet, before: FoldedSheet, after: FoldedSheet, key: str) -> None:
    """`seen` is `before` from the side that the user's coordinates are for."""
    line, number = after.lines[-1], len(before.lines)
    made = any(crease.fold == number for crease in after.creases)
    if not made or min(before.depths(line)[0], after.flap(number).depths(line)[0]) < NARROWEST:
        corners = 1000 * seen.corners
        (left, bottom), (right, top) = corners.min(axis=0).round(1), corners.max(axis=0).round(1)
        raise SettingsError(
            f"{key}: the line misses the sheet, or leaves under "
            f"{NARROWEST * 1000:g} mm on one side. Before this fold the paper lies within "
            f"x = {left + 0:g} to {right:g} mm and y = {bottom + 0:g} to {top:g} mm."
        )
    if len(after.facets) > MAX_FACETS:
        raise SettingsError(
            f"{key.partition('.')[0]}: divides the sheet into more than {MAX_FACETS} facets, "
            "the limit"
        )
