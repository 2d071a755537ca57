"""Take the top sheet, and only that, off a stack of five."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import shapely

from foldpress import Sheet, make_sheet
from foldpress.envs.folding_task import LET_GO_S
from foldpress.envs.handling.outcome import HandlingTask
from foldpress.envs.handling.picking import Picker
from foldpress.envs.handling.taker import Taker
from foldpress.envs.task import Papers
from foldpress.hands.cell import CURL

if TYPE_CHECKING:
    from foldpress.envs.environment import PaperEnv

SIZE_MM = np.array([140, 100])
OFFSETS_MM = ((0, 0), (1.5, -1), (-1, 0.5), (0.5, 1.5), (-1.5, -1.5))
"""Those of its sheets from the bottom up, as in a stack that has not been knocked square."""
DISTURBED = 0.005
"""Metres by which any point of the other sheets may have moved."""


class Singulate(HandlingTask):
    """Take the top sheet off the stack, and lay it beside the others."""

    time_limit_s = 20

    def sheets(self) -> dict[str, tuple[Sheet, Sequence[float]]]:
        sheet = make_sheet(SIZE_MM[0], SIZE_MM[1], "copy", spacing_mm=20, curl_per_m=CURL)
        pitch = 1.3 * sheet.material.collision_radius
        return {
            f"sheet{layer + 1}": (sheet, (x / 1000, y / 1000, layer * pitch))
            for layer, (x, y) in enumerate(OFFSETS_MM)
        }

    def watch(self, papers: Papers, free_s: float) -> None:
        *others, top = (paper.positions_m for paper in papers.values())
        stack = np.vstack(others)[:, :2]
        moved = np.linalg.norm(stack - self.state.setdefault("stack", stack), axis=1).max()
        left, taken = (shapely.multipoints(one).convex_hull for one in (stack, top[:, :2]))
        creased = any(paper.remembered_deg.any() for paper in papers.values())
        off = 1 - (left & taken).area / (SIZE_MM.prod() / 1e6)
        self.state["share"] = off - min(1, moved / DISTURBED / 4) - creased
        self.state["done"] = off == 1 and moved < DISTURBED and not creased and free_s >= LET_GO_S

    def expert(self, env: "PaperEnv") -> Picker:
        return Taker(env)
