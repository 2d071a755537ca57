"""Turn wishes for the robot hands into an action, from one observation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.transform import Rotation

from foldpress.arrays import Arrays, Floats
from foldpress.hands.build import Build, attitude_of, axes_of
from foldpress.hands.cell import CONTROL_S, DEEPEST, STRIDE, TURN
from foldpress.hands.fingertips import TIGHTEST, WIDEST
from foldpress.origami.line import Pose
from foldpress.sheet.hinges import wrap

FAST = 0.18
"""A hand's speed through the air, in m/s."""
ARRIVED = 5e-4
"""Metres within which a command is where it was sent."""
ALIGNED = 0.02
"""And radians."""
TOUCHING = 0.05
"""Newtons from which a finger is on the paper."""
DESCENT = 0.04
"""The top speed, in m/s, at which a hand comes down to bear on the paper."""
GIVE = 2e-4
"""Metres that it moves in a step for each newton that it lacks, well under the wrist's give."""
ROUNDING = 0.5
"""Radians. Hands that have further to turn, or to go round each other, keep their distance."""
UPRIGHT = 0.2
"""Radians of lean to one side, within which a wrist goes straight to its goal."""
ORIGIN = np.zeros(3)


@dataclass(frozen=True, eq=False)
class Goal:
    """Where a point of a hand is to be, and the hand's attitude there, as `axes_of` takes it."""

    place: Floats
    yaw: float
    lean: complex
    point: Floats = field(default_factory=ORIGIN.copy)

    def at(self, height: float) -> "Goal":
        return replace(self, place=np.append(self.place[:2], height))


class Steering:
    """Places and directions are in a `frame` on the table. A hand that is told nothing stays."""

    def __init__(self, observation: Arrays, builds: Sequence[Build]) -> None:
        self._seen, self.builds, self.frame = observation, builds, Pose()
        self.forces: Floats = observation["forces_n"].astype(float)
        self.action = np.zeros((2, 7))
        for hand in range(2):
            self.open(hand, self.opening(hand))

    def _pose(self, hand: int, key: str = "commands") -> tuple[Floats, Floats]:
        row = self._seen[key][hand].astype(float)
        return row[:3], row[3:12].reshape(3, 3)

    def in_world(self, hand: int, point: Floats = ORIGIN, key: str = "hands") -> Floats:
        position, axes = self._pose(hand, key)
        return position + point @ axes.T

    def where(self, hand: int, point: Floats = ORIGIN, key: str = "commands") -> Floats:
        return self.frame.inverse.in_space(self.in_world(hand, point, key))

    def now(self, hand: int, point: Floats = ORIGIN) -> Goal:
        """The goal that a hand's command is at."""
        yaw, lean = attitude_of(self._pose(hand)[1])
        turn = self.frame.turn
        return Goal(self.where(hand, point), yaw - turn, lean * np.exp(-1j * turn), point)

    def support(self, hand: int) -> float:
        """The paper's upward force on both of a hand's fingers."""
        return float(self.forces[hand, :, 2].sum())

    def opening(self, hand: int) -> float:
        return float(self._seen["commands"][hand, 12])

    def open(self, hand: int, opening: float) -> None:
        self.action[hand, 6] = np.interp(opening, (TIGHTEST, WIDEST), (-1, 1))

    def _twist(self, hand: int, yaw: float) -> float:
        """How far a yaw is from that of the hand's home pose."""
        return wrap(yaw + self.frame.turn - self.builds[hand].yaw)

    def _to_turn(self, hand: int, now: Goal, goal: Goal) -> tuple[float, complex]:
        """An arm never turns through the far side of its wrist's range. It comes upright before
        it leans another way, or its forearm might wind up."""
        yaw = self._twist(hand, goal.yaw) - self._twist(hand, now.yaw)
        if not self.builds[hand].arm:
            return wrap(yaw), goal.lean - now.lean
        sideways = abs((now.lean * np.exp(-1j * np.angle(goal.lean))).imag)
        return yaw, goal.lean * (sideways < UPRIGHT) - now.lean

    def move(self, hand: int, goal: Goal, speed: float = FAST) -> bool:
        """Go towards a goal, and say whether the command is there."""
        now, axes, turn = self.now(hand, goal.point), self._pose(hand)[1], self.frame.turn
        yaw, lean = self._to_turn(hand, now, goal)
        angle, way = np.hypot(yaw, abs(lean)), goal.place - now.place
        share = min(1.0, TURN / max(angle, TURN))
        turned = axes_of(
            now.yaw + share * yaw + turn, (now.lean + share * lean) * np.exp(1j * turn)
        )
        rotation = Rotation.from_matrix(turned @ axes.T).as_rotvec()
        shift = Pose(turn=turn).in_space(way / max(1, np.linalg.norm(way) / (speed * CONTROL_S)))
        shift -= (turned - axes) @ goal.point
        self.action[hand, :6] = np.clip([*shift / STRIDE, *rotation / TURN], -1, 1)
        return bool(np.linalg.norm(way) < ARRIVED and angle < ALIGNED)

    def bear(self, hand: int, goal: Goal, load: float, force: float, give: float = GIVE) -> bool:
        """Come down until the paper's `force` is the load, and say whether it is most of it.

        The goal's height is that at which the hand would meet the bare table, where it feels none.
        """
        sink, height = DESCENT * CONTROL_S, self.where(hand, goal.point)[2]
        if force > TOUCHING or height < goal.place[2] + sink:
            sink = float(np.clip(give * max(load - force, -load), -sink, sink))
        level = max(height - sink, lowest := max(goal.place[2] - 5 * GIVE * load, -DEEPEST))
        self.move(hand, goal.at(level))
        return force > 0.7 * load or height < lowest + ARRIVED

    def travel(self, goals: Sequence[Goal], rightward: complex) -> bool:
        """Take both hands to their goals, round each other.

        Arms stay on their own sides, along `rightward`, until their wrists have turned.
        """
        nows = [self.now(hand, goal.point) for hand, goal in enumerate(goals)]
        middles = [build.hull.mean(axis=0) for build in self.builds]

        def middle(hand: int, one: Goal) -> complex:
            offset = axes_of(one.yaw, one.lean) @ (middles[hand] - one.point)
            return complex(*(one.place + offset)[:2])

        here, there = ([middle(hand, one) for hand, one in enumerate(two)] for two in (nows, goals))
        apart, wanted = here[1] - here[0], there[1] - there[0]
        way, arms = float(np.angle(wanted / apart)), self.builds[0].arm
        twists = [abs(self._to_turn(hand, nows[hand], goals[hand])[0]) for hand in range(2)]
        if (max(twists) if arms else abs(way)) < ROUNDING:
            return all([self.move(hand, goal) for hand, goal in enumerate(goals)])  # noqa: C419
        room = sum(
            np.linalg.norm(build.hull - own, axis=1).max()
            for build, own in zip(self.builds, middles, strict=True)
        )
        onward = np.exp(1j * ROUNDING * np.sign(way) * min(1, abs(apart) / room) ** 2)
        half = rightward if arms else apart / abs(apart) * onward
        for hand, (goal, now) in enumerate(zip(goals, nows, strict=True)):
            shift = (sum(there) + (2 * hand - 1) * max(room, abs(wanted)) * half) / 2 - here[hand]
            place = np.array([now.place[0] + shift.real, now.place[1] + shift.imag, goal.place[2]])
            self.move(hand, replace(goal, place=place))
        return False
