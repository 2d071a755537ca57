"""The settings of a pattern that is to collapse, mended if it only just fails to fold flat."""

from functools import lru_cache

import numpy as np

from foldpress.config.sections import Settings, SheetSize
from foldpress.origami.blank import flat_sheet


def with_mended_sheet(settings: Settings) -> tuple[Settings, str | None]:
    """And a notice of what has changed."""
    if not any(move.kind == "collapse" for move in settings.folds):
        return settings, None
    sheet, notice = _mended(settings.sheet)
    return settings.model_copy(update={"sheet": sheet}), notice


@lru_cache(maxsize=16)
def _mended(sheet: SheetSize) -> tuple[SheetSize, str | None]:
    from foldpress.origami.mending import mended  # SciPy is slow to import

    blank = flat_sheet(sheet.model_dump())
    if (ends := mended(blank)) is None:
        return sheet, None
    degrees = [np.copysign(np.degrees(one.angle), one.valley - 0.5) for one in blank.creases]
    scores = np.column_stack([1000 * ends.reshape(-1, 4), degrees]).round(6)
    most = 1000 * np.linalg.norm(ends - blank.scores, axis=2).max()
    notice = f"the pattern does not quite fold flat, so its vertices move by up to {most:.2g} mm"
    return sheet.model_copy(update={"scores_mm": tuple(map(tuple, scores.tolist()))}), notice
