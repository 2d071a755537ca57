"""A scripted folder. It sees what a policy sees, and answers with actions.

The left hand slides its nail under the flap, pinches it and carries it over. The right hand comes
down behind the crest under force control, and runs along the fold to both ends. The left one lets
go as the verified travel grows.
"""

from dataclasses import dataclass, field

import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.robots.cell import CONTROL_S, Cell
from foldpress.robots.fingertips import PAD_CENTRE, PAD_RADIUS, TIGHTEST, WIDEST
from foldpress.robots.sight import FAST, LEFT, RIGHT, Sight, locate

TILT, TURNED = np.radians(35), 0.7
"""A hand leans outward by the first, beyond which a wide one meets the table. From the second share
of its way on, the pinch leans inward."""
REACHES, LEANS = (0.055, 0.075), (np.radians(65), np.radians(48))
"""How far it leans, if it can, for flaps that reach so many metres. More upright, it would crease a
short flap at the fingers. Flatter, it would buckle a long one, which has room to bend anyway."""
SCOOPING, CREASING = 0.04, 0.06
"""Speeds in m/s: under the paper's edge, and along a crease."""
CLEAR, RUN_UP, SCRAPE, BITE = 0.045, 0.012, 5e-4, 0.017
"""Metres: the height at which hands travel, how far from the edge the nail comes down, how far it
is sent into the table, and how far the edge rides up it before the pinch."""
LOWER_S, CLOSE_S, CARRY_S, SETTLE_S = 0.75, 0.5, 1.8, 0.5
HOVER, SLACK, BOW = 0.007, 0.001, 0.12
"""The height in metres at which the pinch waits, and the metres of paper that its bend there takes.
On the way over, the pinch comes in by the third share, so that the paper is never taut."""
STEERING, LIP, STEER = (0.005, 0.02), 0.1, 0.3
"""Between the first heights in metres, the lip lies inside the coming crease by the second share of
the loop's height. In each step the pinch makes up for the third share of what it is off."""
AJAR = 0.003
"""Metres. Fingers this far open let the paper go, and do not lift it."""
INSET, CREST, BESIDE = 0.006, 0.8, 0.016
"""The pad runs the first many metres inside the lip, or the second share of its own height. The
lip is that within the third many metres of it."""
DESCENT, GIVE, TOUCHING = 0.04, 3e-4, 0.05
"""The pad's top speed downward in m/s, the metres that it moves in a step for each newton that it
lacks (about half of what the wrist gives), and the newtons from which it is on the paper."""
SOFT = 0.003
"""Metres. A loop that is higher is soft, so the pad moves that much further for each newton."""
DOWN, LAYER, END = 0.0012, 4e-4, 0.004
"""Metres. The pad is on a closed fold below the first, with the second more for each further layer
of the flap. It stops the third short of each end."""
BEARING, CRAWL = 0.6, 0.25
"""The pad moves on from the first share of its load, at the second of its speed until down."""
PATIENCE_S, HEADWAY, RISE, MOST_LOAD = 0.4, 3e-4, 1.4, 16.0
"""After the first time without the second many metres of descent, the load rises by the third
factor, up to the fourth."""
GIVE_UP_S = 8.0
"""In any one phase, beside the time that its way takes."""
PICKING = ("reach", "lower", "scoop", "pinch", "carry", "settle")
PRESSING = ("poise", "seat", "to_start", "travel")
PHASES = (*PICKING, *PRESSING, "lift", "withdraw", "done")


@dataclass
class ExpertState:
    load: float
    fold: int = 0
    phase: str = "reach"
    elapsed: float = 0.0
    frame: list[float] = field(default_factory=list)
    """Where the sheet's frame is: x, y and a turn."""
    start: list[float] = field(default_factory=list)
    """The station and the offset at which the fingers closed."""
    slack: float = SLACK
    station: float = 0.0
    travel: float = 0.0
    """Metres along the crease that the pad has gone while it was down and loaded."""
    strength: float = 0.0
    """That of the pinch, which falls as the travel grows."""
    lowest: float = 1.0
    idle: float = 0.0
    stuck: str | None = None
    """The first phase that got nowhere."""


