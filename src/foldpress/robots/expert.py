"""A scripted folder. It sees what a policy sees, and answers with actions.

The left hand slides its nail under the flap, pinches it and carries it over. The right hand comes
down behind the crest under force control, and runs along the fold to both ends. The left one lets go
as the verified travel grows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from foldpress.arrays import Arrays, Floats
from foldpress.origami.line import FoldLine
from foldpress.origami.sequence import Motion
from foldpress.robots.cell import CONTROL_S, STRIDE, TURN
from foldpress.robots.fingertips import PAD_CENTRE, PAD_RADIUS, TIGHTEST, WIDEST

TILT = np.radians(35)
"""From upright. Any more, and a Panda's wide hand meets the table."""
FAST, SCOOPING, CREASING = 0.16, 0.04, 0.06
"""Speeds in m/s: in the air, under the paper's edge, and along a crease."""
CLEAR, RUN_UP, BITE = 0.045, 0.012, 0.017
"""Metres: the height at which hands travel, how far from the edge the nail comes down, and how far
the edge rides up it before the pinch."""
CLOSE_S, CARRY_S, SETTLE_S = 0.5, 1.8, 0.5
HOVER, SLACK, BOW = 0.009, 0.002, 0.2
"""The height in metres at which the pinch waits, and the metres of paper that its bend there takes.
On the way over, the pinch comes in by the third share, so that the paper is never taut."""
INSET, CREST = 0.006, 0.8
"""The pad runs the first many metres inside the lip, or the second share of its own height."""
DESCENT, GIVE = 0.04, 3e-4
"""The pad's top speed downward in m/s, and the metres that it moves in a step for each newton that
it lacks. That is about half of what the wrist gives."""
DOWN, END = 0.0012, 0.004
"""Metres. The pad is on a closed fold below the first, and stops the second short of each end."""
PATIENCE_S, RISE, MOST_LOAD = 0.4, 1.4, 16.0
"""The load rises by the second factor after the first time without headway, up to the third times."""
GIVE_UP_S = 12.0
"""In any one phase."""
PHASES = (
    "reach",
    "lower",
    "scoop",
    "pinch",
    "carry",
    "settle",
    "poise",
    "seat",
    "to_start",
    "travel",
    "lift",
    "withdraw",
    "done",
)
UP = np.array([0.0, 0.0, 1.0])


@dataclass
class ExpertState:
    load: float
    fold: int = 0
    phase: str = "reach"
    elapsed: float = 0.0
    frame: list[float] = field(default_factory=list)
    """Where the sheet's frame is: x, y and a turn."""
    pinch: list[float] = field(default_factory=list)
    """Where the pinch began, as a station, an offset and a height, and the paper from the line to it."""
    station: float = 0.0
    travel: float = 0.0
    lowest: float = 1.0
    idle: float = 0.0
    stuck: str | None = None
    """The first phase that got nowhere."""


