"""Suction cups. MuJoCo's `adhesion` actuator pulls through contacts, and has none with paper."""

from collections.abc import Iterator
from dataclasses import dataclass

import mujoco
import numpy as np

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.physics.contact import CONTACT_RANGE, Approach
from foldpress.physics.loan import Loan
from foldpress.physics.paper import Paper
from foldpress.physics.shapes import Convex, label, touches_paper


@dataclass(frozen=True, eq=False)
class Cup:
    actuator: int
    output: int
    body: int
    shapes: dict[int, Convex]


def find_cups(model: mujoco.MjModel) -> list[Cup]:
    cups = []
    for actuator in np.flatnonzero(model.actuator_trntype == mujoco.mjtTrn.mjTRN_BODY).tolist():
        body, shapes = model.actuator_trnid[actuator, 0], {}
        for geom in np.flatnonzero(model.geom_bodyid == body).tolist():
            if not touches_paper(model, geom):
                continue
            if (shape := Convex.of(model, geom)) is None:
                raise SettingsError(f"geom {label(model, geom)!r} has no shape that can suck paper")
            shapes[geom] = shape
        cups += [Cup(actuator, model.actuator_outadr[actuator], body, shapes)] * bool(shapes)
    return cups


def suck(
    loan: Loan, model: mujoco.MjModel, data: mujoco.MjData, cups: list[Cup], papers: list[Paper]
) -> Iterator[tuple[int, Floats]]:
    """A cup pulls the nearest layer within its geoms' margin and gap, and is pulled back as hard.

    Its force is shared among the triangles at that distance, and it then holds nothing else.
    Gives the number of each sheet that is pulled, with the force on each of its vertices.
    """
    if cups:
        mujoco.mj_fwdKinematics(model, data)
        mujoco.mj_fwdActuation(model, data)
    for cup in (cup for cup in cups if data.actuator_force[cup.output] > 0):
        found = []
        for paper in papers:
            positions, touch = paper.positions, CONTACT_RANGE * paper.collision_radius_m
            for geom, shape in cup.shapes.items():
                reach = touch + model.geom_margin[geom] + model.geom_gap[geom]
                hull = shape.at(data, cup.body)
                near = Approach.measure(hull, shape.radius, paper.sheet.mesh, positions, reach)
                found.append((near, paper, hull.mean(axis=0)))
        near, paper, centre = min(found, key=lambda one: one[0].clearance)
        if np.isinf(near.clearance):
            continue
        held = near.clearances <= near.clearance + paper.collision_radius_m / 2
        triangles, spots = paper.sheet.mesh.triangles[held], near.spots[held]
        corners = paper.positions[triangles] - spots[:, None]
        parts = np.cross(np.roll(corners, -1, axis=1), np.roll(corners, 1, axis=1))
        normals, weights = parts.sum(axis=1), np.linalg.norm(parts, axis=2)
        normals *= np.sign((normals * (centre - spots)).sum(axis=1, keepdims=True))
        pulls = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        pulls *= data.actuator_force[cup.output] / len(pulls)
        forces = np.zeros_like(paper.positions)
        shares = weights / weights.sum(axis=1, keepdims=True)
        np.add.at(forces, triangles, shares[..., None] * pulls[:, None])
        torque = -np.cross(spots - data.xipos[cup.body], pulls).sum(axis=0)
        loan.add(data.xfrc_applied, cup.body, np.append(-pulls.sum(axis=0), torque))
        loan.put(model.actuator_gainprm, cup.actuator, 0.0)
        yield papers.index(paper), forces