class Expert:
    def __init__(self, cell: Cell, load: float, *, rises: bool = True, waits: bool = False) -> None:
        """It makes the valley folds that the motions begin with, pressing with `load` at first.

        If it `waits`, it goes no further than the loop.
        """
        self._layout, self._most_lean = cell.layout, cell.hands[LEFT].lean
        self._load, self.state = load, ExpertState(load)
        self._most_load, self._waits = load * (MOST_LOAD if rises else 1), waits

    @property
    def done(self) -> bool:
        return self.state.phase == "done" and self.state.fold + 1 >= len(self._layout.folds)

    def __call__(self, seen: Arrays) -> Floats:
        if self.state.phase == "done" and not self.done:
            self.state = ExpertState(self._load, self.state.fold + 1)
        if not self._layout.folds:
            return np.zeros(14)
        state, fold = self.state, self._layout.folds[self.state.fold]
        state.frame, state.elapsed = state.frame or locate(fold, seen), state.elapsed + CONTROL_S
        sight = Sight(fold, state.frame, seen)
        sight.open(RIGHT, 0.0)
        sight.open(LEFT, state.strength * TIGHTEST if state.strength else AJAR)
        if state.phase in PRESSING:
            finished = self._press(sight)
        else:
            finished = self._pick(sight) if state.phase in PICKING else self._leave(sight)
        if state.phase != "done" and not (self._waits and state.phase == "settle"):
            if not finished and state.elapsed > GIVE_UP_S + np.ptp(sight.ends) / CREASING:
                state.stuck, finished = state.stuck or state.phase, True
            if finished:
                state.phase, state.elapsed = PHASES[PHASES.index(state.phase) + 1], 0.0
        return sight.action.ravel().clip(-1, 1)

    def _pick(self, sight: Sight) -> bool:
        state, (station, reach) = self.state, sight.edge
        sight.move(RIGHT, *self._layout.waiting(RIGHT))
        if state.phase in ("carry", "settle"):
            return self._carry(sight)
        closed = min(1.0, state.elapsed / CLOSE_S) if state.phase == "pinch" else 0.0
        opening = WIDEST + closed * (TIGHTEST - WIDEST)
        sight.open(LEFT, opening)
        axes, nail = sight.leaning(TILT), np.array([max(opening, 0), 0, 0])
        match state.phase:
            case "reach":
                return sight.move(LEFT, sight.point(station, reach + RUN_UP, CLEAR), axes, nail)
            case "lower":
                place = sight.point(station, reach + RUN_UP, -SCRAPE)
                return sight.move(LEFT, place, axes, nail, FAST / 2) and state.elapsed > LOWER_S
            case "scoop":
                sight.move(LEFT, sight.point(station, 0, -SCRAPE), axes, nail, SCOOPING)
                state.start = [station, float(sight.line.offset(sight.tip(LEFT, nail)))]
                return sight.bite() > BITE or state.start[1] < reach / 3
        sight.move(LEFT, sight.point(station, state.start[1], AJAR), axes, nail)
        state.strength = closed
        return state.elapsed > 1.4 * CLOSE_S

    def _carry(self, sight: Sight) -> bool:
        """Along an arc about the line, to where the pinched paper belongs."""
        state = self.state
        share = min(1.0, state.elapsed / CARRY_S) if state.phase == "carry" else 1.0
        share = share * share * (3 - 2 * share)
        station, free = sight.pinched()  # anew each time, since it may slip
        free = max(free, PAD_RADIUS)
        hover = min(HOVER, free / 3)
        ends = [
            complex(state.start[1], AJAR),
            complex(state.slack - np.sqrt(free**2 - hover**2), hover),
        ]
        radius = np.interp(share, (0, 1), np.abs(ends)) * (1 - BOW * np.sin(np.pi * share))
        place = radius * np.exp(1j * np.interp(share, (0, 1), np.angle(ends)))
        station = state.start[0] + share * (station - state.start[0])
        axes = sight.leaning(float(np.interp(share, (0, TURNED), (TILT, -self._lean(sight)))))
        there = sight.move(LEFT, sight.point(station, place.real, place.imag), axes)
        return there and state.elapsed >= (CARRY_S if state.phase == "carry" else SETTLE_S)

    def _lean(self, sight: Sight) -> float:
        return min(self._most_lean, float(np.interp(sight.edge[1], REACHES, LEANS)))

    def _press(self, sight: Sight) -> bool:
        state, (first, last) = self.state, sight.ends
        if state.phase in ("poise", "seat"):
            self._carry(sight)
        if state.phase == "poise":
            top = sight.points[:, 2].max()
            state.station = (first + last) / 2
            return self._send_pad(sight, top, top + 2 * PAD_RADIUS)

        force = float(sight.forces[RIGHT, :, 2].sum())
        height = sight.tip(RIGHT, PAD_CENTRE, "hands")[2] - PAD_RADIUS
        loaded = force > BEARING * state.load or (height < DOWN / 4 and force == 0)
        down = height < DOWN + LAYER * (sight.layers - 1)
        if state.phase == "seat" and force > TOUCHING and STEERING[0] < height < STEERING[1]:
            state.slack -= STEER * (sight.lip(state.station, BESIDE) + LIP * height)
        goal = {"seat": state.station, "to_start": first + END, "travel": last - END}[state.phase]
        stride = CREASING * CONTROL_S * loaded * (1.0 if down else CRAWL)
        step = float(np.clip(goal - state.station, -stride, stride))
        state.station += step
        state.travel += step * (state.phase == "travel" and down)
        state.strength = max(0.0, 1 - state.travel / max(last - first - 4 * END, END))

        if force > TOUCHING and not down and height > state.lowest - HEADWAY:
            state.idle += CONTROL_S
        else:
            state.idle, state.lowest = 0.0, float(height)
        if resting := state.idle > PATIENCE_S:
            state.load, state.idle = min(RISE * state.load, self._most_load), 0.0
        sink = DESCENT * CONTROL_S
        if force > TOUCHING or down:
            give = GIVE * max(1.0, height / SOFT)
            sink = float(np.clip(give * (state.load - force), -sink, sink))
        # Beyond the paper's end only the table bears the pad, and no force is felt.
        level = max(sight.tip(RIGHT, PAD_CENTRE)[2] - sink, PAD_RADIUS - 3 * GIVE * state.load)
        self._send_pad(sight, height, level)
        return bool((resting or (loaded and down)) and abs(goal - state.station) < 1e-9)

    def _send_pad(self, sight: Sight, height: float, level: float) -> bool:
        """Behind the lip as that is now, given the loop's height under the pad."""
        station = self.state.station
        inset = np.clip(CREST * height, INSET, sight.edge[1] / 3)
        offset = min(sight.lip(station, BESIDE), INSET) - float(inset)
        return sight.move(RIGHT, sight.point(station, offset, level), _pressing(sight), PAD_CENTRE)

    def _leave(self, sight: Sight) -> bool:
        state, (station, reach) = self.state, sight.edge
        state.strength = 0.0
        if state.phase == "lift":
            place = sight.point(state.station, 0, CLEAR)
            return sight.move(RIGHT, place, _pressing(sight), PAD_CENTRE)
        waiting = self._layout.waiting(RIGHT)
        sight.move(RIGHT, *waiting)
        away = np.linalg.norm(sight.tip(RIGHT) - waiting[0]) < CLEAR
        # Straight back from the line first, which draws the lower finger from under the flap.
        back = -reach - BITE
        low = state.phase == "withdraw" and sight.line.offset(sight.tip(LEFT)) > back + END
        place = sight.point(station, back, HOVER if low else CLEAR)
        return sight.move(LEFT, place, sight.leaning(-self._lean(sight))) and bool(away) and not low


def _pressing(sight: Sight) -> Floats:
    """The right hand's axes. It leans away from the left, and opens along the line."""
    across, other, along = sight.leaning(TILT).T
    side = 1 if other @ sight.pose(RIGHT)[1][:, 0] > 0 else -1
    return np.column_stack([side * other, -side * across, along])
