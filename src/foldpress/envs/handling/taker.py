"""The expert of the stack."""

from typing import TYPE_CHECKING

import numpy as np

from foldpress.envs.handling.picking import Picker
from foldpress.hands.fingertips import TIGHTEST
from foldpress.programs.robots.gestures import FLAT, SLIDING, Follow
from foldpress.programs.robots.overview import ABOVE, SLIVER
from foldpress.programs.robots.script import Phase

if TYPE_CHECKING:
    from foldpress.envs.environment import PaperEnv


class Taker(Picker):
    def __init__(self, env: "PaperEnv") -> None:
        super().__init__(env)
        self.moves = [self._choose, self._carry, self.let_go]

    def _choose(self) -> list[Phase]:
        """The side at which the top sheet leaves most of the next one bare."""
        *_, next_one, top = self.meshes
        size = 1000 * np.ptp(self.meshes[top].points, axis=0)
        ways = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
        bare = []
        for edge in (edges := size * (1 + ways) / 2):
            self.face(top, size / 2, edge, self.view.stance)
            bare.append(self.seen(next_one, edge)[0, 1] - self.seen(top, edge)[0, 1])
        return self.pick(top, size / 2, edges[np.argmax(bare)])

    def _carry(self) -> list[Phase]:
        picker, ys = self.view.stance.picker, self.view.points[:, 1]
        x, y, _ = self.view.hands.tip(picker).tolist()
        far = y + np.ptp(ys) + 2 * ABOVE
        path = [[x, *place, FLAT, TIGHTEST] for place in ((y, ABOVE), (far, ABOVE), (far, SLIVER))]
        return [Phase("carry", [Follow(picker, path, 2 * SLIDING)])]
