"""The carry and the press with robot hands. The expert acts, as it does in an environment."""

from dataclasses import dataclass, field

import numpy as np

from foldpress.control.controller import Controller
from foldpress.errors import SimulationError
from foldpress.physics.laws import DEEP
from foldpress.physics.step import Step
from foldpress.records.stage_end import PressOutcome
from foldpress.robots.cell import CONTROL_S, Cell
from foldpress.robots.expert import PHASES, SETTLE_S, Expert, ExpertState
from foldpress.sheet.folding import on_mesh


@dataclass
class RoboticState:
    expert: ExpertState
    deepest: list[float]
    """Each segment's deepest angle while the pad pressed it."""
    events: dict[str, float] = field(default_factory=dict)

    @property
    def phase(self) -> str:
        return self.expert.phase


class Robotic(Controller):
    state: RoboticState
    interval = CONTROL_S

    def __init__(self, cell: Cell, expert: Expert) -> None:
        self._cell, self._expert = cell, expert
        self.state = RoboticState(expert.state, [0.0] * len(cell.paper.sheet.mesh.sharp.hinges))

    @property
    def strength(self) -> float:
        return self.state.expert.strength

    @property
    def progress(self) -> float:
        return PHASES.index(self.state.phase) / (len(PHASES) - 1)

    def command(self, interval: float) -> None:
        self._expert.state = self.state.expert
        self._cell.act(self._expert(self._cell.observe()))


class RobotCarry(Robotic):
    """It ends where the expert would go on to press. Its expert must be one that waits there."""

    @property
    def done(self) -> bool:
        return self.state.phase == "settle" and self.state.expert.elapsed >= SETTLE_S

    def observe(self, step: Step) -> None:
        if stuck := self.state.expert.stuck:
            raise SimulationError(f"The hands got nowhere in the phase {stuck!r}")


class RobotPress(Robotic):
    @property
    def outcome(self) -> PressOutcome:
        state, expert, closed = self.state, self.state.expert, 0.0
        if self.done:  # only now has an adaptive mesh found the line
            fold = self._cell.layout.folds[expert.fold]
            crease = on_mesh(self._cell.paper.sheet.mesh, [fold])[0].fold.crease
            closed = min(state.deepest[segment] for segment in crease)
        stall = expert.stuck and f"the hands got nowhere in the phase {expert.stuck!r}"
        pressed = sum(angle > DEEP for angle in state.deepest)
        return PressOutcome(expert.load, expert.travel, pressed, state.events, stall, closed)

    def observe(self, step: Step) -> None:
        state, paper = self.state, self._cell.paper
        mesh, pad = paper.sheet.mesh, step.touches["paper"][0]
        angles = np.abs(paper.memory.segment_angles)
        for segment in mesh.segments[pad.hinges].tolist() if pad.squeezing else ():
            if segment >= 0:
                state.deepest[segment] = max(state.deepest[segment], float(angles[segment]))
        happened = {
            "supported": pad.supported,
            "first_crease": bool(step.memory_events),
            "start_pressed": state.phase == "travel",
            "stalled" if state.expert.stuck else "end_pressed": state.phase == "lift",
        }
        for event in filter(happened.get, happened):
            state.events.setdefault(event, step.time_s)
