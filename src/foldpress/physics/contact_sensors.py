"""MuJoCo's touch and contact sensors, by its own rules, for contacts that it does not have."""

import mujoco
import numpy as np

from foldpress.arrays import Bools, Floats
from foldpress.physics.solid_contacts import SolidContacts

_KINDS = mujoco.mjtObj
_MINDIST, _MAXFORCE, _NETFORCE = 1, 2, 3
SUNK = 1e-5
"""Metres. A touch is looked for from this far inside its geom, whose surface may be the site's."""


def touch_force(
    model: mujoco.MjModel, data: mujoco.MjData, sensor: int, contacts: SolidContacts
) -> float:
    """The normal forces on a site's body whose rays meet the site. Each geom is a first side."""
    site, total = model.sensor_objid[sensor], 0.0
    zone = data.site_xpos[site], data.site_xmat[site], model.site_size[site]
    for one in np.flatnonzero(model.geom_bodyid[contacts.geoms[:, 0]] == model.site_bodyid[site]):
        normal = contacts.frames[one, 0]
        start = contacts.spots[one] - SUNK * normal
        if mujoco.mju_rayGeom(*zone, start, normal, model.site_type[site]) >= 0:
            total += contacts.wrenches[one, 0]
    return total


def contact_slots(
    model: mujoco.MjModel, data: mujoco.MjData, sensor: int, contacts: SolidContacts
) -> Floats:
    """All the values of a contact sensor: its matches, reduced, with the fields that it wants."""
    first = _sides(model, contacts, model.sensor_objtype[sensor], model.sensor_objid[sensor])
    second = _sides(model, contacts, model.sensor_reftype[sensor], model.sensor_refid[sensor])
    straight, turned = first[:, 0] & second[:, 1], first[:, 1] & second[:, 0]
    matches = np.flatnonzero(straight | turned)
    if model.sensor_objtype[sensor] == _KINDS.mjOBJ_SITE:
        site = model.sensor_objid[sensor]
        inside = [mujoco.mj_insideSite(model, data, site, contacts.spots[k]) for k in matches]
        matches = matches[np.array(inside, dtype=bool)]
    wanted, reduction = model.sensor_intprm[sensor, :2]
    if reduction in (_MINDIST, _MAXFORCE):
        sizes = -np.linalg.norm(contacts.wrenches[:, :3], axis=1)
        keys = (contacts.gaps if reduction == _MINDIST else sizes)[matches]
        matches = matches[np.argsort(keys, kind="stable")]
    if reduction == _NETFORCE:
        slots = [_net(contacts, matches, np.where(straight, 1.0, -1.0))] if len(matches) else []
    else:
        slots = [_slot(model, data, contacts, k, turned=not straight[k]) for k in matches.tolist()]
    fields = [
        np.atleast_1d(field)
        for slot in slots
        for bit, field in enumerate([np.array(float(len(matches))), *slot])
        if wanted >> bit & 1
    ]
    size = model.sensor_dim[sensor]
    return np.concatenate([*fields, np.zeros(size)])[:size]


def _sides(model: mujoco.MjModel, contacts: SolidContacts, kind: int, number: int) -> Bools:
    """Whether each side of each contact is the geom, body or subtree that a sensor names."""
    kind = _KINDS(kind)
    if kind in (_KINDS.mjOBJ_UNKNOWN, _KINDS.mjOBJ_SITE):
        return np.ones(contacts.geoms.shape, dtype=bool)
    if kind == _KINDS.mjOBJ_GEOM:
        return np.asarray(contacts.geoms == number)
    bodies = np.where(contacts.geoms < 0, -1, model.geom_bodyid[contacts.geoms])
    while kind == _KINDS.mjOBJ_XBODY and (bodies > number).any():
        bodies = np.where(bodies > number, model.body_parentid[bodies], bodies)
    return np.asarray(bodies == number)


def _slot(
    model: mujoco.MjModel, data: mujoco.MjData, contacts: SolidContacts, one: int, *, turned: bool
) -> list[Floats]:
    """Force, torque, distance, position, normal, tangent, and the two relative velocities."""
    spot, motions = contacts.spots[one], np.zeros((2, 6))
    for geom, motion in zip(contacts.geoms[one], motions, strict=True):
        motion[3:] = contacts.velocities[one]
        if geom >= 0:
            mujoco.mj_objectVelocity(model, data, _KINDS.mjOBJ_GEOM, geom, motion, 0)
            motion[3:] += np.cross(motion[:3], spot - data.geom_xpos[geom])
    sign = -1.0 if turned else 1.0
    frame, wrench = contacts.frames[one], contacts.wrenches[one].reshape(2, 3) * [1, 1, sign]
    turning, sliding = (motions[1] - motions[0]).reshape(2, 3) @ frame.T * [1, 1, sign]
    return [*wrench, contacts.gaps[one], spot, *sign * frame[:2], sliding, turning]


def _net(contacts: SolidContacts, matches: np.ndarray, signs: Floats) -> list[Floats]:
    """One contact in the world's frame, at the centre of the forces."""
    wrenches = (signs[:, None] * contacts.wrenches)[matches].reshape(-1, 2, 3)
    forces, torques = (wrenches @ contacts.frames[matches]).transpose(1, 0, 2)
    sizes, spots = np.linalg.norm(forces, axis=1), contacts.spots[matches]
    centre = sizes @ spots / max(sizes.sum(), mujoco.mjMINVAL)
    torque = (torques + np.cross(spots - centre, forces)).sum(axis=0)
    return [forces.sum(axis=0), torque, np.zeros(1), centre, *np.eye(3)[:2]]
