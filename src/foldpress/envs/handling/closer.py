"""The expert of the carton."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from foldpress.envs.handling.carton_blank import (
    HALVES,
    MIDDLE,
    WAYS,
    on_flap,
)
from foldpress.envs.handling.routine import Routine
from foldpress.hands.fingertips import TIGHTEST
from foldpress.programs.robots.gestures import FLAT, SLIDING, SLIGHT, Follow, Travel
from foldpress.programs.robots.overview import ABOVE, Stance
from foldpress.programs.robots.script import Phase
from foldpress.programs.robots.stance import approach, leave

if TYPE_CHECKING:
    from foldpress.envs.environment import PaperEnv

OVERBENT, LEVER = np.radians(135), 0.7
"""The expert bends the short flaps so far, and pushes at this share of a flap's depth."""


class Closer(Routine):
    """The hands push opposite flaps together, so that the carton stays where it is."""

    def __init__(self, env: "PaperEnv") -> None:
        super().__init__(env)
        self.moves = [partial(self._close, 0, OVERBENT), leave, partial(self._close, 1, np.pi / 2)]

    def _close(self, axis: int, angle: float) -> list[Phase]:
        ways = WAYS[2 * axis :][:2]
        self.face("carton", MIDDLE, MIDDLE + ways[1] * HALVES, Stance(1, (np.pi / 2, -np.pi / 2)))
        goals, arcs = [], []
        for hand, (way, side) in enumerate(zip(ways, (-1, 1), strict=True)):
            hinge, tip = self.seen("carton", np.array([on_flap(way, one) for one in (0, LEVER)]))
            (x, y, z), radius = hinge.tolist(), float(np.linalg.norm(tip - hinge))
            start = np.arctan2(side * (y - tip[1]), tip[2] - z) - ABOVE / radius
            turns = np.linspace(start, angle, 16)
            ys, zs = y - side * radius * np.sin(turns), z + radius * np.cos(turns)
            leans = side * np.clip(np.pi / 2 - turns, SLIGHT / 2, FLAT)
            path = [[x, *point, TIGHTEST] for point in np.column_stack([ys, zs, leans]).tolist()]
            goals.append(Travel(hand, x, ys[0], leans[0]))
            arcs.append(Follow(hand, path, 2 * SLIDING))
        return [*approach(self.view, *goals), Phase("close", [*arcs])]
