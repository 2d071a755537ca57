"""The carton, as a blank and as the jig has erected it."""

from functools import cache

import numpy as np

from foldpress import Sheet
from foldpress.arrays import Floats
from foldpress.envs.handling.made import made_by_jig

HALVES, WALLS, FLAPS = np.array([120, 90]), np.array([80, 82]), np.array([70, 88])
"""In mm along x and along y: half the floor, and the wall and the flap beyond it. The flaps along x
are the short ones. The others' walls are higher by the board's thickness, so that they lie on top.
"""
MIDDLE = HALVES + WALLS + FLAPS
WAYS = np.array([[-1, 0], [1, 0], [0, -1], [0, 1]])
"""From the middle of the blank to each flap."""


def on_flap(way: Floats, depth: float, aside: float = 0.0) -> Floats:
    """A point of the blank, at a share of a flap's `depth`, and of half its width `aside`."""
    return np.asarray(MIDDLE + way * (HALVES + WALLS + depth * FLAPS) + way[::-1] * aside * HALVES)


@cache
def standing_carton() -> Sheet:
    """Its long walls have tabs, which are glued inside the short ones."""
    (x, y), (left, near), (right, far) = HALVES, HALVES + WALLS, MIDDLE
    quarter = [(right, y - 4), (left, y - 4), (left, y), (x - 2, y), (x - 2, y + 4)]
    quarter += [(x + 28, y + 10), (x + 28, near - 16), (x - 2, near - 10), (x - 2, far)]
    signs = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
    outline = np.vstack([(quarter * one)[:: one.prod()] for one in signs]) + MIDDLE
    lines = [
        (x, y, x, -y),
        (left, y - 4, left, 4 - y),
        (x - 2, y, 2 - x, y),
        (x - 2, near, 2 - x, near),
    ]
    scores = [np.multiply(line, side) for line in lines for side in (1, -1)]
    scores += [np.tile(one, 2) * (x - 2, y + 4, x - 2, near - 10) for one in signs]
    patch = np.array([(x + 4, y + 14), (x + 24, y + 14), (x + 24, near - 20), (x + 4, near - 20)])
    turns = [MIDDLE + WAYS[2:] * y, MIDDLE + signs * (x - 2, y + 30), MIDDLE + WAYS[:2] * x]
    blank = {
        "outline_mm": outline.tolist(),
        "scores_mm": [[*(line + np.tile(MIDDLE, 2)).tolist(), 90] for line in scores],
        "glue_mm": [(MIDDLE + patch * one).tolist() for one in signs],
    }
    folds = [{"creases_mm": points.tolist(), "to_deg": 90} for points in turns]
    return made_by_jig({"sheet": blank, "paper": {"preset": "e_flute"}, "folds": folds})
