"""A scripted policy: the programs of the pipeline, from observations to actions."""

from collections.abc import Sequence

import numpy as np

from foldpress.analysis.panels import Panels
from foldpress.analysis.shape import faces_as
from foldpress.arrays import Arrays, Floats
from foldpress.hands.cell import CONTROL_S, Cell, action_towards, command_after
from foldpress.hands.fingertips import WIDEST
from foldpress.hands.robots import Robots
from foldpress.origami.by_hand import by_hand
from foldpress.origami.motion import Motion
from foldpress.origami.target import Target
from foldpress.sheet.folding import Pile
from foldpress.skills.program import Program
from foldpress.skills.skill import Pressing, Work

NOISE = 0.45
"""The share of the largest action by which a command may be off, and be taken for its own."""


def needed(motions: Sequence[Motion], *, clamp: bool = False) -> list[Motion]:
    """Without a last turn that only ends a move on the back. A clamp decides which side moves."""
    kept = list(motions if clamp else by_hand(motions))
    idle = len(kept) > 1 and kept[-1].kind == "turn" and kept[-1].move == kept[-2].move
    return kept[:-1] if idle else kept


class Expert:
    """It goes by what it sees, whoever has acted, and never stops trying."""

    def __init__(self, cell: Cell, pressing: Pressing, through: int = 1) -> None:
        """It makes each motion `through` a stage of its skills."""
        self._hands, self._left = Robots(cell), needed(cell.layout.motions, clamp=cell.clamp)
        self._pressing, self._through = pressing, through
        self._program: Program | None = None
        self._meant: Floats | None = None
        """The commands that its last action asked for."""
        self.trouble: str | None = None
        """Why its latest try at a motion has failed, if it has."""

    @property
    def done(self) -> bool:
        """Whether it has made its last motion, or has failed at one."""
        return bool(self.trouble) or (not self._left and (not self._program or self._program.done))

    def __call__(self, observation: Arrays) -> Floats:
        actual = observation["commands"].astype(float)
        commands, followed = self._without_noise(actual)
        self._hands.see(observation | {"commands": commands})
        if program := self._program:
            program.observe(CONTROL_S)
            failure = program.trouble or (program.sweep.stall if program.sweep else None)
            if failure and program.done:
                self._left.insert(0, program.work.ideal)
            self.trouble = failure or (None if program.done else self.trouble)
        if not program or program.done:
            self._begin()
        if self._program and not self._program.trouble:
            if not followed:
                self._program.catch_up()
            self._program.command(CONTROL_S)
        self._meant = command_after(commands, self._hands.action)
        return action_towards(actual, self._meant).clip(-1, 1).astype(np.float32)

    def _without_noise(self, actual: Floats) -> tuple[Floats, bool]:
        """A hand that is near to what was meant counts as there. Also whether both are."""
        if self._meant is None:
            return actual, False
        off = np.abs(action_towards(actual, self._meant).reshape(2, 7)[:, :6]).max(axis=1)
        near = off < NOISE
        commands = np.where(near[:, None], self._meant, actual)
        if np.abs(self._meant - actual)[:, 12].max() > NOISE * WIDEST / 2:
            commands[:, 12], near = actual[:, 12], 0 * near
        return commands, bool(near.all())

    def _begin(self) -> None:
        """The first motion that the sheet does not show to be made."""
        if not self._program:
            made = [index for index, motion in enumerate(self._left) if self._shows(motion)]
            self._left = self._left[max(made, default=-1) + 1 :] or self._left[-1:]
        if not self._left:
            return
        if (motion := self._left[0]).kind == "step":
            self.trouble = "robot hands can only fold, unfold and turn the sheet over"
        elif motion.kind == "turn" and self._hands.cell.clamp:
            self.trouble = "a sheet that is under the clamp cannot be turned over"
        else:
            work = Work(self._hands, self._left.pop(0), self._pressing)
            self._program = Program(work, self._through)

    def _shows(self, motion: Motion) -> bool:
        """Whether the sheet is free, and has the folds that a motion leaves, the same way up."""
        seen, target = self._hands.seen, Target.after(motion)
        panels = Panels(seen.mesh, seen.points, Pile(seen.mesh, motion.after).facets, target)
        errors = [abs(panels.angle(seam) - seam.angle) for seam in panels.seams]
        shut = any(seam.closed for seam in target.seams) and max(errors, default=np.pi) < np.pi / 2
        return shut and not self._hands.feeling and faces_as(seen.mesh, seen.points, motion.after)
