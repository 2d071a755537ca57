"""The left robot hand: it slides its nail under a flap, pinches it and carries it over."""

from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Floats
from foldpress.hands.fingertips import PAD_RADIUS, TIGHTEST, WIDEST
from foldpress.hands.holds import ease
from foldpress.hands.interface import Sight
from foldpress.hands.steering import FAST, LEFT, Steering
from foldpress.origami.line import FoldLine
from foldpress.origami.sequence import Motion

TILT = np.radians(35)
"""A hand leans outward by this, beyond which a wide one meets the table."""
TURNED = 0.7
"""From this share of its way on, the pinch leans inward."""
LEANS = ((0.055, 0.075), (np.radians(65), np.radians(48)))
"""For flaps that reach so many metres, how far it leans then, if it can. More upright, it would
crease a short flap at the fingers. Flatter, it would buckle a long one."""
CLEAR = 0.045
"""The height in metres at which hands travel."""
RUN_UP = 0.012
"""Metres from the paper's edge at which the nail comes down."""
SCRAPE = 5e-4
"""Metres by which it is sent into the table."""
SCOOPING = 0.04
"""Its speed under the paper's edge, in m/s."""
BITE = 0.017
"""Metres that the edge rides up it before the pinch."""
LOWER_S = 0.75
"""The least time for coming down, in which the hand catches up with its command."""
CLOSE_S = 0.5
"""The time in which the fingers close."""
HOVER = 0.007
"""The height in metres at which the pinch waits for the pad."""
SLACK = 0.001
"""The metres of paper that its bend there takes, before that has been seen."""
BOW = 0.12
"""On the way over, the pinch comes in by this share, so that the paper is never taut."""
AJAR = 0.003
"""Metres. Fingers this far open let the paper go, and do not lift it."""
EDGE = 0.002
"""Metres. Corners that are this near to the farthest one make an edge with it."""
UP = np.array([0.0, 0.0, 1.0])


@dataclass
class PinchState:
    part: str = "reach"
    began: float = 0.0
    """When that part of the pick began."""
    start: tuple[float, float] = (0.0, 0.0)
    """The station and the offset at which the fingers closed."""
    slack: float = SLACK


def leaning(line: FoldLine, tilt: float) -> Floats:
    """A hand's axes, with its nail outward and its wrist leaning that way."""
    outward = np.append(line.outward, 0)
    along = -np.cos(tilt) * UP - np.sin(tilt) * outward
    across = np.cos(tilt) * outward - np.sin(tilt) * UP
    return np.column_stack([across, np.cross(along, across), along])


class Pinch:
    """Places are a station along the fold's line, an offset towards the flap, and a height."""

    def __init__(self, fold: Motion, most_lean: float) -> None:
        self._before, self._line = fold.before, fold.line
        corners = fold.after.flap(fold.fold or 0).corners
        reaches = -fold.line.offset(corners)
        farthest = fold.line.station(corners[reaches > reaches.max() - EDGE])
        self._station, self._reach = float(farthest.min() + farthest.max()) / 2, reaches.max()
        self._lean = min(most_lean, float(np.interp(self._reach, *LEANS)))

    def _point(self, station: float, offset: float, height: float) -> Floats:
        return np.append(self._line.point(station, offset), height)

    def _lay(self, seen: Sight) -> Floats:
        """Where each vertex ideally lay before this fold."""
        flat = seen.mesh.points
        return self._before.on_table(flat, self._before.facets_at(flat))

    def pick(self, hands: Steering, seen: Sight, state: PinchState, elapsed: float) -> bool:
        spent, station, beside = elapsed - state.began, self._station, self._reach + RUN_UP
        closed = min(1.0, spent / CLOSE_S) * (state.part == "pinch")
        opening = WIDEST + closed * (TIGHTEST - WIDEST)
        hands.open(LEFT, opening)
        way = leaning(self._line, TILT), np.array([max(opening, 0), 0, 0])
        match state.part:
            case "reach":
                done, part = hands.move(LEFT, self._point(station, beside, CLEAR), *way), "lower"
            case "lower":
                there = hands.move(LEFT, self._point(station, beside, -SCRAPE), *way, FAST / 2)
                done, part = there and spent > LOWER_S, "scoop"
            case "scoop":
                hands.move(LEFT, self._point(station, 0, -SCRAPE), *way, SCOOPING)
                state.start = station, float(self._line.offset(hands.tip(LEFT, way[1])))
                done = self._bite(hands, seen) > BITE or state.start[1] < self._reach / 3
                part = "pinch"
            case _:
                hands.move(LEFT, self._point(*state.start, AJAR), *way)
                return spent > 1.4 * CLOSE_S
        if done:
            state.part, state.began = part, elapsed
        return False

    def _bite(self, hands: Steering, seen: Sight) -> float:
        """How far the flap's edge is up the fingers."""
        line, table, (position, axes) = self._line, self._lay(seen), hands.pose(LEFT, "hands")
        nearest = np.linalg.norm(table - line.point(self._station, self._reach), axis=1).argmin()
        inside = self._reach - line.offset(table[nearest])
        return float((position - seen.points[nearest]) @ axes[:, 2] + inside)

    def carry(self, hands: Steering, seen: Sight, state: PinchState, share: float) -> bool:
        """Along an arc about the line, to where the pinched paper belongs."""
        share, (station, free) = ease(share), self._pinched(hands, seen)
        hover = min(HOVER, free / 3)
        ends = [
            complex(state.start[1], AJAR),
            complex(state.slack - np.sqrt(free**2 - hover**2), hover),
        ]
        radius = np.interp(share, (0, 1), np.abs(ends)) * (1 - BOW * np.sin(np.pi * share))
        place = radius * np.exp(1j * np.interp(share, (0, 1), np.angle(ends)))
        station = state.start[0] + share * (station - state.start[0])
        axes = leaning(self._line, float(np.interp(share, (0, TURNED), (TILT, -self._lean))))
        return hands.move(LEFT, self._point(station, place.real, place.imag), axes)

    def _pinched(self, hands: Steering, seen: Sight) -> tuple[float, float]:
        """The station and the offset, before folding, of the paper at the tips. It may slip."""
        line, table, (position, axes) = self._line, self._lay(seen), hands.pose(LEFT, "hands")
        away = position - seen.points
        nearest = np.where(line.offset(table) > 0, np.linalg.norm(away, axis=1), np.inf).argmin()
        station = line.station(table[nearest]) + away[nearest, :2] @ line.along
        offset = line.offset(table[nearest]) - away[nearest] @ axes[:, 2]
        return float(station), max(float(offset), PAD_RADIUS)

    def withdraw(self, hands: Steering) -> bool:
        """Straight back from the line first, which draws the lower finger from under the flap."""
        back = -self._reach - BITE
        low = self._line.offset(hands.tip(LEFT)) > back + PAD_RADIUS
        place = self._point(self._station, back, HOVER if low else CLEAR)
        return hands.move(LEFT, place, leaning(self._line, -self._lean)) and not low
