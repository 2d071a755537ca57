"""Everything that foldpress knows about MuJoCo's internal arrays. Its tests guard each fact."""

import mujoco
import numpy as np

from foldpress.arrays import Arrays, Bools, Floats, Ints
from foldpress.physics.laws import Creasing
from foldpress.sheet.material import Material, to_strains
from foldpress.sheet.mesh import Mesh

CONTACT_STIFFENING = 100.0
"""MuJoCo scales a soft contact's stiffness with the mass that it acts on, and no `solimp` lets a
vertex of a few milligrams carry a newton. The solver is told that they are this much heavier."""

_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
_PER_PARTICLE = {
    int(getattr(mujoco.mjtState, f"mjSTATE_{part}")): size
    for part, size in (
        *((part, 3) for part in ("QPOS", "QVEL", "WARMSTART", "QFRC_APPLIED")),
        *(("XFRC_APPLIED", 6), ("EQ_ACTIVE", 1)),
    )
}
_PER_TRIANGLE = 21  # numbers in `flex_stiffness`, of which the first six are its matrix
_DIAGONAL = (0, 3, 5)  # of a symmetric 3 x 3 matrix stored as its upper triangle
_WHOLE = [[0, 1, 2], [1, 3, 4], [2, 4, 5]]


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
        self._mesh, self.sides = mesh, sides.reshape(count, 3)
        self.edges, self._elements = edges, _span(model.flex_elemadr[flex], count)
        self.side_ends = model.flex_edge[edges][self.sides]
        self._membranes = _span(model.flex_stiffnessadr[flex], _PER_TRIANGLE * count)
        self._compiled = self.membranes.copy()
        self._masses = model.body_mass[self.bodies].copy()
        self._inertias = model.body_inertia[self.bodies].copy()
        self.stiffening = CONTACT_STIFFENING
        self._scale, self._in_band = 1.0, np.flatnonzero(mesh.in_band)
        self._crease_stiffness: Floats | float = np.inf
        self.shares = np.ones(count)
        """Of the paper's stiffness in its plane, which each triangle has."""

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

    def set_material(self, material: Material) -> None:
        """Write what the compiler cannot: the hinge law or the grain, and soft bands.

        `flex_bending` holds a rest angle per edge, then a matrix over each triangle's three
        edges. Under M = k (angle - rest angle), a hinge gets half of its k from the diagonal of
        each of its triangles.
        """
        self.to_strains, self.areas = to_strains(self._side_vectors()), self._mesh.areas
        if (tiny := ~np.isfinite(self._compiled).all(axis=1)).any():  # under about 0.03 mm^2
            forms = material.membrane_matrices(self._side_vectors()[tiny], self._mesh.areas[tiny])
            self.membranes[tiny] = self._compiled[tiny] = forms[:, *np.triu_indices(3)]
        if material.law == "hinge" and (not material.grain or material.forces == "external"):
            self.bending[:] = 0
            self.bending[:, _DIAGONAL] = self.by_side(material.hinge_stiffness(self._mesh), 0) / 2
        elif material.grain:
            self.bending[:] = self.plate_bending(material)
        self._band_shares = material.band_shares
        self._paper_bending, self._crease_stiffness = self.bending.copy(), np.inf
        self._soften_bands(np.zeros(len(self._mesh.sharp.hinges), dtype=bool))

    def reshape(self, mesh: Mesh, material: Material, origins: Floats) -> None:
        """Give the sheet another rest shape on the same triangles. `vary` must follow.

        `origins` are its vertices as it lies flat in the scene. The joints are left as they are.
        """
        model, self._mesh, self.origins = self.model, mesh, origins
        model.body_pos[self.bodies] = origins
        ends = mesh.points[model.flex_edge[self.edges]]
        model.flexedge_length0[self.edges] = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
        model.flexvert_weight0[self.vertices] = mesh.vertex_areas / mesh.areas.sum()
        model.flexelem_weight0[self._elements] = mesh.areas / mesh.areas.sum()
        self._masses = material.areal_density * mesh.vertex_areas
        self._inertias = np.outer(self._masses * mesh.vertex_areas / 6, np.ones(3))
        forms = material.membrane_matrices(self._side_vectors(), mesh.areas)
        self.membranes[:] = self._compiled[:] = forms[:, *np.triu_indices(3)]
        self.bending[:], self._scale = self.plate_bending(material), 1.0
        self.set_material(material)

    def plate_bending(self, material: Material) -> Floats:
        """The plate law's matrices as the engine stores them. Without grain they are its own."""
        mesh, signs = self._mesh, self.by_side(self.signs, 1)
        widths = signs * self.by_side(mesh.hinge_widths, np.inf)
        return material.plate_matrices(self._side_vectors(), mesh.areas, widths)[
            :, *np.triu_indices(3)
        ]

    def _side_vectors(self) -> Floats:
        return np.asarray(np.diff(self._mesh.points[self.side_ends], axis=2)[:, :, 0])

    def vary(self, stiffness_scale: float, mass_scale: float, friction: float) -> None:
        """Change the compiled paper. `set_creasing` must follow."""
        model = self.model
        if stiffness_scale != self._scale:
            self._scale, self._crease_stiffness = stiffness_scale, np.inf
            self.membranes[:] = stiffness_scale * self._compiled
            self.bending[:] = stiffness_scale * self._paper_bending
        masses = mass_scale * self._masses
        model.body_subtreemass[0] += masses.sum() - model.body_mass[self.bodies].sum()
        model.body_mass[self.bodies] = model.body_subtreemass[self.bodies] = masses
        model.body_inertia[self.bodies] = mass_scale * self._inertias
        model.dof_M0[self.dofs], model.dof_invweight0[self.dofs] = (
            masses[:, None],
            1 / masses[:, None],
        )
        model.flex_friction[self.flex, 0], model.flex_condim[self.flex] = (
            friction,
            3 if friction else 1,
        )

    def set_creasing(self, creasing: Creasing) -> None:
        """Write the stiffnesses that follow from what a crease law said."""
        self._set_crease_stiffness(creasing.stiffness)
        if len(self._in_band):
            self._soften_bands(creasing.made)

    def _set_crease_stiffness(self, stiffness: Floats) -> None:
        """Put each segment's stiffness per length in series with the paper's own bending there.

        A triangle's matrix B becomes (1 + B C)^-1 B, with the crease's compliance on C's diagonal.
        """
        if np.all(stiffness == self._crease_stiffness):
            return
        mesh, own = self._mesh, self._paper_bending
        hinges = np.bincount(self.sides.ravel(), own[:, _DIAGONAL].ravel())[self._hinges]
        softer = 1 / (mesh.by_segment(1 / hinges) * stiffness * mesh.sharp.hinge_lengths)
        sides = self.by_side(np.append(softer, 0)[mesh.segments], 0)
        creased, bending = sides.any(axis=1), own.copy()
        matrices, sides = own[creased][:, _WHOLE], sides[creased]
        compliance = np.divide(sides, own[creased][:, _DIAGONAL], out=0 * sides, where=sides > 0)
        softened = np.linalg.solve(np.eye(3) + matrices * compliance[:, None], matrices)
        bending[creased] = softened[:, *np.triu_indices(3)]
        self.bending[:], self._crease_stiffness = self._scale * bending, stiffness

    def _soften_bands(self, creased: Bools) -> None:
        """Scale the membrane of each band's triangles, given which segments are creased."""
        mesh = self._mesh
        sides = self.by_side(np.append(creased, False)[mesh.segments], 0)
        crushed = sides[mesh.in_band].sum(axis=1) > 0
        self.shares[self._in_band] = scales = np.where(crushed, *self._band_shares)
        self.membranes[self._in_band] = self._compiled[self._in_band] * (
            self._scale * scales[:, None]
        )

    def scale_membranes(self, shares: Floats) -> None:
        """Each triangle's, on a mesh without bands."""
        self.shares = shares
        self.membranes[:] = self._compiled * (self._scale * shares[:, None])

    def by_side(self, values: Floats, on_border: float) -> Floats:
        """A value of each hinge, for the three sides of each triangle."""
        by_edge = np.full(self.model.flex_edgenum[self.flex], on_border, dtype=float)
        by_edge[self._hinges] = values
        return np.asarray(by_edge[self.sides])

    def bind_skin(self, skin: int, vertices: Ints, weights: Floats) -> None:
        """Make each corner of a skin a blend of three vertices. It has one bone for each vertex."""
        model, order = self.model, np.argsort(vertices.ravel(), kind="stable")
        bones = _span(model.skin_boneadr[skin], model.skin_bonenum[skin])
        first, counts = (
            model.skin_bonevertadr[bones][0],
            np.bincount(vertices.ravel(), minlength=len(self.bodies)),
        )
        model.skin_bonevertadr[bones], model.skin_bonevertnum[bones] = (
            first + np.cumsum(counts) - counts,
            counts,
        )
        model.skin_bonevertid[_span(first, len(order))] = order // 3
        model.skin_bonevertweight[_span(first, len(order))] = weights.ravel()[order]
        model.skin_bonebindpos[bones] = model.skin_vert[
            _span(model.skin_vertadr[skin], len(vertices))
        ] = 0

    def set_tendon(self, tendon: int, vertices: Ints, axis: int, weights: Floats) -> None:
        """Make a fixed tendon a weighted sum over vertices.

        It keeps its number of joints, so vertices of no weight stand in for any that repeat.
        """
        model, count = self.model, len(vertices)
        spare = np.setdiff1d(np.arange(2 * count), vertices)[: count - len(set(vertices))]
        chosen, wraps = np.union1d(vertices, spare), _span(model.tendon_adr[tendon], count)
        model.wrap_objid[wraps] = self.joints[chosen, axis]
        model.wrap_prm[wraps] = (chosen[:, None] == vertices) @ weights
        model.ten_J_colind[_span(model.ten_J_rowadr[tendon], count)] = self.dofs[chosen, axis]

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
        data.flexvert_lambda[self.vertices] = state["multipliers"]
        data.flexvert_conage[self.vertices] = state["contact_ages"]

    def stiffen_contacts(self) -> None:
        stiffen(self.model, self.bodies, self.stiffening * self.model.body_mass[self.bodies])


