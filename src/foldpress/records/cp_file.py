"""Read a .cp file, as ORIPA and Oriedita write it: a line's kind and its two ends on each row."""

import numpy as np

from foldpress.errors import SettingsError
from foldpress.records.pattern import Pattern

_LABELS = {1: "B", 2: "M", 3: "V"}
"""Any other kind is a guide line, which is not folded."""


def read_cp(text: str) -> Pattern:
    """Its y axis points down, and it has no unit."""
    edges, labels = [], []
    for number, row in enumerate(text.split("\n"), 1):
        if not row.strip():
            continue
        try:
            kind, x1, y1, x2, y2 = values = [float(word) for word in row.split()]
            if not (kind >= 0 and kind.is_integer() and np.abs(values).max() < 1e15):
                raise ValueError
        except ValueError:
            raise SettingsError(
                f"line {number} needs five numbers, as in 3 -200 0 200 0, not {row.strip()!r:.40}"
            ) from None
        if kind in _LABELS:
            edges.append([(x1, y1), (x2, y2)])
            labels.append(_LABELS[int(kind)])
    if not edges:
        raise SettingsError("has no border, mountain or valley, which are the kinds 1, 2 and 3")
    return Pattern(np.array(edges), labels, np.full(len(edges), 180.0), "unit", (1, -1))
