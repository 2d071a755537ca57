"""A sheet whose vertices are slide joints of the scene, and whose forces are a flex's."""

from collections.abc import Callable

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from foldpress.arrays import Arrays, Floats
from foldpress.errors import SettingsError
from foldpress.physics.contact import Touch
from foldpress.physics.episode import Episode
from foldpress.physics.flex.layout import SheetLayout
from foldpress.physics.flex.springs import JointSprings
from foldpress.physics.paper import Paper
from foldpress.physics.scene import Placement
from foldpress.sheet.crease import SHORTEST_BEARING


class FlexPaper(Paper):
    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        placement: Placement,
        reconcile: Callable[[], object],
    ) -> None:
        super().__init__(model, data, placement, reconcile)
        self.layout = SheetLayout(model, self.name, self.sheet.mesh)
        self.springs = JointSprings(self.layout, self.grips)

    @property
    def positions(self) -> Floats:
        return self.layout.positions(self._data)

    @property
    def velocities(self) -> Floats:
        return np.asarray(self._data.qvel[self.layout.dofs])

    def place(self, positions: Floats, velocities: Floats) -> None:
        self._data.qpos[self.layout.qpos] = positions - self.layout.origins
        self._data.qvel[self.layout.dofs] = velocities

    def is_at_origins(self) -> bool:
        return not self._data.qpos[self.layout.qpos].any()

    def note(self) -> None:
        self._noted = self._data.qpos[self.layout.qpos]

    def recall(self) -> None:
        self._data.qpos[self.layout.qpos] = self._noted
        self._take_memory()

    def begin(self, episode: Episode) -> None:
        super().begin(episode)
        self.layout.set_contact_state(self._data, self.placement.sheet.state)

    def _take_material(self) -> None:
        sheet = self.sheet
        self.layout.set_material(sheet.mesh, sheet.material, self.placement.lying(sheet))

    def _take_memory(self) -> None:
        self.layout.set_rest_angles(self._data, self.memory.rest_angles)
        self.layout.set_stiffness(self.bending, self.membrane_shares)

    def membrane_energy(self) -> float:
        mesh, corners = self.sheet.mesh, self.positions[self.sheet.mesh.triangles]
        sides = corners[:, [2, 0, 1]] - corners[:, [1, 2, 0]]
        changes = (sides**2).sum(axis=2) - (mesh.side_vectors**2).sum(axis=2)
        forms = self.sheet.material.membrane_matrices(mesh.side_vectors, mesh.areas)
        return float(np.einsum("t,ti,tij,tj->", self.membrane_shares, changes, forms, changes) / 4)

    def attach(self, vertices: ArrayLike, body: str) -> None:
        raise SettingsError("attach: needs the solver 'shell', and this scene has 'flex'")

    def _contact_state(self) -> Arrays:
        return self.layout.get_contact_state(self._data)

    def squeeze_of(self, touches: tuple[Touch, ...]) -> Floats:
        """MuJoCo's IPC reports no contacts, so a presser squeezes the triangles that it loads."""
        mesh, material = self.sheet.mesh, self.sheet.material
        squeeze = np.zeros(len(mesh.sharp.hinges))
        for touch in touches:
            elsewhere = touch.backed if material.crease else touch.squeezing
            if touch.supported or (material.creases_anywhere and elsewhere):
                loaded, length = mesh.segments[touch.hinges], max(SHORTEST_BEARING, touch.patch_m)
                squeeze[loaded[loaded >= 0]] += np.linalg.norm(touch.force_n) / length
        return squeeze

    def replace_forces(self) -> None:
        """In the passive stage, put `force_law` in the place of the flex's springs and dampers."""
        if self.force_law is not None:
            data, dofs, positions = self._data, self.layout.dofs, self.positions
            forces = self.force_law(positions, self.velocities, self.memory.rest_angles)
            built_in = data.qfrc_spring[dofs] + data.qfrc_damper[dofs]
            data.qfrc_passive[dofs] += forces + self.springs.forces(positions) - built_in