class Expert:
    def __init__(self, motions: Sequence[Motion], load: float) -> None:
        """It makes the valley folds that the motions begin with, pressing with `load` at first."""
        kinds = [one.kind for one in motions]
        self._folds = motions[: next((i for i, k in enumerate(kinds) if k != "fold"), len(kinds))]
        self._load, self.state = load, ExpertState(load)

    @property
    def done(self) -> bool:
        return self.state.phase == "done" and self.state.fold + 1 >= len(self._folds)

    @property
    def strength(self) -> float:
        """That of the pinch, which falls as the verified travel grows."""
        if not 3 <= PHASES.index(self.state.phase) <= PHASES.index("travel"):
            return 0.0
        return max(
            0.0,
            1 - self.state.travel / (np.ptp(self._folds[self.state.fold].after.spans()) - 4 * END),
        )

    def __call__(self, seen: Arrays) -> Floats:
        if self.state.phase == "done" and not self.done:
            self.state = ExpertState(self._load, self.state.fold + 1)
        state = self.state
        if not state.frame:
            state.frame = self._locate(seen)
        state.elapsed += CONTROL_S
        scene, phase = _Scene(self._folds[state.fold], state.frame, seen), PHASES.index(state.phase)
        finished = self._pick(scene) if phase <= PHASES.index("settle") else self._press(scene)
        if state.elapsed > GIVE_UP_S and not finished and state.phase != "done":
            state.stuck, finished = state.stuck or state.phase, True
        if finished and state.phase != "done":
            state.phase, state.elapsed = PHASES[phase + 1], 0.0
        return scene.action.ravel().clip(-1, 1)

    def _locate(self, seen: Arrays) -> list[float]:
        before, flat = self._folds[self.state.fold].before, seen["flat_m"].astype(float)
        facets = before.facets_at(flat)
        still = np.array([not facet.carried_by for facet in before.facets])[facets]
        ideal, actual = flat[still] @ [1, 1j], seen["points_m"][still, :2] @ [1, 1j]
        turn = np.angle(np.vdot(ideal - ideal.mean(), actual - actual.mean()))
        origin = actual.mean() - ideal.mean() * np.exp(1j * turn)
        return [float(origin.real), float(origin.imag), float(turn)]

    def _pick(self, scene: "_Scene") -> bool:
        state, station, reach = self.state, *scene.edge
        scene.move(1, scene.point(scene.middle, reach + 0.1, 2 * CLEAR), scene.pressing, 0.0)
        axes, nail = scene.leaning(TILT), np.array([WIDEST, 0, 0])
        match state.phase:
            case "reach":
                return scene.move(
                    0, scene.point(station, reach + RUN_UP, CLEAR), axes, WIDEST, nail
                )
            case "lower":
                return (
                    scene.move(
                        0, scene.point(station, reach + RUN_UP, -5e-4), axes, WIDEST, nail, FAST / 2
                    )
                    and state.elapsed > 0.75
                )
            case "scoop":
                scene.move(0, scene.point(station, 0, -5e-4), axes, WIDEST, nail, SCOOPING)
                state.pinch = [station, scene.offset_of(0, nail), 0.003, 0.0]
                return scene.bite > BITE or state.pinch[1] < reach / 3
            case "pinch":
                opening = float(np.interp(state.elapsed, (0, CLOSE_S), (WIDEST, TIGHTEST)))
                scene.move(
                    0,
                    scene.point(*state.pinch[:3]),
                    axes,
                    opening,
                    np.array([max(opening, 0), 0, 0]),
                )
                state.pinch[3] = reach - scene.bite
                return state.elapsed > CLOSE_S + 0.2
        share = min(1.0, state.elapsed / CARRY_S) if state.phase == "carry" else 1.0
        share, (_, offset, height, free) = share * share * (3 - 2 * share), state.pinch
        first, last = complex(offset, height), complex(SLACK - free, HOVER)
        radius = np.interp(share, (0, 1), np.abs([first, last])) * (1 - BOW * np.sin(np.pi * share))
        place = radius * np.exp(1j * np.interp(share, (0, 1), np.angle([first, last])))
        there = scene.move(
            0,
            scene.point(station, place.real, place.imag),
            scene.leaning(TILT * (1 - 2 * share)),
            TIGHTEST,
        )
        return there and state.elapsed >= (CARRY_S if state.phase == "carry" else SETTLE_S)

    def _press(self, scene: "_Scene") -> bool:
        state, (first, last) = self.state, scene.ends
        scene.action[0, 6] = np.interp(
            self.strength * TIGHTEST if self.strength else 0.003, (TIGHTEST, WIDEST), (-1, 1)
        )
        if state.phase == "poise":
            state.station, top = scene.middle, scene.points[:, 2].max() + PAD_RADIUS + 0.004
            place = scene.point(state.station, scene.aim(state.station, top - 0.008), top)
            return scene.move(1, place, scene.pressing, 0.0, PAD_CENTRE)
        if state.phase == "lift":
            return scene.move(
                1, scene.point(state.station, 0.04, 2 * CLEAR), scene.pressing, 0.0, PAD_CENTRE
            )
        if state.phase in ("withdraw", "done"):
            # Straight back from the line first, which draws the lower finger from under the flap.
            back = -scene.edge[1] - 0.02
            height = (
                HOVER if scene.offset_of(0) > back + 0.005 and state.phase == "withdraw" else CLEAR
            )
            return (
                scene.move(0, scene.point(scene.edge[0], back, height), scene.leaning(-TILT), 0.003)
                and height == CLEAR
            )

        force, height = float(scene.forces[1, :, 2].sum()), scene.pad_height
        loaded, down = (
            force > 0.6 * state.load or (height < DOWN / 4 and force == 0),
            height < DOWN + scene.stack,
        )
        goal = {"seat": state.station, "to_start": first + END, "travel": last - END}[state.phase]
        pace = 1.0 if loaded and down else 0.25 * loaded
        step = float(
            np.clip(goal - state.station, *pace * CREASING * CONTROL_S * np.array([-1, 1]))
        )
        state.station += step
        state.travel += step * (state.phase == "travel" and down)
        state.idle = (
            state.idle + CONTROL_S if loaded and not down and height > state.lowest - 3e-4 else 0.0
        )
        state.lowest = height if state.idle == 0 else state.lowest
        if state.idle > PATIENCE_S:
            state.load, state.idle = min(RISE * state.load, MOST_LOAD * self._load), 0.0
        sink = (
            np.clip(GIVE * (state.load - force), -DESCENT * CONTROL_S, DESCENT * CONTROL_S)
            if force > 0.05 or down
            else DESCENT * CONTROL_S
        )
        level = max(scene.commanded(1, PAD_CENTRE)[2] - sink, PAD_RADIUS - 3 * GIVE * state.load)
        scene.move(
            1,
            scene.point(state.station, scene.aim(state.station, height), level),
            scene.pressing,
            0.0,
            PAD_CENTRE,
        )
        return loaded and down and abs(goal - state.station) < 1e-6


