"""The press stage: seat the tool on the loop, crease it from end to end, and lift the tool."""

from dataclasses import dataclass, field

import numpy as np

from foldpress.config.stages import PressSettings
from foldpress.control.controller import Controller
from foldpress.control.handoff import Handoff
from foldpress.control.hands import Hands
from foldpress.control.holds import Holds, ease
from foldpress.control.path import ToolPath
from foldpress.physics.contact import Touch
from foldpress.physics.laws import DEEP
from foldpress.physics.paper import Paper
from foldpress.physics.simulation import Step
from foldpress.records.stage_end import PressOutcome
from foldpress.sheet.folding import MeshFold

CLOSING = np.radians(100)
"""Radians per second. The tool all but waits on a hinge that is closing this fast."""
GRIP_RAMP_S, CLAMP_S = 0.2, 1.0
STALL_S = 2.0
"""The press gives up after this long without getting lower, further, or pressing a new segment."""
LIFT_SPEED, LIFT_HEIGHT = 0.1, 0.02  # m/s, and m above the paper


@dataclass
class PressState:
    handoff: Handoff
    pressed: list[bool]
    """For each hinge of the crease, whether it has been deep under the supported tool."""
    position: float
    phase: str = "seat"
    elapsed: float = 0.0
    down: float = 0.0
    reaction: float = 0.0
    creasing: bool = False
    """Whether the tool is on a deep fold, with two layers or more under it."""
    closing: float = 0.0
    """How fast the deep hinges under the tool are closing, in radians per second."""
    angles: list[float] = field(default_factory=list)
    lowest: float = 1e9
    idle: float = 0.0
    crossed: str | None = None
    """What had passed through the paper in the last step."""
    stall: str | None = None
    events: dict[str, float] = field(default_factory=dict)