def stiffen(model: mujoco.MjModel, bodies: Ints, masses: Floats | float) -> None:
    """Make the constraints on some particles as stiff as they would be on these masses."""
    model.body_invweight0[bodies, 0] = 1 / masses


def set_inertia(model: mujoco.MjModel, dofs: Ints, masses: Floats) -> None:
    """That of some particles, without changing their weight."""
    model.dof_M0[dofs] = masses[:, None]


def flex_id(model: mujoco.MjModel, name: str) -> int:
    return int(mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_FLEX, name))


def flex_bodies(model: mujoco.MjModel, flex: int) -> Ints:
    return np.asarray(
        model.flex_vertbodyid[_span(model.flex_vertadr[flex], model.flex_vertnum[flex])]
    )


def get_engine_state(model: mujoco.MjModel, data: mujoco.MjData) -> Arrays:
    """All that a step depends on. IPC's multipliers and contact ages are in no `mjtState`."""
    state = np.empty(mujoco.mj_stateSize(model, _STATE))
    mujoco.mj_getState(model, data, state, _STATE)
    return {
        "integration": state,
        "multipliers": data.flexvert_lambda.copy(),
        "contact_ages": data.flexvert_conage.copy(),
    }


def set_engine_state(model: mujoco.MjModel, data: mujoco.MjData, state: Arrays) -> None:
    mujoco.mj_setState(model, data, state["integration"], _STATE)
    data.flexvert_lambda[:], data.flexvert_conage[:] = state["multipliers"], state["contact_ages"]


