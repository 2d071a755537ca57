"""The picking hand: it slides its nail under a flap, pinches it, and carries it over."""

from dataclasses import dataclass, replace

import numpy as np

from foldpress.arrays import Floats
from foldpress.hands.cell import CONTROL_S
from foldpress.hands.chart import Laid
from foldpress.hands.fingertips import PAD_CENTRE, PAD_RADIUS, TIGHTEST, WIDEST
from foldpress.hands.holds import ease
from foldpress.hands.stance import Stance
from foldpress.hands.steering import FAST, Goal, Steering
from foldpress.hands.swing import HEADROOM
from foldpress.sheet.hinges import wrap

LANDING_LEAN = np.radians(65)
"""How far it leans inward as it lands, if it can. More upright, it would crease the flap at the
fingers."""
TURNED = 0.8
"""The share of the carry after which it does. It gets there gently, or an arm would overshoot."""
RUN_UP = 0.012
"""Metres from the paper's edge at which the nail comes down."""
SCRAPE = 0.0015
"""Metres by which it is sent into the table."""
UNDER = 0.02
"""Metres that it keeps under an edge that stands high."""
SKIM = 0.002
"""And that a finger keeps above paper that it is not to drag."""
SCOOPING = 0.05
"""Its speed under the paper, in m/s."""
CAREFUL = 0.02
"""The same after a miss. So slowly, it does not chatter and hop over a thin edge."""
CLOSE_S = 0.5
"""The time in which the fingers close."""
OPENING = 0.03
"""The speed of each, in m/s, as they open again."""
RAISED = 0.006
"""Metres by which they rise as they close, so that the pad clears the table."""
BOW = 0.12
"""On the way over, the pinch comes in by this share, so that the paper is never taut."""
SLACK = 0.001
"""The metres of paper that its bend at the pinch takes."""
PLACING = 0.03
"""Its speed, in m/s, as it slides the flap into its place."""
LANDING_N = 7.0
"""The force with which its pad then pins the base."""
TRAILING = 1.3
"""As a sheet is laid down, the pinch goes this many times its length."""
SINKING = ((0, 0.1, 0.55, 1), (1, 0.85, 0.75, 0))
"""At shares of that way, the shares of its height. The table first drags the sheet's end behind."""
AHEAD = np.radians(25)
"""A hand leans by this before it comes down with a hanging sheet, which then swings behind it."""
ACROSS = np.pi / 2


