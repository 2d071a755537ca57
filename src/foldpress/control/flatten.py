"""The press after an unfolding: the tool runs along the open crease, and presses it flat."""

from dataclasses import dataclass

import numpy as np

from foldpress.config.presets import STALL_S
from foldpress.config.stages import PressSettings
from foldpress.control.controller import Controller
from foldpress.control.hands import Hands
from foldpress.control.holds import Holds, beside_crease
from foldpress.control.press import (
    AT_LOAD,
    BEARING,
    CLEARANCE,
    POISE,
    SLOWEST_PACE,
    WEIGHT_SHARE,
    lift,
)
from foldpress.physics.paper import Paper
from foldpress.physics.step import Step
from foldpress.records.stage_end import PressOutcome
from foldpress.sheet.folding import MeshFold


@dataclass
class FlattenState:
    station: float
    pressed: list[bool]
    phase: str = "seat"
    elapsed: float = 0.0
    reaction: float = 0.0


class Flatten(Controller):
    state: FlattenState

    def __init__(
        self, paper: Paper, hands: Hands, fold: MeshFold, holds: Holds, settings: PressSettings
    ) -> None:
        self._hands, self._fold, self._holds, self._load = hands, fold, holds, settings.load_n
        self.interval = settings.stage.control_s or settings.stage.step_s
        self._speed, self._guides = (
            settings.tool.speed_mm_s / 1000,
            beside_crease(fold.mesh, fold.crease),
        )
        middles = fold.spans.mean(axis=1)
        self._first, self._last = float(middles.min()), float(middles.max())
        top = paper.positions_m[self._guides, 2].max() + POISE
        hands.poise_tool(np.array([*fold.line.point(self._first, 0.0), top]))
        self.state = FlattenState(self._first, [False] * len(fold.crease))

    @property
    def strength(self) -> float:
        return float(self.state.phase in ("seat", "travel"))

    @property
    def progress(self) -> float:
        return float(np.mean(self.state.pressed))

    @property
    def outcome(self) -> PressOutcome:
        return PressOutcome(self._load, self.state.station - self._first, sum(self.state.pressed))

    def command(self, interval: float) -> None:
        """Until the tool lifts, the grips hold the paper as the unfolding left it."""
        state, hands = self.state, self._hands
        state.elapsed += interval
        if not self.strength:
            hands.let_go()
            for hold in (self._holds.flap, self._holds.base):
                hands.weigh_down(hold.vertices, hold.lying, WEIGHT_SHARE * self._load)
            lift(hands, interval)
            return
        hands.bear_down(self._load, state.reaction, interval)
        if state.phase == "travel":
            pace = max(SLOWEST_PACE, 1 - abs(state.reaction / self._load - 1) / BEARING)
            state.station = min(self._last, state.station + pace * self._speed * interval)
        hands.move_tool(self._fold.line.point(state.station, 0.0), self._speed * interval)

    def observe(self, step: Step) -> None:
        state, touch, fold = self.state, step.touches["paper"][0], self._fold
        off_paper = touch.point_m is None
        state.reaction = self._hands.table_reaction if off_paper else float(touch.force_n[2])
        if touch.supported:
            under = np.isin(fold.crease, fold.mesh.segments[touch.hinges])
            state.pressed = (under | state.pressed).tolist()
        if state.phase == "seat":
            if state.reaction > (1 - AT_LOAD) * self._load or state.elapsed > STALL_S:
                state.phase = "travel"
        elif state.phase == "travel" and state.station >= self._last:
            state.phase = "lift"
        elif state.phase == "lift" and self._hands.tool_tip[2] >= fold.reach + CLEARANCE:
            state.phase = "done"