def state_parts(model: mujoco.MjModel) -> list[tuple[int, int]]:
    """The size of each part of `integration`, and the share of it that a tied particle takes."""
    kinds = [1 << bit for bit in range(_STATE.value.bit_length()) if _STATE.value >> bit & 1]
    return [(mujoco.mj_stateSize(model, kind), _PER_PARTICLE.get(kind, 0)) for kind in kinds]


def rigid_flex_points(model: mujoco.MjModel, flex: int) -> tuple[int, Floats]:
    """The body that carries a rigid flex, and the flex's vertices in that body's frame."""
    vertices = _span(model.flex_vertadr[flex], model.flex_vertnum[flex])
    return int(model.flex_vertbodyid[vertices][0]), model.flex_vert[vertices].copy()


def mesh_points(model: mujoco.MjModel, mesh: int) -> Floats:
    vertices = _span(model.mesh_vertadr[mesh], model.mesh_vertnum[mesh])
    return np.array(model.mesh_vert[vertices], dtype=np.float64)


def tangents(model: mujoco.MjModel, mesh: int, vertex: int) -> Floats:
    """A tactile mesh has a normal and two tangents for each vertex. Any other gets zeros."""
    if model.mesh_normalnum[mesh] != 3 * model.mesh_vertnum[mesh]:
        return np.zeros((2, 3))
    return np.array(model.mesh_normal[_span(model.mesh_normaladr[mesh] + 3 * vertex + 1, 2)])
