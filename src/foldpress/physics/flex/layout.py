"""Everything that foldpress knows about the arrays of a flex. Its tests guard each fact."""

import mujoco
import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.sheet.material import Material
from foldpress.sheet.mesh import Mesh

CONTACT_STIFFENING = 100.0
"""MuJoCo scales a soft contact's stiffness with the mass that it acts on, and no `solimp` lets a
vertex of a few milligrams carry a newton. The solver is told that they are this much heavier."""

_PER_TRIANGLE = 21  # numbers in `flex_stiffness`, of which the first six are its matrix


def _span(start: int, count: int) -> slice:
    return slice(int(start), int(start + count))


class SheetLayout:
    """Where one sheet's numbers are in a compiled model and its data."""

    def __init__(self, model: mujoco.MjModel, name: str, mesh: Mesh) -> None:
        self.model = model
        self.flex = flex = flex_id(model, name)
        self.vertices = _span(model.flex_vertadr[flex], model.flex_vertnum[flex])
        self.bodies = model.flex_vertbodyid[self.vertices].copy()
        self.joints = model.body_jntadr[self.bodies][:, None] + np.arange(3)
        self.qpos, self.dofs = model.jnt_qposadr[self.joints], model.jnt_dofadr[self.joints]
        self.origins: Floats = model.body_pos[self.bodies].copy()

        edges = _span(model.flex_edgeadr[flex], model.flex_edgenum[flex])
        index = {
            (min(ends), max(ends)): i for i, ends in enumerate(model.flex_edge[edges].tolist())
        }
        self._hinges = np.array([index[a, b] for a, b in mesh.hinges[:, :2].tolist()], dtype=int)
        self.rest_angles = model.flex_plasticadr[flex] + self._hinges
        """`data.plastic` has one offset of the rest angle per edge, since only bending yields."""
        # The engine's sign depends on the order in which it stored a hinge's four vertices.
        same_way = model.flex_edge[edges][self._hinges, 0] == mesh.hinges[:, 0]
        same_side = model.flex_edgeflap[edges][self._hinges, 0] == mesh.hinges[:, 2]
        self.signs = np.where(same_way == same_side, -1.0, 1.0)
        count = len(mesh.triangles)
        sides = model.flex_elemedge[_span(model.flex_elemedgeadr[flex], 3 * count)]
        self._bending = _span(model.flex_bendingadr[flex] + model.flex_edgenum[flex], 6 * count)
        self.sides = sides.reshape(count, 3)
        self.edges, self._elements = edges, _span(model.flex_elemadr[flex], count)
        self._side_ends = model.flex_edge[edges][self.sides]
        self._membranes = _span(model.flex_stiffnessadr[flex], _PER_TRIANGLE * count)
        opposite = (mesh.triangles[:, None, :, None] != self._side_ends[:, :, None]).all(axis=3)
        self._order = opposite.argmax(axis=2)
        """Which of a triangle's `Mesh.side_hinges` each of the engine's sides is."""
        self._side_signs = np.take_along_axis(mesh.by_side(self.signs, 1), self._order, axis=1)
        self.stiffening = CONTACT_STIFFENING

    @property
    def bending(self) -> Floats:
        """Each triangle's matrix, as a view into the model. A copy of this has its own."""
        return np.asarray(self.model.flex_bending[self._bending].reshape(-1, 6))

    @property
    def membranes(self) -> Floats:
        return np.asarray(
            self.model.flex_stiffness[self._membranes].reshape(-1, _PER_TRIANGLE)[:, :6]
        )

    def positions(self, data: mujoco.MjData) -> Floats:
        return np.asarray(self.origins + data.qpos[self.qpos])

    def stretches(self, data: mujoco.MjData, last: float) -> tuple[Floats, Floats]:
        """The change of each squared edge: the true part, and that of the last step's turn."""
        ends, rest = self.model.flex_edge[self.edges].T, self.model.flexedge_length0[self.edges]
        spans, moves = (
            np.subtract(*values[ends]) for values in (self.positions(data), data.qvel[self.dofs])
        )
        false = last**2 * np.einsum("ij,ij->i", moves, moves)
        return np.einsum("ij,ij->i", spans, spans) - rest**2 - false, false

    def squeezes(self, data: mujoco.MjData) -> Floats:
        """The newtons of all IPC's contacts on each vertex, in the last step."""
        return np.asarray(data.flexvert_lambda[self.vertices])

    def set_rest_angles(self, data: mujoco.MjData, angles: Floats) -> None:
        data.plastic[self.rest_angles] = self.signs * angles

    def set_material(self, mesh: Mesh, material: Material, origins: Floats) -> None:
        """Write a rest shape on the same triangles, its masses and its friction.

        `origins` are its vertices as it lies flat in the scene. The joints are left as they are,
        and `set_stiffness` must follow.
        """
        model, self.origins = self.model, origins
        model.body_pos[self.bodies] = origins
        ends = mesh.points[model.flex_edge[self.edges]]
        model.flexedge_length0[self.edges] = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
        model.flexvert_weight0[self.vertices] = mesh.vertex_areas / mesh.areas.sum()
        model.flexelem_weight0[self._elements] = mesh.areas / mesh.areas.sum()
        sides = np.diff(mesh.points[self._side_ends], axis=2)[:, :, 0]
        self._whole = material.membrane_matrices(sides, mesh.areas)[:, *np.triu_indices(3)]
        masses = material.areal_density * mesh.vertex_areas
        model.body_subtreemass[0] += masses.sum() - model.body_mass[self.bodies].sum()
        model.body_mass[self.bodies] = model.body_subtreemass[self.bodies] = masses
        model.body_inertia[self.bodies] = (masses * mesh.vertex_areas / 6)[:, None]
        model.dof_M0[self.dofs] = masses[:, None]
        model.dof_invweight0[self.dofs] = 1 / masses[:, None]
        model.flex_friction[self.flex, 0] = material.friction
        model.flex_condim[self.flex] = 3 if material.friction else 1
        self.stiffen_contacts()

    def set_stiffness(self, bending: Floats, shares: Floats) -> None:
        """Each triangle's matrix over its sides' angles, and its share of the whole membrane.

        `flex_bending` holds a rest angle per edge, and then the upper half of each such matrix.
        """
        (rows, columns), order, signs = np.triu_indices(3), self._order, self._side_signs
        values = bending[np.arange(len(order))[:, None], order[:, rows], order[:, columns]]
        self.bending[:] = values * signs[:, rows] * signs[:, columns]
        self.membranes[:] = self._whole * shares[:, None]

    def set_springs(self, stiffness: Floats, anchors: Floats) -> None:
        """The vertex joints' own springs, with their anchors relative to `origins`."""
        self.model.jnt_stiffness[self.joints] = stiffness
        self.model.qpos_spring[self.qpos] = anchors

    def get_contact_state(self, data: mujoco.MjData) -> Arrays:
        return {
            "multipliers": data.flexvert_lambda[self.vertices].copy(),
            "contact_ages": data.flexvert_conage[self.vertices].copy(),
        }

    def set_contact_state(self, data: mujoco.MjData, state: Arrays) -> None:
        """A sheet from the shell solver has none."""
        data.flexvert_lambda[self.vertices] = state.get("multipliers", 0)
        data.flexvert_conage[self.vertices] = state.get("contact_ages", 0)

    def stiffen_contacts(self) -> None:
        masses = self.stiffening * self.model.body_mass[self.bodies]
        self.model.body_invweight0[self.bodies, 0] = 1 / masses


def flex_id(model: mujoco.MjModel, name: str) -> int:
    return int(mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_FLEX, name))
