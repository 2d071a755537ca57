"""Whether a fold can be made, with a message that names the key if it cannot."""

import numpy as np
from numpy.typing import ArrayLike

from foldpress.errors import SettingsError
from foldpress.origami.line import TOLERANCE
from foldpress.origami.moves import Fold
from foldpress.origami.state import FoldedSheet

NARROWEST = 2e-3
"""Metres of paper that a fold line needs on each side."""
MAX_FACETS = 1024


def check_line(ends_mm: ArrayLike, key: str) -> None:
    start, end = ends = np.asarray(ends_mm)
    if not np.isfinite(ends).all() or round(np.linalg.norm(end - start), 2) < 1:
        raise SettingsError(f"{key}: needs two finite points, 1 mm or more apart. Is it in mm?")


def checked_fold(
    state: FoldedSheet, line_mm: ArrayLike, move_mm: ArrayLike, key: str
) -> FoldedSheet:
    """The state after a fold that a user typed."""
    check_line(line_mm, f"{key}.line_mm")
    fold = Fold.from_mm(line_mm, move_mm)
    if min(state.depths(fold.line)) < NARROWEST or not state.cuts(fold.line):
        corners = 1000 * np.vstack([facet.table for facet in state.facets])
        (left, bottom), (right, top) = corners.min(axis=0).round(1), corners.max(axis=0).round(1)
        raise SettingsError(
            f"{key}.line_mm: the line misses the sheet, or leaves under "
            f"{NARROWEST * 1000:g} mm on one side. Before this fold the paper lies within "
            f"x = {left + 0:g} to {right:g} mm and y = {bottom + 0:g} to {top:g} mm."
        )
    if abs(fold.line.offset(np.array(move_mm) / 1000)) < TOLERANCE / 2:
        raise SettingsError(f"{key}.move_mm: lies on the fold line, so it picks no side")
    folded = fold.apply(state)
    if len(folded.facets) > MAX_FACETS:
        raise SettingsError(
            f"{key}: divides the sheet into more than {MAX_FACETS} facets, the limit"
        )
    return folded
