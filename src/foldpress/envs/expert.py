"""A scripted policy: the programs of the pipeline, from observations to actions."""

import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.hands.cell import CONTROL_S, Cell
from foldpress.hands.robots import Robots
from foldpress.skills.program import Program
from foldpress.skills.skill import Pressing, Work


class Expert:
    def __init__(self, cell: Cell, pressing: Pressing, through: int = 1) -> None:
        """It makes the valley folds that the moves begin with, each `through` a stage."""
        self._hands, self._folds = Robots(cell), list(cell.layout.folds)
        self._pressing, self._through = pressing, through
        self._program: Program | None = None

    @property
    def trouble(self) -> str | None:
        """Why it has given up, or why its press has stalled."""
        if not self._program:
            return None
        sweep = self._program.sweep
        return self._program.trouble or (sweep.stall if sweep else None)

    def __call__(self, observation: Arrays) -> Floats:
        self._hands.see(observation)
        if self._program:
            self._program.observe(CONTROL_S)
        if self._folds and (not self._program or (self._program.done and not self.trouble)):
            work = Work(self._hands, self._folds.pop(0), self._pressing)
            self._program = Program(work, self._through)
        if self._program and not self._program.trouble:
            self._program.command(CONTROL_S)
        return self._hands.action.astype(np.float32)
