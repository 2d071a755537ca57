"""What both solvers have: steps whose length follows their error."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import pairwise
from typing import Literal, NamedTuple

import mujoco
import numpy as np

from foldpress.arrays import Arrays, Floats, Ints
from foldpress.collision.proximity import Proximity
from foldpress.errors import SimulationError
from foldpress.physics.applied import AppliedForces
from foldpress.physics.engine import Engine
from foldpress.physics.fixtures import find_fixtures
from foldpress.physics.mocaps import Mocaps
from foldpress.physics.pace import Pace, step_error
from foldpress.physics.paper import Paper
from foldpress.physics.senses import Senses
from foldpress.physics.solid_contacts import SolidContacts
from foldpress.physics.solids import find_solids, require_pressers
from foldpress.physics.step import Step
from foldpress.physics.surroundings import Nearest, Surroundings
from foldpress.sheet.mesh import side_by_side

ContactMode = Literal["default", "ipc_retry", "ipc"]
FLOOR = 0.9
"""The share of their thickness that layers must keep."""


class Retries(NamedTuple):
    contact: ContactMode
    max_halvings: int


class Stepper(ABC):
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, papers: Sequence[Paper]) -> None:
        self._model, self._data, self.papers = model, data, list(papers)
        starts = np.cumsum([0] + [len(paper.bodies) for paper in papers]).tolist()
        self._parts = [slice(a, b) for a, b in pairwise(starts)]
        self.engine, self.pace = Engine(model, data), Pace()
        self.senses = Senses(model, data, self.papers, self)
        self.applied = AppliedForces(data)
        self.seconds = 0.0
        """Wall time inside the solver, beside that in `mj_step`."""
        self._find_solids()
        for paper in papers:
            require_pressers(model, self._solids, paper.placement.press)
        self.mocaps = Mocaps(model, data, self._solids, self.papers)

    def _find_solids(self) -> None:
        model, data = self._model, self._data
        mujoco.mj_kinematics(model, data)
        self._solids, fixtures = find_solids(model), find_fixtures(model, data)
        self.around = [Surroundings(model, data, p, fixtures, self._solids) for p in self.papers]

    @abstractmethod
    def restart(self) -> None:
        """Forget all that earlier steps have left, since the scene is in a state that is new."""

    @abstractmethod
    def get_state(self) -> Arrays:
        """All that a step depends on, beside the scene's state and the papers'."""

    @abstractmethod
    def set_state(self, state: Arrays) -> None: ...

    @abstractmethod
    def stepping(self, retries: Retries) -> AbstractContextManager[None]:
        """Surround the steps of one call."""

    @abstractmethod
    def _advance(self, step: float, retries: Retries, depth: int) -> list[Step]:
        """Take a step, in as many parts as its faults need, or none if its error is too large."""

    def adapt(self) -> None:  # noqa: B027
        """Give each adaptive sheet the mesh that it needs."""

    def rest(self) -> None:  # noqa: B027
        """Leave in `applied` any forces that the user's own `mj_forward` would miss."""

    @contextmanager
    def feeling(self) -> Iterator[SolidContacts | None]:
        """Surround a `mj_forward` for the sensors, and give the contacts that MuJoCo will miss."""
        yield None

    def step(self, span: float, retries: Retries, depth: int = 0) -> list[Step]:
        """Advance by a `span` of time, in steps that their own error allows.

        It has been halved `depth` times for a fault.
        """
        steps: list[Step] = []
        while span:
            length = self.pace.part_of(span)
            if taken := self._advance(length, retries, depth):
                steps, span = steps + taken, span - length
        return steps

    def _halved(
        self, step: float, retries: Retries, depth: int, fault: str | None, solid: Nearest
    ) -> list[Step]:
        """Take a step that had a `fault` again in two parts, or blame the nearest `solid`."""
        if depth < retries.max_halvings:
            return [one for _ in range(2) for one in self.step(step / 2, retries, depth + 1)]
        blame = ""
        if solid.point is not None and math.isfinite(solid.clearance):
            forces = [np.linalg.norm(t.force_n) for paper in self.papers for t in paper.touches]
            blame = (
                f". Geom {solid.name!r} meets the paper at {solid.place}, and the largest force of "
                f"a presser in the last good step was {max(forces, default=0):.3g} N"
            )
        raise SimulationError(
            f"retry limit: at {self._data.time:.4f} s, {fault}, even with the step halved "
            f"{depth} times to {step:.2g} s{blame}"
        )

    def _positions(self) -> Floats:
        return np.concatenate([paper.positions for paper in self.papers])

    def _velocities(self) -> Floats:
        return np.concatenate([paper.velocities for paper in self.papers])

    def _error(self, before: Floats, after: Floats, step: float) -> float:
        """A step's, from the velocities of all vertices `before` and `after` it."""
        sheets = zip(self.papers, self._parts, strict=True)
        return max(step_error(p.sheet.mesh, before[own], after[own], step) for p, own in sheets)

    def _gap_share(self, gap: float) -> float:
        return gap / min(min(p.collision_radius_m, p.sheet.material.thickness) for p in self.papers)

    def _new_proximity(self) -> Proximity:
        return Proximity(
            side_by_side([paper.sheet.mesh for paper in self.papers]).triangles,
            np.vstack([paper.placement.lying(paper.sheet) for paper in self.papers]),
            self._creases(),
        )

    def _creases(self) -> list[Ints]:
        return [
            paper.sheet.mesh.hinges[hinges, :2].ravel() + part.start
            for paper, part in zip(self.papers, self._parts, strict=True)
            for hinges in paper.sheet.creases
        ]
