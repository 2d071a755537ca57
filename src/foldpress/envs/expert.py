"""A scripted policy: the programs of the pipeline, from observations to actions."""

from collections.abc import Sequence

import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.hands.cell import CONTROL_S, Cell
from foldpress.hands.robots import Robots
from foldpress.origami.by_hand import by_hand
from foldpress.origami.sequence import Motion
from foldpress.skills.program import Program
from foldpress.skills.skill import Pressing, Work


def needed(motions: Sequence[Motion], *, clamp: bool = False) -> list[Motion]:
    """Without a last turn that only ends a move on the back. A clamp decides which side moves."""
    kept = list(motions if clamp else by_hand(motions))
    idle = len(kept) > 1 and kept[-1].kind == "turn" and kept[-1].move == kept[-2].move
    return kept[:-1] if idle else kept


class Expert:
    def __init__(self, cell: Cell, pressing: Pressing, through: int = 1) -> None:
        """It makes each motion `through` a stage of its skills."""
        self._hands, self._left = Robots(cell), needed(cell.layout.motions, clamp=cell.clamp)
        self._pressing, self._through = pressing, through
        self._program: Program | None = None
        self._cannot: str | None = None

    @property
    def trouble(self) -> str | None:
        """Why it has given up, or why its press has stalled."""
        if self._cannot or not self._program:
            return self._cannot
        sweep = self._program.sweep
        return self._program.trouble or (sweep.stall if sweep else None)

    @property
    def done(self) -> bool:
        """Whether it has nothing more to do, having finished or given up."""
        ended = not self._program or self._program.done
        return bool(self._cannot) or (ended and bool(self.trouble or not self._left))

    def __call__(self, observation: Arrays) -> Floats:
        self._hands.see(observation)
        if self._program:
            self._program.observe(CONTROL_S)
        if self._left and (not self._program or self._program.done) and not self.trouble:
            self._begin(self._left.pop(0))
        if self._program and not (self._program.trouble or self._cannot):
            self._program.command(CONTROL_S)
        return self._hands.action.astype(np.float32)

    def _begin(self, motion: Motion) -> None:
        if motion.kind == "open":
            self._cannot = "robot hands cannot open a fold to an angle"
        elif motion.kind == "turn" and self._hands.cell.clamp:
            self._cannot = "a sheet that is under the clamp cannot be turned over"
        else:
            self._program = Program(Work(self._hands, motion, self._pressing), self._through)
