"""The press stage: seat the tool on the loop, crease it from end to end, and lift the tool."""

from dataclasses import dataclass, field

import numpy as np

from foldpress.arrays import Floats
from foldpress.config.presets import STALL_S
from foldpress.config.stages import PressSettings
from foldpress.control.controller import Controller
from foldpress.control.handoff import Handoff
from foldpress.control.hands import Hands
from foldpress.control.holds import Holds, ease
from foldpress.control.path import ToolPath
from foldpress.physics.contact import Touch
from foldpress.physics.laws import DEEP
from foldpress.physics.paper import Paper
from foldpress.physics.step import Step
from foldpress.records.stage_end import PressOutcome
from foldpress.sheet.folding import MeshFold

CLOSING = np.radians(100)
"""Radians per second. The tool all but waits on a hinge that is closing this fast."""
SLOWEST_PACE, ROLLING_PACE = 0.15, 0.25
"""Shares of the tool's speed: the least on a deep fold, so that it never stops there, and that at
which it rolls onto a segment that is still open, which gives the segment time to close."""
AT_LOAD, BEARING = 0.2, 0.5
"""Relative errors of the reaction. Within the first the tool is at its load, and within the second
it bears on the paper enough to close what it rolls onto."""
GRIP_RAMP_S = 0.2
"""The time in which the flap's grips come down once the tool is supported, as published."""
GUIDE_SHARE, GUIDE_RAMP_S = 0.2, 1.0
"""The holds behind the line and on the rim have this share of the tool's load, so
they guide the crease and leave the closing to the tool. They come on as the tool comes down."""
WEIGHT_SHARE = 0.08
"""A flap that would spring up is weighed down with this share of the load, where its grips were,
and so is the base at the end. Nothing holds them sideways, so only the crease places them."""
LOST = 1.5
"""Tool radii. This far ahead of its verified travel, the tool turns back. It must come well
within the two from which a contact counts, since it touches the paper a little off its command."""
HEADWAY = 5e-4
"""Metres that the tool must get lower or further, to count as getting anywhere."""
RISE = 1.5
"""`load_n: auto` rises by this factor when the tool has rested at its load for its patience."""
MOST_RISE = 64
"""The load rises to at most this many times its start, so a hopeless press still ends."""
LIFT_SPEED, LIFT_RATE = 0.1, 10.0
"""The tool leaves the paper at the first, in m/s, and gains the second times its height, in 1/s."""
CLEARANCE = 0.02
"""Metres from the lifted tool to where the flap would reach if it sprang upright."""
POISE = 1e-3
"""Metres. The tool starts this far above the crest, and is on the stack within this of it."""


def lift(hands: Hands, interval: float) -> None:
    hands.lift_tool((LIFT_SPEED + LIFT_RATE * max(0.0, hands.tool_tip[2])) * interval)


