"""One sheet inside a running simulation."""

from collections.abc import Callable

import mujoco
import numpy as np

from foldpress.arrays import Arrays, Floats, nest, unnest
from foldpress.physics.contact import (
    CONTACT_RANGE,
    SUPPORT_RADIUS,
    Approach,
    LoadedSheet,
    Touch,
)
from foldpress.physics.external import ExternalForces
from foldpress.physics.grips import Grips
from foldpress.physics.layout import SheetLayout
from foldpress.physics.memory import Memory
from foldpress.physics.scene import Placement
from foldpress.physics.solids import Support, find_presser
from foldpress.sheet.hinges import hinge_angles
from foldpress.sheet.sheet import Sheet

ForceLaw = Callable[[Floats, Floats, Floats], Floats]


class Paper:
    """A sheet in a `Simulation`. Arrays follow `sheet.mesh`: its `points` and its `hinges`."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, placement: Placement) -> None:
        self.name, self.sheet = placement.name, placement.sheet
        self._model, self._data, self._placement = model, data, placement
        mesh, material = self.sheet.mesh, self.sheet.material
        self.layout = SheetLayout(model, self.name, mesh)
        self.layout.stiffen_contacts()
        self.layout.set_material(material)
        self.support = Support(model, data, placement.support, self.layout.flex)
        self.pressers = [find_presser(model, data, n, self.layout.flex) for n in placement.press]
        self.memory = Memory(mesh, material)
        self.grips = Grips(self.layout)
        self.touches: tuple[Touch, ...] = ()
        """What each presser did in the last accepted step."""
        self.force_law: ForceLaw | None = None
        """If set, replaces the engine's forces: (positions, velocities, rest angles) -> forces."""
        if material.forces == "external":
            self.force_law = ExternalForces(self.sheet)
        if self.sheet.state:
            self._place(self.sheet.state)

    @property
    def positions_m(self) -> Floats:
        """The vertices in the world frame (N x 3)."""
        return self.layout.positions(self._data)

    @property
    def velocities_m_s(self) -> Floats:
        return np.asarray(self._data.qvel[self.layout.dofs])

    @property
    def angles_deg(self) -> Floats:
        """Each hinge's angle: 0 when flat, and positive for a valley seen from the front."""
        return np.degrees(self.memory.angles)

    @property
    def remembered_deg(self) -> Floats:
        """Each hinge's remembered angle, 0 where it has none."""
        return np.degrees(self.memory.remembered)

    @property
    def crease_angles_deg(self) -> list[float]:
        """For each of the sheet's creases, the median size of its segments' angles."""
        sizes, segments = np.degrees(np.abs(self.memory.segment_angles)), self.sheet.mesh.segments
        return [float(np.median(sizes[segments[hinges]])) for hinges in self.sheet.creases]

    @property
    def collision_radius_m(self) -> float:
        return float(self._model.flex_radius[self.layout.flex])

    @collision_radius_m.setter
    def collision_radius_m(self, radius: float) -> None:
        self._model.flex_radius[self.layout.flex] = radius

    def vertex_at(self, x_mm: float, y_mm: float) -> int:
        """The vertex that is nearest to a point of the flat sheet."""
        offsets = self.sheet.mesh.points - np.array([x_mm, y_mm]) / 1000
        return int(np.linalg.norm(offsets, axis=1).argmin())

    def as_sheet(self) -> Sheet:
        """The sheet as it is now, to be added to another scene at any pose."""
        data, layout, place = self._data, self.layout, self._placement
        grips = self.grips.get_state()
        grips["targets"] = (grips["targets"] - place.pos) @ place.rotation
        state = {
            "positions": (self.positions_m - place.pos) @ place.rotation,
            "velocities": self.velocities_m_s @ place.rotation,
            **layout.get_contact_state(data),
            **nest("memory", self.memory.get_state()),
            **nest("grips", grips),
        }
        return Sheet(self.sheet.mesh, self.sheet.material, self.sheet.creases, state)

    def _place(self, state: Arrays) -> None:
        data, layout, place = self._data, self.layout, self._placement
        data.qpos[layout.qpos] = place.pos + state["positions"] @ place.rotation.T - layout.origins
        data.qvel[layout.dofs] = state["velocities"] @ place.rotation.T
        layout.set_contact_state(data, state)
        self.memory.set_state(unnest("memory", state))
        self._write_memory()
        grips = unnest("grips", state)
        self.grips.set_state({**grips, "targets": place.pos + grips["targets"] @ place.rotation.T})

    # What follows is for the guarded step.

    def get_state(self) -> Arrays:
        return {
            "radius": np.array(self.collision_radius_m),
            **nest("memory", self.memory.get_state()),
            **nest("grips", self.grips.get_state()),
        }

    def set_state(self, state: Arrays) -> None:
        self.collision_radius_m = float(state["radius"])
        self.memory.set_state(unnest("memory", state))
        self.layout.set_creasing(self.memory.creasing)
        self.grips.set_state(unnest("grips", state))
        self.touches = ()

    def replace_forces(self) -> None:
        """In the passive stage, put `force_law` in the place of the flex's springs and dampers."""
        if self.force_law is not None:
            data, dofs, positions = self._data, self.layout.dofs, self.positions_m
            forces = self.force_law(positions, self.velocities_m_s, self.memory.rest_angles)
            built_in = data.qfrc_spring[dofs] + data.qfrc_damper[dofs]
            data.qfrc_passive[dofs] += forces + self.grips.forces(positions) - built_in

    def approaches(self, positions: Floats) -> list[Approach]:
        reach = CONTACT_RANGE * self.collision_radius_m
        return [
            Approach.measure(p.hull(self._data), p.radius, self.sheet.mesh, positions, reach)
            for p in self.pressers
        ]

    def accept(self, positions: Floats, approaches: list[Approach], step: float) -> int:
        """Read the reactions of an accepted step and update the memory. Count its changes."""
        data, mesh = self._data, self.sheet.mesh
        loaded = LoadedSheet(
            mesh,
            positions,
            data.qfrc_constraint[self.layout.dofs],
            self.collision_radius_m,
            self.support,
        )
        forces = [presser.reaction(data) for presser in self.pressers]
        spots = [approach.point for approach in approaches]
        touches = []
        for i, presser in enumerate(self.pressers):
            others = np.zeros(3)
            for j, spot in enumerate(spots):
                if j != i and np.linalg.norm(spot - spots[i]) < SUPPORT_RADIUS:
                    others += forces[j]
            touches.append(loaded.touch(presser.name, forces[i], approaches[i], others))
        self.touches = tuple(touches)
        self.memory.follow(hinge_angles(positions, mesh.hinges))
        changes = self.memory.update(self._squeeze(), step)
        self._write_memory()
        return changes

    def _squeeze(self) -> Floats:
        """On each segment, the supported pressers' load over the length that bears it, in N/m."""
        mesh = self.sheet.mesh
        squeeze = np.zeros(len(mesh.sharp.hinges))
        for touch in self.touches:
            if touch.supported:
                loaded = np.setdiff1d(mesh.segments[touch.hinges], -1)
                squeeze[loaded] += touch.tool_reaction_n / mesh.sharp.hinge_lengths[loaded]
        return squeeze

    def _write_memory(self) -> None:
        """Give the engine what the law last said."""
        self.layout.set_rest_angles(self._data, self.memory.rest_angles)
        self.layout.set_creasing(self.memory.creasing)
