"""Turn a wish for a robot hand into an action, from one observation."""

import numpy as np
from scipy.spatial.transform import Rotation

from foldpress.arrays import Arrays, Floats
from foldpress.hands.cell import CONTROL_S, STRIDE, TURN
from foldpress.hands.fingertips import TIGHTEST, WIDEST

LEFT, RIGHT = 0, 1
FAST = 0.16
"""A hand's speed through the air, in m/s."""
ARRIVED = 5e-4
"""Metres within which a command is where it was sent."""
ALIGNED = 0.02
"""And radians."""
ORIGIN = np.zeros(3)


class Steering:
    def __init__(self, observation: Arrays) -> None:
        self._seen, self.action = observation, np.zeros((2, 7))
        self.forces: Floats = observation["forces_n"].astype(float)

    def pose(self, hand: int, key: str = "commands") -> tuple[Floats, Floats]:
        row = self._seen[key][hand].astype(float)
        return row[:3], row[3:12].reshape(3, 3)

    def tip(self, hand: int, tip: Floats = ORIGIN, key: str = "commands") -> Floats:
        position, axes = self.pose(hand, key)
        return position + axes @ tip

    def open(self, hand: int, opening: float) -> None:
        self.action[hand, 6] = np.interp(opening, (TIGHTEST, WIDEST), (-1, 1))

    def move(
        self, hand: int, place: Floats, axes: Floats, tip: Floats = ORIGIN, speed: float = FAST
    ) -> bool:
        """Take a point of a hand towards a place, and say whether its command is there."""
        now = self.pose(hand)[1]
        turn = Rotation.from_matrix(axes @ now.T).as_rotvec()
        turned = turn / max(1, np.abs(turn).max() / TURN)
        way = place - self.tip(hand, tip)
        shift = way / max(1, np.linalg.norm(way) / (speed * CONTROL_S))
        shift -= (Rotation.from_rotvec(turned).as_matrix() @ now - now) @ tip
        self.action[hand, :6] = np.clip([*shift / STRIDE, *turned / TURN], -1, 1)
        return bool(np.linalg.norm(way) < ARRIVED and np.linalg.norm(turn) < ALIGNED)
