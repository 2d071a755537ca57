"""The carry: grasp the sheet, carry the flap over into a loop, and let it settle."""

from dataclasses import dataclass

import numpy as np

from foldpress.control.controller import Controller
from foldpress.control.grasp import Grasp
from foldpress.control.hands import Hands
from foldpress.control.holds import Hold, Holds, ease
from foldpress.physics.paper import Paper
from foldpress.physics.step import Step

CARRY_S = 3.4
"""With the grasp and the settling, the 4 s in which the reference experiment makes its loop."""
TURNED_BY, LOWERING_FROM = 0.85, 0.65
"""Shares of the carry. The flap starts down before it is quite over, so it is never pulled taut."""
SETTLED_SPEED = 2e-3
"""Metres per second, which is twice the speed at which paper creeps under IPC's friction."""
QUIET_S, PATIENT_S, LONGEST_SETTLE_S = 0.25, 4.0, 15.0
"""The loop has settled when it has been slow for the first time, which is longer than it rests at
the end of a swing. After the second, any slow step will do. After the third, the stage gives up."""
LARGEST_LAG, LAGGING_PACE = 0.01, 0.25
"""While the paper is more metres than the first behind the grips, they slow to the second share of
their pace. They never stop, so the stage always ends."""


@dataclass
class CarryState:
    phase: str = "grasp"
    elapsed: float = 0.0
    carried: float = 0.0
    quiet: float = 0.0
    settling: float = 0.0


class Carry(Controller):
    state: CarryState

    def __init__(self, paper: Paper, hands: Hands, holds: Holds, interval: float) -> None:
        self.state, self._paper, self._holds = CarryState(), paper, holds
        self.interval, self._grasp = interval, Grasp(paper.positions_m, holds.lying)
        self._hands = hands
        hands.let_go()

    @property
    def strength(self) -> float:
        return 1.0

    @property
    def progress(self) -> float:
        return self.state.carried

    def command(self, interval: float) -> None:
        state, holds = self.state, self._holds
        state.elapsed += interval
        if state.phase == "carry":
            behind = self._targets(holds.flap) - self._paper.positions_m[holds.flap.vertices]
            lag = np.abs(behind[holds.flap.outer]).max(initial=0)
            pace = 1.0 if lag < LARGEST_LAG else LAGGING_PACE
            state.carried = min(1.0, state.carried + pace * interval / CARRY_S)
        for hold, targets, force in (
            (holds.flap, self._targets(holds.flap), holds.force),
            (holds.rim, self._targets(holds.rim), holds.guide_force),
            (holds.base, holds.base.lying, holds.force),
            (holds.behind, holds.behind.lying, holds.guide_force),
        ):
            hold.draw(self._hands, targets + self._grasp.lag(hold.vertices, state.elapsed), force)

    def _targets(self, hold: Hold) -> np.ndarray:
        carried = self.state.carried
        lowered = ease((carried - LOWERING_FROM) / (1 - LOWERING_FROM))
        return self._holds.carried(hold, np.pi * ease(carried / TURNED_BY), lowered)

    def observe(self, step: Step) -> None:
        state = self.state
        if state.phase == "grasp" and state.elapsed >= self._grasp.duration:
            state.phase = "carry"
        elif state.phase == "carry" and state.carried >= 1:
            state.phase = "settle"
        elif state.phase == "settle":
            speed = np.linalg.norm(self._paper.velocities_m_s, axis=1).max()
            state.quiet = state.quiet + step.step_s if speed < SETTLED_SPEED else 0.0
            state.settling += step.step_s
            patient = state.settling < PATIENT_S
            if (
                state.quiet >= (QUIET_S if patient else step.step_s)
                or state.settling >= LONGEST_SETTLE_S
            ):
                state.phase = "done"
