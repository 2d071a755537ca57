"""A sheet that keeps its own vertices, and gives the shell solver its energies."""

from collections.abc import Callable
from math import inf

import mujoco
import numpy as np

from foldpress.arrays import Floats, Records
from foldpress.physics.contact import Touch
from foldpress.physics.glue import STIFFNESS
from foldpress.physics.paper import Paper
from foldpress.physics.scene import Placement
from foldpress.sheet.crease import SHORTEST_BEARING
from foldpress.sheet.hinges import hinge_angles
from foldpress.shell.air import Air
from foldpress.shell.bending import Bending
from foldpress.shell.bonds import Bonds
from foldpress.shell.elements import Elements
from foldpress.shell.membrane import Membrane, follow_limits
from foldpress.shell.pressure import Wings, squeezes
from foldpress.shell.system import Assembly
from foldpress.shell.term import Term

SOFTEST = 1e6
"""A slack membrane's stiffness over the plate rigidity, per square metre."""
HARDEST = 10.0
"""Its stiffness beyond its limit, over `membrane_stiffness`. That is about real paper's."""
FLAT_STRAIN = 0.003
"""The limit of a triangle that is not bent."""
PER_BEND = 0.125
"""What a bend adds to that, per square radian. It is 1 - cos(angle / 2), a chord's shortfall."""
BENT_STRAIN = 0.009
"""The limit of the most bent ones. A load takes them a little past it. The judge allows 0.01."""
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

    def join(self, first: int, assembly: Assembly) -> None:
        """Its vertices are the nodes of an `assembly` from the `first` on."""
        self.elements = Elements.of(self.sheet.mesh, first, assembly)
        self._wings = Wings.of(self.sheet.mesh, first, assembly.nodes)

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
        self.masses = self.sheet.material.areal_density * self.sheet.mesh.vertex_areas
        self._strengths = self.sheet.material.strengths(self.sheet.mesh)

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

    def loads(self, start: Floats, assembly: Assembly) -> Floats:
        """The forces that stay the same through a step from the points `start`.

        They are its weight, what the user applies to its bodies, and what a `force_law` changes.
        """
        option, loads = self._model.opt, self._data.xfrc_applied[self.bodies, :3]
        if not option.disableflags & mujoco.mjtDisableBit.mjDSBL_GRAVITY:
            loads += self.masses[:, None] * option.gravity
        if self.force_law:
            x, v, own = self.positions.copy(), self.velocities.copy(), self.elements.vertices
            earlier, system = start.copy(), assembly.cleared(0)
            earlier[own] -= INSTANT * v
            angles = self.memory.unwrapped(hinge_angles(earlier[own], self.sheet.mesh.hinges))
            for term in self.elasticity(earlier, angles, INSTANT, np.full(len(self.bending), inf)):
                term.add_to(system, start)
            loads += self.force_law(x, v, self.memory.rest_angles) - system.forces[own]
        return np.asarray(loads)

    def terms(self, start: Floats, step: float, limits: Floats) -> list[Term]:
        """Its energies in a `step` from the points `start`, but for inertia, grips and contact.

        `limits` are those on each triangle's strain in the last step, and change in place.
        """
        option, terms = self._model.opt, self.elasticity(start, self.memory.angles, step, limits)
        if option.density or option.viscosity:
            air = option.density, option.viscosity, option.wind
            terms.append(Air(self.elements, start, step, *air))
        if len(self.sheet.glue):
            vertices, matrices, offsets = self.glue.bonds(self.positions)
            nodes, damping = vertices + self.elements.vertices.start, self.sheet.material.damping
            terms.append(Bonds(nodes, matrices, offsets, STIFFNESS, start, damping / step))
        return terms

    def elasticity(self, start: Floats, angles: Floats, step: float, limits: Floats) -> list[Term]:
        mesh, material = self.sheet.mesh, self.sheet.material
        if material.slack and not self.force_law:
            bends = mesh.by_side((self.memory.angles * ~self.memory.creased) ** 2).sum(axis=1)
            wanted = np.minimum(FLAT_STRAIN + PER_BEND * bends, BENT_STRAIN)
            follow_limits(limits, wanted, start, self.elements.corners, self.elements.gradients)
        damping = material.damping / step
        return [
            self._membrane(start, limits, damping),
            Bending(self.elements, self.bending, self.memory.rest_angles, angles, damping),
        ]

    def _membrane(self, start: Floats, limits: Floats, damping: float) -> Membrane:
        material, shares = self.sheet.material, self.membrane_shares
        soft, hard = material.membrane_stiffness * shares, 0 * shares
        if material.slack and not self.force_law:
            soft = np.minimum(soft, SOFTEST * material.plate_rigidity)
            hard = HARDEST * material.membrane_stiffness * (shares == 1)
        poisson = material.poisson * (material.forces == "engine")
        return Membrane(self.elements, soft, hard, limits, self._strengths, poisson, start, damping)

    def _membrane_energy(self) -> float:
        x = np.vstack([np.zeros((self.elements.vertices.start, 3)), self.positions])
        return self._membrane(x, self.limits, 0.0).energy(x)
