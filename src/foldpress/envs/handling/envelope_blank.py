"""The envelope, as a blank and as the jig has glued it, and the size of its card."""

from functools import cache

import numpy as np

from foldpress import Sheet
from foldpress.arrays import Floats
from foldpress.envs.handling.made import made_by_jig

SEAM, WIDTH = 10, 120
"""In mm across the blank: a side flap, and the envelope."""
BOTTOM, HINGE, TIP = 72, 154, 194
"""And along it, from the lip of the pocket: the closed end, the flap's score and the flap's end."""
CARD_MM, GAP = np.array([85, 60]), 0.02
"""The card lies so many metres beyond the flap."""


def along_middle(*ys: float) -> Floats:
    """Points on the middle line of the blank."""
    return np.array([[SEAM + WIDTH / 2, y] for y in ys])


@cache
def open_envelope() -> Sheet:
    """The pocket is glued onto two side flaps, whose spring-back keeps it open."""
    left = [(SEAM, 0), (SEAM, BOTTOM), (0, BOTTOM + 8), (0, 2 * BOTTOM - 8), (SEAM, 2 * BOTTOM)]
    left += [(SEAM, HINGE), (SEAM + 15, TIP)]
    patch = [(1, BOTTOM + 10), (7, BOTTOM + 10), (7, 2 * BOTTOM - 10), (1, 2 * BOTTOM - 10)]
    right, other = ([(WIDTH + 2 * SEAM - x, y) for x, y in one] for one in (left, patch))
    scores = [(x, BOTTOM, x, 2 * BOTTOM, 180) for x in (SEAM, SEAM + WIDTH)]
    scores += [(SEAM, y, SEAM + WIDTH, y, 180) for y in (BOTTOM, HINGE)]
    sides = [(x, 1.5 * BOTTOM) for x in (SEAM, SEAM + WIDTH)]
    return made_by_jig(
        {
            "sheet": {
                "outline_mm": right + left[::-1],
                "scores_mm": scores,
                "glue_mm": [patch, other],
            },
            "paper": {"preset": "copy"},
            "folds": [
                {"creases_mm": one, "to_deg": 180} for one in (sides, along_middle(BOTTOM).tolist())
            ],
        }
    )