class _Scene:
    """One observation, seen from a fold's line, and the action that answers it."""

    def __init__(self, fold: Motion, frame: list[float], seen: Arrays) -> None:
        self._seen, self.points = seen, seen["points_m"].astype(float)
        self.forces, self.action = seen["forces_n"], np.zeros((2, 7))
        turn = Rotation.from_euler("z", frame[2]).as_matrix()[:2, :2]
        self._line = FoldLine(
            frame[:2] + turn @ fold.line.origin, turn @ fold.line.along, turn @ fold.line.outward
        )
        self._outward, spans = np.append(self._line.outward, 0), fold.after.spans()
        self.ends, self.middle = (
            (float(spans.min()), float(spans.max())),
            float(spans.min() + spans.max()) / 2,
        )
        self.stack = 4e-4 * (len(spans) - 1)
        corners = fold.after.flap(fold.fold or 0).corners
        reaches = -fold.line.offset(corners)
        farthest = fold.line.station(corners[reaches > reaches.max() - 0.002])
        self.edge = float(farthest.min() + farthest.max()) / 2, float(reaches.max())
        """The station and the offset at which the flap is picked up."""
        self._fold = fold

    def point(self, station: float, offset: float, height: float) -> Floats:
        return np.append(self._line.point(station, offset), height)

    def leaning(self, tilt: float) -> Floats:
        """The left hand's axes, with its nail outward and its wrist leaning that way."""
        along = -np.cos(tilt) * UP - np.sin(tilt) * self._outward
        across = np.cos(tilt) * self._outward - np.sin(tilt) * UP
        return np.column_stack([across, np.cross(along, across), along])

    @property
    def pressing(self) -> Floats:
        """The right hand's axes. It leans away from the left, and opens along the line."""
        across, other, along = self.leaning(TILT).T
        side = 1 if other @ self._seen["commands"][1, 3:12:3] > 0 else -1
        return np.column_stack([side * other, -side * across, along])

    def _pose(self, key: str, hand: int) -> tuple[Floats, Floats]:
        row = self._seen[key][hand].astype(float)
        return row[:3], row[3:12].reshape(3, 3)

    def commanded(self, hand: int, tip: Floats | None = None) -> Floats:
        position, axes = self._pose("commands", hand)
        return position if tip is None else position + axes @ tip

    def offset_of(self, hand: int, tip: Floats | None = None) -> float:
        return float(self._line.offset(self.commanded(hand, tip)))

    @property
    def pad_height(self) -> float:
        position, axes = self._pose("hands", 1)
        return float((position + axes @ PAD_CENTRE)[2] - PAD_RADIUS)

    @property
    def bite(self) -> float:
        """How far the flap's edge is up the left hand's fingers."""
        before, flat = self._fold.before, self._seen["flat_m"].astype(float)
        table, line = before.on_table(flat, before.facets_at(flat)), self._fold.line
        nearest = np.linalg.norm(table - line.point(*self.edge), axis=1).argmin()
        position, axes = self._pose("hands", 0)
        return float(
            (position - self.points[nearest]) @ axes[:, 2]
            + self.edge[1]
            - line.offset(table[nearest])
        )

    def aim(self, station: float, height: float) -> float:
        """The offset at which the pad belongs, behind the lip as that is now."""
        stations, offsets = self._line.station(self.points), self._line.offset(self.points)
        lip = offsets[np.abs(stations - station) < 0.016].max(initial=-0.02)
        return float(min(lip, 0.005) - np.clip(CREST * height, INSET, self.edge[1] / 3))

    def move(
        self,
        hand: int,
        place: Floats,
        axes: Floats,
        opening: float,
        tip: Floats | None = None,
        speed: float = FAST,
    ) -> bool:
        """Take a point of a hand towards a place, and say whether its command is there."""
        now = self._pose("commands", hand)[1]
        turn = Rotation.from_matrix(axes @ now.T).as_rotvec()
        turned = turn / max(1, np.abs(turn).max() / TURN)
        way = place - self.commanded(hand, tip)
        shift = way / max(1, np.linalg.norm(way) / (speed * CONTROL_S))
        if tip is not None:
            shift = shift - (Rotation.from_rotvec(turned).as_matrix() @ now - now) @ tip
        self.action[hand] = (
            *shift / STRIDE,
            *turned / TURN,
            np.interp(opening, (TIGHTEST, WIDEST), (-1, 1)),
        )
        return bool(np.linalg.norm(way) < 5e-4 and np.linalg.norm(turn) < 0.02)
