"""A sheet that keeps its own vertices, and gives the shell solver its energies."""

from collections.abc import Callable
from math import inf

import mujoco
import numpy as np

from foldpress.arrays import Floats, Records
from foldpress.physics.contact import Touch
from foldpress.physics.paper import Paper
from foldpress.physics.scene import Placement
from foldpress.sheet.crease import SHORTEST_BEARING
from foldpress.sheet.hinges import hinge_angles
from foldpress.shell import energies, membrane
from foldpress.shell.bending import Bending
from foldpress.shell.bonds import NO_BONDS, Bonds
from foldpress.shell.elements import Elements, elements_of
from foldpress.shell.energies import Energies, Kept, kept_for
from foldpress.shell.grips import GripSprings
from foldpress.shell.membrane import LAW, Membrane
from foldpress.shell.pressure import Wings, squeezes
from foldpress.shell.system import System, clear

SOFTEST = 1e6
"""A slack membrane's stiffness over the plate rigidity, per square metre."""
HARDEST = 10.0
"""Its stiffness beyond its limit, over `membrane_stiffness`. That is about real paper's."""
_NO_GRAVITY = int(mujoco.mjtDisableBit.mjDSBL_GRAVITY)
INSTANT = 1e-6
"""Seconds over which a rate of strain is measured."""


class ShellPaper(Paper):
    """Its bodies are mocap bodies, which only show where it is."""

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        placement: Placement,
        reconcile: Callable[[], object],
    ) -> None:
        super().__init__(model, data, placement, reconcile)
        self._first_mocap = int(model.body_mocapid[self.all_bodies[0]])
        self._origins = model.body_pos[self.all_bodies]
        self.limits: Floats = np.empty(0)
        """Those on each triangle's strain in the last step."""

    @property
    def _mocaps(self) -> slice:
        return slice(self._first_mocap, self._first_mocap + len(self.sheet.mesh.points))

    def join(self, first: int, nodes: int) -> None:
        """Its vertices are among so many `nodes`, from the `first` on."""
        self.first_node, self._wings = first, Wings.of(self.sheet.mesh, first, nodes)

    @property
    def positions(self) -> Floats:
        return self._positions

    @property
    def velocities(self) -> Floats:
        return self._velocities

    def place(self, positions: Floats, velocities: Floats) -> None:
        self._positions, self._velocities = positions, velocities
        self._data.mocap_pos[self._mocaps] = positions

    def is_at_origins(self) -> bool:
        shown = self._data.mocap_pos[self._mocaps]
        return bool(shown.tobytes() == self._origins[: len(shown)].tobytes())

    def shown_shape(self) -> Floats | None:
        shown = self._data.mocap_pos[self._mocaps]
        return None if shown.tobytes() == self._positions.tobytes() else shown.copy()

    def note(self) -> None:
        self._data.mocap_pos[self._mocaps] = self._positions

    recall = note

    def _take_material(self) -> None:
        self._laws: tuple[Floats | None, bool, Records] = None, False, np.empty(0, LAW)
        """The last ones, after the shares and the force law that they are for."""
        self._alone: tuple[Elements, Kept, System] | None = None

    def squeeze_of(
        self, touches: tuple[Touch, ...], pressers: list[list[int]], contacts: Records, x: Floats
    ) -> Floats:
        """From the `contacts` at the points `x`, and the solids and the touch of each presser."""
        anywhere, lengths = self.sheet.material.creases_anywhere, np.full(len(x), inf)
        pressing = False
        for touch, solids in zip(touches, pressers, strict=True):
            if touch.supported or (anywhere and touch.point_m is not None):
                lengths[solids], pressing = max(SHORTEST_BEARING, touch.patch_m), True
        if not pressing:
            return np.zeros(len(self._wings.corners))
        return squeezes(contacts, self._wings, x, self.memory.segment_angles, lengths)

    def loads(self) -> Floats:
        """The forces that stay the same through a step.

        They are its weight, what the user applies to its bodies, and what a `force_law` changes.
        """
        option, first = self._model.opt, self.all_bodies[0]
        loads = self._data.xfrc_applied[first : first + len(self.masses), :3].copy()
        if not option.disableflags & _NO_GRAVITY:
            loads += self.masses[:, None] * option.gravity
        if self.force_law:
            x, v = self.positions.copy(), self.velocities.copy()
            loads += self.force_law(x, v, self.memory.rest_angles) - self._elastic_forces()
        return np.asarray(loads)

    def _by_itself(self) -> tuple[Elements, Kept, System]:
        """What its energies need, without the other sheets and the solids."""
        if not self._alone:
            elements, assembly = elements_of([self.sheet.mesh])
            self._alone = elements, kept_for(elements), assembly.system(0)
        return self._alone

    def _elastic_forces(self) -> Floats:
        """With their damping."""
        (elements, kept, system), x = self._by_itself(), self.positions.copy()
        earlier = x - INSTANT * self.velocities
        angles = self.memory.unwrapped(hinge_angles(earlier, self.sheet.mesh.hinges))
        terms = self.membrane_term(), self.bending_term()._replace(start_angles=angles)
        own = Energies(elements, kept, earlier, INSTANT, *terms)
        clear(system)
        energies.begin(own)
        energies.add(system, x, own)
        return system.forces

    def membrane_term(self) -> Membrane:
        shares, replaced = self.membrane_shares, self.force_law is not None
        if self._laws[0] is not shares or self._laws[1] != replaced:
            material, laws = self.sheet.material, np.zeros(len(shares), LAW)
            laws["soft"], laws["damping"] = material.membrane_stiffness * shares, material.damping
            laws["strength"] = material.strengths(self.sheet.mesh)
            laws["poisson"] = material.poisson * (material.forces == "engine")
            if material.slack and not replaced:
                laws["soft"] = np.minimum(laws["soft"], SOFTEST * material.plate_rigidity)
                laws["hard"] = HARDEST * material.membrane_stiffness * (shares == 1)
            self._laws = shares, replaced, laws
        return Membrane(self._laws[2], self.limits, self.memory.angles * ~self.memory.creased)

    def bending_term(self) -> Bending:
        dampings = np.full(len(self.sheet.mesh.triangles), self.sheet.material.damping, float)
        return Bending(self.bending, dampings, self.memory.rest_angles, self.memory.angles)

    def bonds_term(self) -> Bonds:
        if not len(self.sheet.glue):
            return NO_BONDS
        vertices, matrices, offsets = self.glue.bonds(self.positions)
        dampings = np.full(len(offsets), self.sheet.material.damping, float)
        return Bonds(vertices + self.first_node, matrices, offsets, dampings)

    def grips_term(self, time: float, shares: Floats) -> GripSprings:
        """At a `time`, where the last step has left each force at these `shares` of its limit."""
        corners = self.grips.corners + self.first_node
        return GripSprings(corners, self.grips.weights, *self.grips.springs(time), shares)

    def membrane_energy(self) -> float:
        laws = self.membrane_term().laws
        return membrane.energy(self.positions, laws, self.limits, self._by_itself()[0])