@dataclass(frozen=True, eq=False)
class Pinch:
    """For one control interval. `points` are the paper's, in the frame of the `hands`."""

    hands: Steering
    stance: Stance
    laid: Laid
    points: Floats

    @property
    def _hand(self) -> int:
        return self.stance.picker

    @property
    def _leans(self) -> tuple[float, float]:
        """Outward as it scoops, and inward as it lands."""
        return self.stance.lean, min(self.hands.builds[self._hand].lean, LANDING_LEAN)

    @property
    def _edge(self) -> Floats:
        """Where the lowest layer of the flap ends now."""
        place = np.array([self.stance.station, self.stance.reach - 0.001])
        return np.asarray(self.laid.paper_at(place, self.laid.moving, self.points)[0])

    def _nail(self, offset: float, height: float, opening: float = WIDEST) -> Goal:
        self.hands.open(self._hand, opening)
        place, point = [self.stance.station, offset, height], [max(opening, 0), 0, 0]
        return Goal(np.array(place), ACROSS, 1j * self._leans[0], np.array(point))

    @property
    def _level(self) -> float:
        """That of the nail: on the table, or between the flap and the paper that stays."""
        roof, laid, nail = self._edge[2], self.laid, self.nail
        under = min(nail[2], roof - UNDER)  # never upward, since the edge rides on it
        if not self.stance.peels:
            return max(-SCRAPE, under)
        way = np.linspace(nail[1], nail[1] - RUN_UP, 3)
        floor = max(laid.top(np.array([nail[0], y]), laid.staying, self.points) for y in way)
        return max(under, min(floor + SKIM, (floor + roof) / 2))

    @property
    def nail(self) -> Floats:
        return self.hands.where(
            self._hand, np.array([max(self.hands.opening(self._hand), 0), 0, 0])
        )

    def beside(self, height: float) -> Goal:
        return self._nail(self.stance.reach + RUN_UP, height)

    def lower(self) -> bool:
        level = self._level
        self.hands.move(self._hand, self.beside(level), FAST / 2 if level < RAISED else FAST)
        point = np.array([WIDEST, 0, 0])
        return bool(self.hands.where(self._hand, point, "hands")[2] < max(level + 1e-3, 2e-4))

    def scoop(self) -> bool:
        """Until the flap's edge is far enough up the nail. An edge that gives way is followed."""
        stance, edge, nail, lean = self.stance, self._edge, self.nail, self._leans[0]
        bite = (edge[1] - nail[1]) / np.sin(lean)
        done = bite > stance.reach - stance.free or nail[1] < stance.free - RUN_UP
        goal = self._nail(nail[1] - RUN_UP * (not done), self._level)
        speed = CAREFUL if stance.careful else SCOOPING
        self.hands.move(self._hand, goal, speed if abs(goal.place[2] - nail[2]) < RAISED else FAST)
        return bool(done and abs(goal.place[2] - nail[2]) < RAISED)

    def close(self, start: Floats, spent: float) -> bool:
        opening = float(np.interp(spent, (0, CLOSE_S), (WIDEST, TIGHTEST)))
        goal = replace(self._nail(0, 0, opening), place=start)
        self.hands.move(self._hand, goal.at(max(start[2], 0) + RAISED))
        return spent > 1.3 * CLOSE_S

    @property
    def pinched(self) -> Floats:
        """Where the paper at the tips ideally lay. It may slip."""
        found = self.laid.pinched(self.hands.where(self._hand, key="hands"), self.points)
        station, free = (self.stance.station, self.stance.free) if found is None else found
        return np.array([station, max(free, PAD_RADIUS)])

    @property
    def _landed(self) -> Goal:
        """With the pad on the bare table, and the pinched paper over the place where it belongs."""
        (station, free), lean = self.pinched, self._leans[1]
        hover = PAD_RADIUS * (1 + np.sin(lean))
        offset = SLACK - np.sqrt(max(free**2 - hover**2, (free / 2) ** 2))
        return Goal(np.array([station, offset, hover]), ACROSS, -1j * lean)

    def carry(self, start: Floats, share: float) -> bool:
        """Along an arc about the line, to just above the base."""
        turned, share, end = ease(share / TURNED), ease(share), self._landed
        floor = self.laid.top(end.place, self.laid.beside, self.points)
        ends = complex(start[1], max(start[2], 0) + RAISED), complex(*end.place[1:]) + 1j * floor
        radius = np.interp(share, (0, 1), np.abs(ends)) * (1 - BOW * np.sin(np.pi * share))
        place = radius * np.exp(1j * np.interp(share, (0, 1), np.angle(ends)))
        lean = np.interp(turned, (0, 1), (self._leans[0], -self._leans[1]))
        goal = Goal(np.array([start[0], place.real, place.imag]), ACROSS, 1j * lean)
        return self.hands.move(self._hand, goal)

    def share_at(self, start: Floats, tips: Floats) -> float:
        """That of the `carry` which has the tips at their angle about the line."""
        first, last = complex(start[1], RAISED), complex(*self._landed.place[1:])
        shares = np.linspace(0, 1, 101)
        angles = np.interp([ease(share) for share in shares], (0, 1), np.angle([first, last]))
        return float(np.interp(np.angle(complex(tips[1], max(tips[2], 0))), angles, shares))

    def _land(self, goal: Goal) -> bool:
        return self.hands.bear(self._hand, goal, LANDING_N, self.hands.support(self._hand))

    def stay(self) -> bool:
        """Bear on the base where it is."""
        return self._land(self.hands.now(self._hand).at(self._landed.place[2]))

    def align(self) -> None:
        """Turn with the base, which may have swung about the pad, or the flap would be twisted."""
        now, goal = self.hands.now(self._hand), self._landed
        yaw, lean = now.yaw + wrap(goal.yaw - now.yaw) / 4, now.lean + (goal.lean - now.lean) / 4
        self._land(replace(now, yaw=yaw, lean=lean).at(goal.place[2]))

    @property
    def misplacement(self) -> Floats:
        """From where it holds the flap to where that belongs, seen from above."""
        return np.asarray(self._landed.place - self.hands.where(self._hand, key="hands"))[:2]

    def place(self, *, stuck: bool) -> None:
        """The pad is smoother than the table, so it slides on the base and keeps that still.

        If it is `stuck`, its command has run ahead, and comes back, or it would later slip too far.
        """
        goal, way = self._landed, self.misplacement
        stride = way / max(2, np.linalg.norm(way) / (PLACING * CONTROL_S))
        place = np.append(self.hands.where(self._hand)[:2] + stride, goal.place[2])
        self._land(goal if stuck else replace(goal, place=place))

    def flip(self, start: Floats, middle: Floats, share: float) -> bool:
        """Lift the pile until it hangs, and lay it down trailing, with its `middle` there."""
        tip, leans = np.array([self.stance.station, self.stance.free]), self._leans
        length = float(np.linalg.norm(self.laid.table - tip, axis=1).max())
        last = np.array([middle[0] + tip[0], middle[1] - tip[1], HEADROOM])
        top = last + np.array([0, TRAILING * (tip[1] - self.laid.table[:, 1].min()), length])
        up, onward = ease(share / 0.4), ease((share - 0.4) / 0.6)
        down = np.array([0, onward, 1 - np.interp(onward, *SINKING)])
        first = start + np.array([0, 0, RAISED])
        lean = leans[0] - (leans[0] + AHEAD) * ease(share / 0.45) - (leans[1] - AHEAD) * onward
        goal = Goal(first + up * (top - first) + down * (last - top), ACROSS, 1j * lean)
        return self.hands.move(self._hand, goal)

    def slide(self, start: Floats, middle: Floats, turn: float, share: float) -> bool:
        """Drag the pile until its middle has a place and has turned by an angle."""
        middle, turn = ease(share) * middle, ease(share) * turn
        tip = complex(*start[:2]) * np.exp(1j * turn) + complex(*middle)
        place = np.array([tip.real, tip.imag, max(start[2], 0) + RAISED])
        lean = 1j * self._leans[0] * np.exp(1j * turn)
        return self.hands.move(self._hand, Goal(place, ACROSS + turn, lean))

    def release(self, start: Floats) -> bool:
        """Rise off the base, open about the lower finger, and draw that out from the paper."""
        hands, hand, stance = self.hands, self._hand, self.stance
        opening, now = max(0.0, hands.opening(hand)), hands.now(hand)
        risen = opening > 0 or hands.where(hand, key="hands")[2] > start[2] + SKIM / 2
        hands.open(hand, wider := min(WIDEST, opening + OPENING * CONTROL_S * risen))
        pad_below = np.cos(now.yaw - np.angle(now.lean)) < 0
        closed, lower = (
            PAD_CENTRE - [gap, 0, 0] if pad_below else np.array([gap, 0, 0]) for gap in (0.0, wider)
        )
        back = (
            now.lean
            / abs(now.lean)
            * (stance.reach - stance.free + 2 * RUN_UP)
            * (opening > RAISED)
        )
        place = start + hands.where(hand, closed) - now.place + [back.real, back.imag, SKIM]
        return (
            hands.move(hand, replace(now, place=place, point=lower), FAST / 2) and opening > RAISED
        )
