"""The expert of the envelope."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from foldpress.envs.handling.envelope_blank import BOTTOM, CARD_MM, HINGE, TIP, along_middle
from foldpress.envs.handling.picking import LIGHT_N, Picker
from foldpress.hands.fingertips import TIGHTEST
from foldpress.hands.robots import SCRAPE
from foldpress.programs.robots.gestures import FLAT, SLIDING, SLIGHT, Follow, Land, Travel, Withdraw
from foldpress.programs.robots.overview import ABOVE, SLIVER
from foldpress.programs.robots.script import Phase
from foldpress.programs.robots.stance import BITE, leave, watch
from foldpress.programs.robots.view import LEAST_LOAD_N

if TYPE_CHECKING:
    from foldpress.envs.environment import PaperEnv


class Packer(Picker):
    """The holder pins the envelope's closed end, and the picker does the rest."""

    def __init__(self, env: "PaperEnv") -> None:
        super().__init__(env)
        take = partial(self.pick, "card", CARD_MM * (0.5, 0.2), CARD_MM * (0.5, 1))
        self.moves = [take, self._insert, self._push, self._fold]

    def _face(self) -> tuple[int, int]:
        """Work from the flap's score, with the flap towards +y. Gives the holder and the picker."""
        self.face("envelope", along_middle(HINGE)[0], along_middle(TIP)[0], self.view.stance)
        return self.view.roles

    def _insert(self) -> list[Phase]:
        holder, picker = self._face()
        (_, lip, _), (_, bottom, _) = self.seen("envelope", along_middle(0, BOTTOM)).tolist()
        (x, y, _), (aside, first, _) = (
            self.view.hands.tip(picker),
            self.seen("card", CARD_MM * (0.5, 0))[0],
        )
        ahead = float(y - first)
        places = [
            (y, 2 * BITE),
            (ahead + BITE / 2, 2 * BITE),
            (ahead + BITE / 2, SLIVER),
            (lip + SLIVER, SLIVER),
        ]
        path = [[float(x - aside), *place, FLAT, TIGHTEST] for place in places]
        pin = Land(holder, 0, bottom + SLIVER, -FLAT, LEAST_LOAD_N)
        carry = Follow(picker, path[:3], 2 * SLIDING)
        self.moves.insert(0, self.let_go)
        return [
            Phase("carry", [Travel(holder, 0, pin.y, -FLAT), pin, carry]),
            Phase("insert", [Follow(picker, path[3:])]),
        ]

    def _push(self) -> list[Phase]:
        """The nail stands behind the card, so that it does not go under it."""
        picker = self._face()[1]
        lip, last = (
            self.seen("envelope", along_middle(0))[0, 1],
            self.seen("card", CARD_MM * (0.5, 1))[0, 1],
        )
        behind = Land(picker, 0, float(last) + ABOVE / 2, 0.0, LIGHT_N)
        push = Follow(picker, [[0, float(lip) + SLIVER, 0, 0.0, TIGHTEST]], SLIDING / 2, LIGHT_N)
        return [
            Phase("push", [Travel(picker, 0, behind.y, 0.0), behind, push, Withdraw(picker, BITE)])
        ]

    def _fold(self) -> list[Phase]:
        picker = self._face()[1]
        end = float(self.seen("envelope", along_middle(TIP))[0, 1]) + ABOVE
        under = [[0, y, -SCRAPE, FLAT, TIGHTEST] for y in (end, ABOVE)]
        turns = np.linspace(0, np.pi - SLIGHT, 9)[1:]
        leans = np.interp(turns, (0, np.pi / 2), (FLAT, SLIGHT))
        arc = np.column_stack([0 * turns, ABOVE * np.cos(turns), ABOVE * np.sin(turns), leans])
        wrap = Follow(picker, [[*point, TIGHTEST] for point in arc.tolist()])
        press = Land(picker, 0, -SLIVER, SLIGHT, 2 * LEAST_LOAD_N, down=True)
        return [
            Phase("scoop", [Travel(picker, 0, end, FLAT), Follow(picker, under)]),
            Phase("wrap", [wrap]),
            Phase("press", [press]),
            *leave(),
            watch(),
        ]
