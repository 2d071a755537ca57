"""A foldpress sheet on a table in Newton's Vertex Block Descent solver, on the CPU."""

import logging
from typing import Any

import newton
import numpy as np
import warp as wp

from foldpress.arrays import Floats, Ints
from foldpress.errors import SimulationError
from foldpress.physics.memory import Memory
from foldpress.sheet.hinges import hinge_angles
from foldpress.sheet.sheet import Sheet
from foldpress.studies.vbd.plan import Refinement

CONTACT_STIFFNESS = 1e3  # N/m
TABLE_RANGE = 5e-3
"""Metres beyond contact that are searched for the table, once a tick."""


class VbdSheet:
    """Advances in ticks. Each is one captured graph of steps, and one update of the memory.

    `fixed` vertices never move. `gripped` ones hang on springs of no length from moving anchors,
    as they do in `Grips`. All kernels are compiled before the constructor returns. VBD is spared
    self-contact, which would nearly double its time, because no layers meet in these folds.
    """

    def __init__(
        self,
        sheet: Sheet,
        refinement: Refinement,
        tick: float,
        *,
        fixed: Ints,
        gripped: Ints,
    ) -> None:
        wp.config.log_level = logging.WARNING
        mesh, material = sheet.mesh, sheet.material
        self._mesh, self._count, self._tick = mesh, len(mesh.points), tick
        self.memory = Memory(mesh, material)
        # Newton computes in single precision, which is finest around the origin.
        self._centre = mesh.flat.mean(axis=0)
        start = mesh.flat - self._centre + [0, 0, material.collision_radius]
        self._model = _build(sheet, start, fixed, gripped)
        self._edges = _hinge_edges(self._model.edge_indices.numpy(), sheet)
        self._anchors = start[gripped]
        self._solver = newton.solvers.SolverVBD(
            self._model,
            iterations=refinement.iterations,
            particle_enable_self_contact=False,
        )
        self._table = newton.CollisionPipeline(self._model, soft_contact_gap=TABLE_RANGE)
        self._contacts = self._table.contacts()
        self._states = self._model.state(), self._model.state()
        steps = round(refinement.steps_per_s * tick)
        self._targets = wp.array(
            np.tile(self._model.particle_q.numpy(), (steps, 1, 1)), dtype=wp.vec3, device="cpu"
        )
        self._controls = [self._model.control() for _ in range(steps)]
        for index, control in enumerate(self._controls):
            control.particle_target_q = self._targets[index]
        with wp.ScopedDevice("cpu"):
            self._run_steps()
            with wp.ScopedCapture() as capture:
                self._run_steps()
        self._graph = capture.graph
        self._states[0].particle_q.assign(self._model.particle_q)
        self._states[0].particle_qd.zero_()

    @property
    def positions_m(self) -> Floats:
        return np.asarray(self._states[0].particle_q.numpy()[: self._count] + self._centre)

    def advance(self, targets: Floats, stiffness: Floats | float) -> None:
        """Take one tick, in which the anchors go straight to `targets`. Stiffness is in N/m."""
        end, steps = targets - self._centre, len(self._controls)
        shares = np.arange(1, steps + 1)[:, None, None] / steps
        self._targets.numpy()[:, self._count :] = self._anchors + shares * (end - self._anchors)
        self._anchors = end
        self._model.spring_stiffness.numpy()[:] = stiffness
        wp.capture_launch(self._graph)
        positions = self.positions_m
        if not np.isfinite(positions).all():
            raise SimulationError("unstable: VBD's state has NaN or huge values")
        self.memory.follow(hinge_angles(positions, self._mesh.hinges))
        self.memory.update(np.zeros(len(self._mesh.hinges)), self._tick)
        # Newton counts a valley as negative.
        self._model.edge_rest_angle.numpy()[self._edges] = -self.memory.rest_angles

    def _run_steps(self) -> None:
        now, after = self._states
        self._table.collide(now, self._contacts)
        for control in self._controls:
            self._solver.step(now, after, control, self._contacts, self._tick / len(self._controls))
            now, after = after, now
        if now is not self._states[0]:
            self._states[0].assign(now)


def _build(sheet: Sheet, start: Floats, fixed: Ints, gripped: Ints) -> Any:
    """Newton's membrane takes the Lame constants of plane stress, times the thickness.

    It is left undamped, because its damping slows VBD's convergence and paper barely stretches.
    """
    material = sheet.material
    poisson = material.poisson if material.forces == "engine" else 0.0
    builder = newton.ModelBuilder()
    builder.add_cloth_mesh(
        pos=wp.vec3(),
        rot=wp.quat_identity(),
        scale=1.0,
        vel=wp.vec3(),
        vertices=start.tolist(),
        indices=sheet.mesh.triangles.ravel().tolist(),
        density=material.areal_density,
        tri_ke=material.membrane_stiffness / (2 * (1 + poisson)),
        tri_ka=material.membrane_stiffness * poisson / (1 - poisson**2),
        tri_kd=0.0,
        edge_ke=0.0,
        edge_kd=0.0,
        particle_radius=material.collision_radius,
    )
    kinematic = int(newton.ParticleFlags.ACTIVE | newton.ParticleFlags.KINEMATIC)
    for vertex in fixed.tolist():
        builder.particle_flags[vertex] = kinematic
    for vertex in gripped.tolist():
        anchor = builder.add_particle(start[vertex], wp.vec3(), 1.0, radius=0.0, flags=kinematic)
        builder.add_spring(vertex, anchor, 0.0, 0.0, 0.0)
    table = builder.ShapeConfig(ke=CONTACT_STIFFNESS, kd=0.0, mu=material.friction)
    builder.add_ground_plane(cfg=table)
    edges = np.array(builder.edge_indices)
    for edge, stiffness in zip(_hinge_edges(edges, sheet), _per_length(sheet), strict=True):
        builder.edge_bending_properties[edge] = (stiffness, material.damping * stiffness)
    builder.color(include_bending=True)
    model = builder.finalize(device="cpu")
    model.soft_contact_ke, model.soft_contact_kd = CONTACT_STIFFNESS, 0.0
    model.soft_contact_mu = material.friction
    return model


def _per_length(sheet: Sheet) -> Floats:
    """Newton multiplies an edge's stiffness by its length."""
    return sheet.material.hinge_stiffness(sheet.mesh) / sheet.mesh.hinge_lengths


def _hinge_edges(edges: Ints, sheet: Sheet) -> list[int]:
    """Newton's number for each hinge. Its rows are two wing tips, then the edge's two ends."""
    numbers = {(min(a, b), max(a, b)): n for n, (a, b) in enumerate(edges[:, 2:].tolist())}
    return [numbers[a, b] for a, b in sheet.mesh.hinges[:, :2].tolist()]
