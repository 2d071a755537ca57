"""What a step of the shell solver leaves to the next, beside the scene's state and the papers'."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldpress.arrays import Arrays, Bools, Floats, Ints, Records
from foldpress.collision.proximity import count_intersections
from foldpress.physics.coupling import Coupling
from foldpress.physics.nodes import Nodes
from foldpress.physics.paper import Paper
from foldpress.sheet.mesh import side_by_side
from foldpress.shell.contact import CONTACT


@dataclass(frozen=True, eq=False)
class Carried:
    contacts: Records
    points: Floats
    """The solids', as the solve has them."""
    poses: Floats
    wrenches: Floats
    """The paper's on each solid."""
    shares: Floats
    """Each grip's force over its limit."""
    limits: Floats
    """Those on each triangle's strain."""
    tangles: int
    """The pairs of triangles that intersect, which only a sheet that began so can have."""

    @classmethod
    def fresh(cls, coupling: Coupling, nodes: Nodes, tangles: int) -> "Carried":
        """Where the solids are now, and touch nothing."""
        solids = coupling.points(), coupling.poses(), np.zeros((len(coupling.bodies), 2, 3))
        shares = np.zeros((nodes.grips[-1].stop, 3))
        return cls(np.zeros(0, CONTACT), *solids, shares, nodes.loosest, tangles)

    def stored(self) -> Arrays:
        state = {key: np.asarray(values) for key, values in vars(self).items()}
        return state | {"contacts": self.contacts.view(np.uint8)}

    @classmethod
    def restored(cls, state: Arrays, nodes: Nodes) -> "Carried":
        arrays = state["points"], state["poses"], state["wrenches"], state["shares"]
        limits, tangles = state.get("limits", nodes.loosest), int(state["tangles"])
        return cls(state["contacts"].view(CONTACT), *arrays, limits, tangles)

    def after_jump(self, jumped: Bools, coupling: Coupling, owners: Ints) -> "Carried":
        """The solids that have `jumped` have met nothing. `owners` has that of each point."""
        return replace(
            self,
            contacts=self.contacts[~np.append(jumped, False)[self.contacts["solid"]]],
            points=np.where(jumped[owners, None], coupling.points(), self.points),
            poses=coupling.poses(),
            wrenches=self.wrenches * ~jumped[:, None, None],
        )


def tangles_of(papers: Sequence[Paper]) -> int:
    triangles = side_by_side([paper.sheet.mesh for paper in papers]).triangles
    return count_intersections(triangles, np.vstack([paper.positions for paper in papers]))
