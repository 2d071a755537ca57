"""The other hand: its nail pins the pile while the flap is picked, and its pad then presses."""

from dataclasses import dataclass, replace

import numpy as np

from foldpress.arrays import Floats
from foldpress.hands.cell import CONTROL_S
from foldpress.hands.fingertips import PAD_CENTRE, PAD_RADIUS
from foldpress.hands.stance import PRESSING_LEAN, SLIDE, WRIST, Stance
from foldpress.hands.steering import FAST, GIVE, Goal, Steering

PIN_N = 7.0
"""A smaller force lets the sheet swing about the nail."""
PAD_CLEAR = 0.002
"""Metres by which the pad is above the paper that the nail pins."""
SKIM = 0.004
"""The height in metres at which the nail slides in or out under a flap."""
SOFT = 0.003
"""Metres. A loop that is higher is soft, so the pad moves that much further for each newton."""
FOLLOWING = 0.09
"""Its top speed across the table, in m/s. Faster, it would chase a sheet that it has nudged."""
ROOM = 0.013
"""Metres that the pad's centre keeps from the tips of the other hand."""


@dataclass(frozen=True, eq=False)
class Helper:
    """For one control interval."""

    hands: Steering
    stance: Stance

    @property
    def hand(self) -> int:
        return 1 - self.stance.picker

    @property
    def _nail(self) -> Floats:
        """Its tip, with the fingers open just enough."""
        apart = (PAD_RADIUS + PAD_CLEAR) / np.sin(self.stance.pin_lean) - PAD_RADIUS
        return np.array([apart / 2, 0, 0])

    def at_pin(self, height: float, back: float = 0.0) -> Goal:
        """Its nail, some way `back` from the pin."""
        lean, way = self.stance.pin_lean, np.exp(1j * self.stance.azimuth)
        self.hands.open(self.hand, self._nail[0])
        place = complex(*self.stance.pin) + back * way
        return Goal(
            np.array([place.real, place.imag, height]), self.stance.azimuth, way * lean, self._nail
        )

    def pin(self) -> bool:
        """Come straight down, or else slide in under a flap that has been raised."""
        hands, hand, under = self.hands, self.hand, self.stance.under
        goal, force = self.at_pin(0.0), hands.support(hand)
        nail = hands.where(hand, goal.point)
        if nail[2] > 1.5 * SKIM and force < PIN_N / 5:
            hands.move(hand, self.at_pin(SKIM, SLIDE * under), FAST / 2)
            return False
        if under and np.linalg.norm((nail - goal.place)[:2]) > SKIM / 2:
            hands.move(hand, goal.at(SKIM), FAST / 2)
            return False
        return hands.bear(hand, goal, PIN_N, force)

    def stay(self) -> None:
        """Go on bearing where it is, wherever the sheet has been found since."""
        now = self.hands.now(self.hand, self._nail)
        self.hands.bear(self.hand, now.at(0.0), PIN_N, self.hands.support(self.hand))

    def unpin(self, height: float) -> bool:
        """Lift, slide out from under the loop, and rise."""
        pin = self.at_pin(SKIM)
        now, way = self.hands.now(self.hand, pin.point), pin.lean / abs(pin.lean)
        back = (complex(*(now.place - pin.place)[:2]) / way).real
        rise = height - now.place[2] if back > SLIDE else max(0.0, SKIM - now.place[2])
        shift = way * (rise / 2 if back > SLIDE else SLIDE * (rise < SKIM / 2))
        goal = replace(now, place=now.place + np.array([shift.real, shift.imag, rise]))
        self.hands.move(self.hand, goal, FAST if back > SLIDE else FAST / 2)
        return bool(back > SLIDE and rise < SKIM)

    def stand_aside(self, stations: Floats, home: Floats, height: float) -> bool:
        """Go beyond some stations on the nearer side, and lean that way. An arm goes `home`."""
        now = self.hands.now(self.hand)
        if self.hands.builds[self.hand].arm:
            place = np.append(home * (1 + 2 * SLIDE / np.linalg.norm(home)), 4 * height)
            return self.hands.move(self.hand, Goal(place, now.yaw, 0j))
        wrist = now.place[0] + WRIST * now.lean.real
        side = 1 if wrist > self.stance.station else -1
        place = np.array([(side * stations).max() * side + side * SLIDE, now.place[1], height])
        return self.hands.move(self.hand, Goal(place, now.yaw, side * PRESSING_LEAN))

    def _pad(self, place: Floats) -> Goal:
        """It opens along the line, and stays behind the other hand's tips."""
        hands, hand = self.hands, self.hand
        hands.open(hand, 0.0)
        other = hands.where(1 - hand)
        beside = np.interp(abs(place[0] - other[0]), (ROOM, 3 * ROOM), (0, 4 * ROOM))
        offset = max(place[1], other[1] + ROOM - beside)
        return Goal(
            np.array([place[0], offset, place[2]]),
            self.stance.pad_yaw,
            1j * PRESSING_LEAN,
            PAD_CENTRE,
        )

    def poise(self, tip: Floats) -> bool:
        """It first crosses the line where it is, so that it comes from the far side of the loop."""
        goal = self._pad(tip + np.array([0, 0, 2 * PAD_RADIUS]))
        now = self.hands.now(self.hand, PAD_CENTRE)
        if now.lean.imag < PRESSING_LEAN / 2 or now.place[2] < goal.place[2] - PAD_RADIUS:
            across = max(now.place[1], 0.0) if now.place[2] > 2 * PAD_RADIUS else now.place[1]
            place = np.array([now.place[0], across, goal.place[2]])
            turning = now.place[1] > -ROOM
            self.hands.move(self.hand, replace(goal if turning else now, place=place))
            return False
        return self.hands.move(self.hand, goal)

    def skim(self, tip: Floats) -> bool:
        """Go there just above the paper, or an opened crease would fling its base shut again."""
        return self.hands.move(self.hand, self._pad(tip).at(PAD_RADIUS + SKIM), FAST / 2)

    def press(self, spot: Floats, height: float, load: float, force: float) -> None:
        """A pad that has slipped off onto the table would shove the paper, so it steps back on."""
        goal, now = self._pad(np.append(spot, PAD_RADIUS)), self.hands.where(self.hand, PAD_CENTRE)
        way = (goal.place - now)[:2]
        stride = way / max(1, np.linalg.norm(way) / (FOLLOWING * CONTROL_S))
        if height < 0:
            self.hands.move(self.hand, replace(goal, place=now).at(PAD_RADIUS + SKIM / 2))
        else:
            goal = replace(goal, place=np.append(now[:2] + stride, PAD_RADIUS))
            self.hands.bear(self.hand, goal, load, force, GIVE * max(1.0, height / SOFT))

    def lift(self, height: float) -> bool:
        """Up and outward, away from the flap as that springs."""
        now = self.hands.now(self.hand, PAD_CENTRE)
        offset = now.place[1] if now.place[2] < 2 * PAD_RADIUS else height / 2
        return self.hands.move(self.hand, self._pad(np.array([now.place[0], offset, height])))
