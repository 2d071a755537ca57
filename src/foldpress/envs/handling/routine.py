"""An expert that makes a few moves in turn, each chosen from what it sees when its turn comes."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.errors import SettingsError
from foldpress.hands.cell import Cell
from foldpress.origami.line import Pose
from foldpress.programs.robots.overview import Overview, Stance
from foldpress.programs.robots.script import Phase
from foldpress.sheet.mesh import side_by_side

if TYPE_CHECKING:
    from foldpress.envs.environment import PaperEnv

Move = Callable[[], list[Phase]]


class Routine:
    def __init__(self, env: "PaperEnv") -> None:
        if not isinstance(env.cell, Cell) or env.cell.builds[0].arm:
            raise SettingsError("This task's expert knows only the hands 'grippers'")
        self.meshes = {name: paper.placement.sheet.mesh for name, paper in env.papers.items()}
        counts = np.cumsum([0, *(len(mesh.points) for mesh in self.meshes.values())])
        self._markers = dict(zip(self.meshes, map(slice, counts, counts[1:]), strict=False))
        self.view = Overview(env.cell, side_by_side([*self.meshes.values()]).triangles)
        self.moves: list[Move] = []
        """Those that are still to be made. One may put others in front of these."""
        self._phases: list[Phase] = []
        self.phase = "rise"
        """The name of what the hands are doing."""

    @property
    def done(self) -> bool:
        return not (self.moves or self._phases)

    def __call__(self, observation: Arrays) -> Floats:
        view = self.view
        view.show(observation, observation["points_m"].astype(float))
        view.work_in(view.frame, view.stance)
        while self.moves and not self._phases:
            self._phases = self.moves.pop(0)()
        if not self._phases:
            return view.hands.do().astype(np.float32)
        phase = self._phases[0]
        self.phase, skills = phase.name, phase.skills(view)
        self._phases = self._phases[not phase.gestures :]
        return view.hands.do(*skills).astype(np.float32)

    def seen(self, name: str, flat_mm: Floats) -> Floats:
        """Where some points of the sheet of this `name` are, in the present frame."""
        own = self.view.points[self._markers[name]]
        return self.meshes[name].sample(own, np.reshape(flat_mm, (-1, 2)) / 1000)

    def face(self, name: str, origin_mm: Floats, ahead_mm: Floats, stance: Stance) -> None:
        """Work in the frame that has its origin at one point of a sheet, and y towards another."""
        self.view.work_in(Pose(), stance)
        origin, ahead = self.seen(name, np.array([origin_mm, ahead_mm]))[:, :2] @ [1, 1j]
        turn = float(np.angle((ahead - origin) * -1j))
        self.view.work_in(Pose(origin.real, origin.imag, turn), stance)
