"""Paper forces computed outside the engine: hinge bending, and Baraff-Witkin stretch and shear.

Each law is a condition C(x) that is zero at rest, with energy k C^2 / 2. With Rayleigh damping b,
its force is -k (C + b dC/dt) grad C.
"""

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.compiled import kernel
from foldpress.sheet.hinges import hinge_angles, wrap
from foldpress.sheet.sheet import Sheet


class ExternalForces:
    """Forces (N x 3, newtons) from positions, velocities and the hinges' rest angles."""

    def __init__(self, sheet: Sheet) -> None:
        self._mesh, self._damping = sheet.mesh, sheet.material.damping
        self._bending = sheet.material.hinge_stiffness(sheet.mesh)
        self._membrane = sheet.material.membrane_stiffness * sheet.mesh.areas
        a, b, c = sheet.mesh.points[sheet.mesh.triangles.T]
        inverse = np.linalg.inv(np.stack([b - a, c - a], axis=2))
        # How each corner's position enters the derivative along each material axis (T x 3 x 2).
        self._weights = np.concatenate([-inverse.sum(axis=1, keepdims=True), inverse], axis=1)

    def __call__(self, positions: Floats, velocities: Floats, rest_angles: Floats) -> Floats:
        mesh, damping = self._mesh, self._damping
        strains = wrap(hinge_angles(positions, mesh.hinges) - rest_angles)
        return np.asarray(
            bending_forces(positions, velocities, mesh.hinges, strains, self._bending, damping)
            + membrane_forces(
                positions, velocities, mesh.triangles, self._weights, self._membrane, damping
            )
        )


@kernel
def _apply(
    forces: Floats,
    velocities: Floats,
    vertices: Ints,
    gradient: Floats,
    value: float,
    stiffness: float,
    damping: float,
) -> None:
    """Add one condition's force to its vertices."""
    for i in range(len(vertices)):
        for k in range(3):
            value += damping * gradient[i, k] * velocities[vertices[i], k]
    for i in range(len(vertices)):
        for k in range(3):
            forces[vertices[i], k] -= stiffness * value * gradient[i, k]


@kernel
def bending_forces(
    positions: Floats,
    velocities: Floats,
    hinges: Ints,
    strains: Floats,
    stiffness: Floats,
    damping: float,
) -> Floats:
    """C is a hinge's angle less its rest angle. A wing tip turns it by 1 / its distance."""
    forces, gradient = np.zeros_like(positions), np.empty((4, 3))
    edge, wing, normal = np.empty(3), np.empty(3), np.empty(3)
    for h in range(len(hinges)):
        a, b = hinges[h, 0], hinges[h, 1]
        gradient[:] = 0
        for tip, side in ((2, 1.0), (3, -1.0)):
            squared = along = area = 0.0
            for k in range(3):
                edge[k] = positions[b, k] - positions[a, k]
                wing[k] = positions[hinges[h, tip], k] - positions[a, k]
            for k in range(3):
                i, j = (k + 1) % 3, (k + 2) % 3
                normal[k] = side * (edge[i] * wing[j] - edge[j] * wing[i])
                squared += edge[k] ** 2
                along += edge[k] * wing[k]
                area += normal[k] ** 2
            for k in range(3):
                gradient[tip, k] = normal[k] * np.sqrt(squared) / area
                gradient[0, k] -= (1 - along / squared) * gradient[tip, k]
                gradient[1, k] -= along / squared * gradient[tip, k]
        _apply(forces, velocities, hinges[h], gradient, strains[h], stiffness[h], damping)
    return forces


@kernel
def membrane_forces(
    positions: Floats,
    velocities: Floats,
    triangles: Ints,
    weights: Floats,
    stiffness: Floats,
    damping: float,
) -> Floats:
    """With u and v the deformed material axes, C is |u| - 1, |v| - 1, and u . v at half stiffness.

    At small strain that is the engine's membrane with a Poisson's ratio of 0.
    """
    forces, gradient, axes = np.zeros_like(positions), np.empty((3, 3)), np.empty((2, 3))
    for t in range(len(triangles)):
        axes[:] = 0
        for i in range(3):
            for k in range(3):
                for axis in range(2):
                    axes[axis, k] += weights[t, i, axis] * positions[triangles[t, i], k]
        for axis in range(2):
            length = np.sqrt(axes[axis, 0] ** 2 + axes[axis, 1] ** 2 + axes[axis, 2] ** 2)
            for i in range(3):
                for k in range(3):
                    gradient[i, k] = weights[t, i, axis] * axes[axis, k] / length
            _apply(forces, velocities, triangles[t], gradient, length - 1, stiffness[t], damping)
        shear = 0.0
        for k in range(3):
            shear += axes[0, k] * axes[1, k]
            for i in range(3):
                gradient[i, k] = weights[t, i, 0] * axes[1, k] + weights[t, i, 1] * axes[0, k]
        _apply(forces, velocities, triangles[t], gradient, shear, stiffness[t] / 2, damping)
    return forces
