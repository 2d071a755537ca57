"""Air, which resists a sheet's face and hardly its edge.

The engine's own drag on a vertex is that on a box, which neither turns with the paper nor shrinks
as it should with the mesh. So the box is taken away during a step, and these forces replace it.
"""

import mujoco
import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.compiled import kernel
from foldpress.physics.flex.paper import FlexPaper
from foldpress.physics.loan import Loan
from foldpress.shell.air import BLASIUS, STOKES


def drag(loan: Loan, data: mujoco.MjData, paper: FlexPaper, step: float) -> None:
    layout, model, mesh = paper.layout, paper.layout.model, paper.sheet.mesh
    if not (model.opt.density or model.opt.viscosity):
        return
    forces, slopes = _drag(
        layout.positions(data),
        paper.velocities - model.opt.wind,
        mesh.triangles,
        mesh.areas,
        model.opt.density,
        model.opt.viscosity,
    )
    loan.put(model.body_inertia, layout.bodies, 0.0)
    loan.add(data.qfrc_applied, layout.dofs, forces)
    # Drag that would reverse a vertex within the step gives it the inertia that just prevents that.
    loan.put(
        model.dof_M0, layout.dofs, np.maximum(model.dof_M0[layout.dofs], step * slopes[:, None])
    )


@kernel
def _drag(
    positions: Floats,
    velocities: Floats,
    triangles: Ints,
    areas: Floats,
    density: float,
    viscosity: float,
) -> tuple[Floats, Floats]:
    """The force on each vertex, and the most that it grows with the speed."""
    forces, slopes, normal = np.zeros((len(positions), 3)), np.zeros(len(positions)), np.empty(3)
    size = np.sqrt(areas.sum())
    for t in range(len(triangles)):
        a, b, c = triangles[t]
        for k in range(3):
            i, j = (k + 1) % 3, (k + 2) % 3
            normal[k] = (positions[b, i] - positions[a, i]) * (positions[c, j] - positions[a, j])
            normal[k] -= (positions[b, j] - positions[a, j]) * (positions[c, i] - positions[a, i])
        normal /= max(np.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2), 1e-30)
        for vertex in (a, b, c):
            v = velocities[vertex]
            facing = v[0] * normal[0] + v[1] * normal[1] + v[2] * normal[2]
            speed = np.sqrt(v[0] ** 2 + v[1] ** 2 + v[2] ** 2)
            face = (density * abs(facing) / 2 + STOKES * viscosity / size) * areas[t] / 3
            skin = BLASIUS * np.sqrt(density * viscosity * speed / size) * areas[t] / 3
            for k in range(3):
                across = facing * normal[k]
                forces[vertex, k] -= face * across + skin * (v[k] - across)
            slopes[vertex] += 2 * max(face, skin)
    return forces, slopes