@dataclass
class PressState:
    handoff: Handoff
    pressed: list[float]
    """Each segment's deepest angle under the supported tool, or 0 until it has been deep there."""
    position: float
    load: float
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
        tool, stage = settings.tool, settings.stage
        self._gripping, self._since = settings.grips, since
        self._radius = tool.radius_mm / 1000
        self._most_load = settings.load_n * (MOST_RISE if tool.load_n is None else 1)
        assert tool.patience_s, "the plan resolves auto"
        self._patience = tool.patience_s
        self.interval = stage.control_s or stage.step_s
        self._speed, self._ramp = tool.speed_mm_s / 1000, stage.radius_ramp_s
        final = stage.collision_radius_mm
        usual = self._paper.sheet.material.collision_radius
        self._radii = self._paper.collision_radius_m, final / 1000 if final else usual
        self._path = path = ToolPath(fold, self._radius, settings.mesh.spacing_mm / 1000)
        self._clear = fold.reach + CLEARANCE

        self._rim = np.array([path.on_paper(path.places[v]) for v in holds.rim.vertices])
        positions = self._paper.positions_m
        top = float(positions[:, 2].max())
        seat = path.seat(top)
        hands.poise_tool(np.array([*path.target(seat, top, positions), top + POISE]))
        handoff = Handoff(path.on_paper(path.length), self._radius)
        self.state = PressState(handoff, [0.0] * len(fold.crease), seat, settings.load_n)

    @property
    def progress(self) -> float:
        return (self._count / len(self.state.pressed) + 1 - self.strength) / 2

    @property
    def _count(self) -> int:
        return sum(map(bool, self.state.pressed))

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
            state.load,
            state.handoff.travel,
            self._count,
            state.events,
            state.stall,
            min(state.pressed),
        )

    def command(self, interval: float) -> None:
        state, holds, hands = self.state, self._holds, self._hands
        state.elapsed += interval
        if self._paper.collision_radius_m != self._radii[1]:
            radius = np.interp(state.elapsed, (0, self._ramp), self._radii)
            self._paper.collision_radius_m = float(radius)
        if "supported" in state.events:
            state.down = min(1.0, state.down + interval / GRIP_RAMP_S)
        closed, down = min(1.0, state.elapsed / GUIDE_RAMP_S) ** 2, ease(state.down)
        guide = max(
            holds.guide_force, closed * GUIDE_SHARE * state.load * bool(self._gripping.guides)
        )
        holds.base.draw(hands, holds.base.lying, holds.force)
        holds.behind.draw(hands, holds.behind.lying, guide)
        holds.rim.draw(hands, holds.waiting(holds.rim, down), guide, self._rim_strength())
        holds.flap.draw(hands, holds.waiting(holds.flap, down), holds.force, self.strength)
        weight = WEIGHT_SHARE * state.load
        if self._paper.sheet.material.crease and self.strength * holds.force <= weight:
            if state.phase == "lift":
                hands.let_go()
            for hold in (holds.flap, holds.base) if state.phase == "lift" else (holds.flap,):
                hands.weigh_down(hold.vertices, hold.landed, weight)
        if state.phase in ("lift", "done"):
            lift(hands, interval)
            return
        hands.bear_down(state.load, state.reaction, interval)
        stride = self._speed * interval
        goal, pace = self._course()
        state.position += min(max(goal - state.position, -pace * stride), pace * stride)
        target = self._path.target(state.position, hands.tool_tip[2], self._paper.positions_m)
        hands.move_tool(target, 2 * stride)  # it also follows the lip outward

    def _rim_strength(self) -> Floats | float:
        """Each hold on the rim lets go as the verified travel brings the tool up to it."""
        if self._gripping.let_go == "timer" or self.strength == 0:
            return self.strength
        handoff = self.state.handoff
        reached = -np.inf if handoff.start is None else handoff.furthest
        return np.asarray(np.clip((self._rim - reached) / (2 * self._radius), 0, 1))

    @property
    def _error(self) -> float:
        return min(self.state.reaction / self.state.load - 1, 1)

    def _course(self) -> tuple[float, float]:
        """Where along the crease the tool should go, and at what share of its speed."""
        state, error = self.state, self._error
        if state.phase == "seat":  # once it comes to a stop, it works towards the loop's end
            return min(state.position, self._path.last_seat), float(error > -AT_LOAD)
        if state.creasing:  # off its load, it is still closing the fold or climbing it, and waits
            return self._goal(), max(
                SLOWEST_PACE, 1 - abs(error) / BEARING - state.closing / CLOSING
            )
        return self._next_aim(), ROLLING_PACE * (error > -BEARING)

    def _goal(self) -> float:
        state, path = self.state, self._path
        handoff = state.handoff
        at_end = handoff.furthest >= handoff.length - self._radius
        if state.phase == "to_start" and any(state.pressed[i] for i in path.first):
            return path.start
        if state.phase == "to_start":
            return float(path.aims[path.first[0]])
        if state.phase == "travel" and not (at_end and handoff.strength == 0):
            lost = path.on_paper(state.position) > handoff.furthest + LOST * self._radius
            return state.position - self._radius if lost else path.length
        return self._next_aim()

    def _next_aim(self) -> float:
        """Where to press the nearest segment that is still open."""
        state, path = self.state, self._path
        if all(state.pressed):
            return path.length if state.phase == "travel" else state.position
        missed = path.aims[np.array(state.pressed) == 0]
        return float(missed[np.abs(missed - state.position).argmin()])

    def observe(self, step: Step) -> None:
        state, touch = self.state, step.touches["paper"][0]
        if state.phase == "lift":
            caught = step.time_s - max(state.events.values()) > STALL_S  # in paper that it pierced
            if caught or (self._hands.tool_tip[2] >= self._clear and touch.point_m is None):
                state.phase = "done"
        elif state.phase != "done":
            # Between the pieces of a crease, it is the table that stops the tool.
            off_paper = touch.point_m is None
            state.reaction = self._hands.table_reaction if off_paper else float(touch.force_n[2])
            state.crossed = step.breach
            before = self._achieved()
            contact = self._verify(touch, step)
            self._move_on(contact, step.time_s)
            state.idle = 0.0 if self._achieved() != before else state.idle + step.step_s
            if state.idle > self._patience and state.load < self._most_load and self._too_light():
                state.load, state.idle = RISE * state.load, 0.0
            if state.idle > STALL_S:
                state.stall = self._why_stalled(touch)
                self._enter("lift", "stalled", step.time_s)

    def _too_light(self) -> bool:
        """Whether the tool rests on a loop that is whole, and that the grips have not dropped."""
        state = self.state
        dropped = self._gripping.let_go == "timer" and self.strength == 0
        return abs(self._error) < AT_LOAD and not (state.creasing or state.crossed or dropped)

    def _achieved(self) -> tuple[object, ...]:
        """Changes whenever the press gets anywhere, and can change only so many times."""
        state = self.state
        if state.phase == "seat":
            state.lowest = min(state.lowest, float(self._hands.tool_tip[2]))
        marks = (state.lowest, state.position, state.handoff.travel)
        return state.phase, self._count, [round(float(mark) / HEADWAY) for mark in marks]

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
        state.handoff.observe(
            self._path.on_paper(contact), supported=True, layers=touch.layers, deep=deep_here
        )
        state.creasing = deep_here and touch.layers >= 2
        if touch.layers >= 2:
            for index in under:
                state.pressed[index] = max(state.pressed[index], float(angles[index]))
        return contact if state.creasing else None

    def _move_on(self, contact: float | None, time: float) -> None:
        state, path = self.state, self._path
        if state.phase == "seat":
            if contact is not None and self._error > -AT_LOAD:
                self._enter("to_start", "first_crease", time)
        elif state.phase == "to_start":
            arrived = contact is not None and state.position <= path.start + 1e-9
            if contact is not None and arrived and any(state.pressed[i] for i in path.first):
                state.handoff.begin(path.on_paper(contact))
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
        underside = self._hands.tool_tip[2]
        down = underside < POISE + 2 * self._fold.layers * self._paper.collision_radius_m
        if state.crossed:
            cause = f"{state.crossed}, which contact.mode: default does not undo"
        elif touch.point_m is None:
            cause = "the tool is off the paper"
        elif self.strength == 0 and state.phase == "seat":
            cause = "the grips let go before the first crease, and the sheet unfolded"
        elif touch.supported and touch.layers < 2 and down:
            cause = "there is only one layer under the tool"
        elif not state.creasing and (state.phase == "seat" or not down):
            cause = (
                f"a load of {state.load:g} N is too low to crease this paper: the tool stopped "
                f"{1000 * underside:.1f} mm above the table. Raise tool.load_n"
            )
        else:
            cause = "the paper has folded beside the line here, and not on it"
        return (
            f"the press stalled {state.position * 1000:.0f} mm along the crease, with "
            f"{self._count} of {len(state.pressed)} segments pressed: {cause}"
        )