class Press(Controller):
    state: PressState

    def __init__(
        self,
        paper: Paper,
        hands: Hands,
        fold: MeshFold,
        holds: Holds,
        settings: PressSettings,
        since: float,
    ) -> None:
        """`since` is the time since the move began."""
        self._paper, self._hands, self._fold, self._holds = paper, hands, fold, holds
        tool, self._gripping, stage, self._since = (
            settings.tool,
            settings.grips,
            settings.stage,
            since,
        )
        self._load, self._radius = settings.load_n, tool.radius_mm / 1000
        self.interval = stage.control_s or stage.step_s
        self._speed, self._ramp = tool.speed_mm_s / 1000, stage.radius_ramp_s
        final = stage.collision_radius_mm
        usual = self._paper.sheet.material.collision_radius
        self._radii = self._paper.collision_radius_m, final / 1000 if final else usual
        self._path = path = ToolPath(fold, self._radius)

        positions = self._paper.positions_m
        top = float(positions[:, 2].max())
        seat = path.seat(top)
        hands.poise_tool(np.array([*path.target(seat, top, positions), top + 1e-3]))
        handoff = Handoff(path.length, self._radius)
        self.state = PressState(handoff, [False] * len(fold.crease), seat)

    @property
    def progress(self) -> float:
        return 0.95 * (sum(self.state.pressed) / len(self.state.pressed) + 1 - self.strength) / 2

    @property
    def strength(self) -> float:
        if self._gripping.let_go == "travel":
            return self.state.handoff.strength
        late = self._since + self.state.elapsed - self._gripping.timer_start_s
        return float(np.clip(1 - late / self._gripping.timer_length_s, 0, 1))

    @property
    def outcome(self) -> PressOutcome:
        state = self.state
        return PressOutcome(
            self._load, state.handoff.travel, sum(state.pressed), state.events, state.stall
        )

    def command(self, interval: float) -> None:
        state, holds, hands = self.state, self._holds, self._hands
        state.elapsed += interval
        if self._paper.collision_radius_m != self._radii[1]:
            radius = np.interp(state.elapsed, (0, self._ramp), self._radii)
            self._paper.collision_radius_m = float(radius)
        if "supported" in state.events:
            state.down = min(1.0, state.down + interval / GRIP_RAMP_S)
        if state.elapsed - interval < CLAMP_S:  # from then on these stay as they are
            hands.hold(holds.supports, holds.base, holds.force)
            hands.hold(
                holds.clamps, holds.clamped, holds.force, min(1.0, state.elapsed / CLAMP_S) ** 2
            )
        hands.hold(holds.grips, holds.waiting(ease(state.down)), holds.force, self.strength)
        if state.phase in ("lift", "done"):
            hands.lift_tool(LIFT_SPEED * interval)
        else:
            error = min(state.reaction / self._load - 1, 1)
            hands.bear_down(self._load, state.reaction, interval)
            stride = self._speed * interval
            underside = hands.tool_tip[2]
            if state.phase == "seat":
                if error > -0.2 and state.position > self._path.last_seat:  # coming to a stop
                    state.position = max(state.position - stride, self._path.last_seat)
            elif state.creasing:
                # Off its load, the tool is still closing the fold or is climbing it, so it waits.
                pace = stride * max(0.15, 1 - 2 * abs(error) - state.closing / CLOSING)
                state.position += min(max(self._goal() - state.position, -pace), pace)
            elif error > -0.5:  # up against an open segment, which it has to roll onto
                pace = stride / 4
                state.position += min(max(self._next_aim() - state.position, -pace), pace)
            target = self._path.target(state.position, underside, self._paper.positions_m)
            hands.move_tool(target, 2 * stride)

    def _goal(self) -> float:
        state, path = self.state, self._path
        if state.phase == "to_start":
            return path.start
        if state.phase == "travel":
            lost = state.position > state.handoff.furthest + 2 * self._radius
            return state.handoff.furthest if lost else path.length
        return self._next_aim()

    def _next_aim(self) -> float:
        """Where to press the nearest segment that is still open."""
        state, path = self.state, self._path
        if all(state.pressed):
            return state.position
        missed = path.aims[~np.array(state.pressed)]
        return float(missed[np.abs(missed - state.position).argmin()])

    def observe(self, step: Step) -> None:
        state, touch = self.state, step.touches["paper"][0]
        if state.phase == "lift":
            clear = step.positions_m[:, 2].min() + LIFT_HEIGHT
            caught = step.time_s - max(state.events.values()) > STALL_S  # in paper that it pierced
            if caught or (self._hands.tool_tip[2] >= clear and touch.point_m is None):
                state.phase = "done"
        elif state.phase != "done":
            state.reaction, state.crossed = float(touch.force_n[2]), step.fault
            before = self._achieved()
            contact = self._verify(touch, step)
            self._move_on(contact, step.time_s)
            state.idle = 0.0 if self._achieved() != before else state.idle + step.step_s
            if state.idle > STALL_S:
                state.stall = self._why_stalled(touch)
                self._enter("lift", "stalled", step.time_s)

    def _achieved(self) -> tuple[object, ...]:
        """Changes whenever the press gets anywhere, and can change only so many times."""
        state = self.state
        if state.phase == "seat":
            state.lowest = min(state.lowest, float(self._hands.tool_tip[2]))
        marks = (state.lowest, state.position, state.handoff.travel)
        return state.phase, sum(state.pressed), [round(float(mark) * 2000) for mark in marks]

    def _verify(self, touch: Touch, step: Step) -> float | None:
        """Record what this contact proves. Give its position if it is pressing a deep fold."""
        state, crease = self.state, self._fold.crease
        angles = self._paper.memory.segment_angles[crease] * self._fold.senses
        rates = (angles - (state.angles or angles)) / step.step_s
        state.creasing, state.angles = False, angles.tolist()
        if not touch.supported or touch.point_m is None:
            return None
        state.events.setdefault("supported", step.time_s)
        contact = self._path.position_of(touch.point_m, step.positions_m)
        deep = angles > DEEP
        loaded = set(self._fold.mesh.segments[touch.hinges].tolist())
        under = [i for i, hinge in enumerate(crease.tolist()) if hinge in loaded and deep[i]]
        state.closing = float(max([0, *rates[under]]))
        spans = self._path.spans
        beside = np.maximum(spans[:, 0] - contact, contact - spans[:, 1])
        deep_here = bool(deep[beside <= max(0.0, beside.min())].all())
        state.handoff.observe(contact, supported=True, layers=touch.layers, deep=deep_here)
        state.creasing = deep_here and touch.layers >= 2
        if touch.layers >= 2:
            for index in under:
                state.pressed[index] = True
        return contact if state.creasing else None

    def _move_on(self, contact: float | None, time: float) -> None:
        state, path = self.state, self._path
        if state.phase == "seat":
            if contact is not None and state.reaction > 0.8 * self._load:
                self._enter("to_start", "first_crease", time)
        elif state.phase == "to_start":
            arrived = contact is not None and state.position <= path.start + 1e-9
            if contact is not None and arrived and any(state.pressed[i] for i in path.first):
                state.handoff.begin(contact)
                self._enter("travel", "start_pressed", time)
        elif state.phase == "travel":
            arrived = contact is not None and contact >= path.length - self._radius
            if arrived and state.handoff.strength == 0 and any(state.pressed[i] for i in path.last):
                self._enter("revisit", "end_pressed", time)
        if state.phase == "revisit" and all(state.pressed):
            self._enter("lift", "lift", time)

    def _enter(self, phase: str, event: str, time: float) -> None:
        self.state.phase, self.state.events[event] = phase, time

    def _why_stalled(self, touch: Touch) -> str:
        state = self.state
        underside = 1000 * self._hands.tool_tip[2]
        if state.crossed:
            cause = f"{state.crossed}, which contact.mode: default does not undo"
        elif touch.point_m is None:
            cause = "the tool is off the paper"
        elif self.strength == 0 and state.phase == "seat":
            cause = "the grips let go before the first crease, and the sheet unfolded"
        elif touch.supported and touch.layers < 2 and underside < 1:
            cause = "there is only one layer under the tool"
        elif not state.creasing and (state.phase == "seat" or underside > 1):
            cause = (
                f"a load of {self._load:g} N is too low to crease this paper: the tool stopped "
                f"{underside:.1f} mm above the table. Raise tool.load_n"
            )
        else:
            cause = "the paper has folded beside the line here, and not on it"
        return (
            f"the press stalled {state.position * 1000:.0f} mm along the crease, with "
            f"{sum(state.pressed)} of {len(state.pressed)} segments pressed: {cause}"
        )
