r"""Sleeves, which let IPC keep paper out of geoms that it would otherwise ignore.

IPC knows flexes and a few kinds of fixed geom, and no flex may ride on a hinge. So a moving geom
gets a flex of its own shape, whose vertices are free particles. Each is tied to its place on the
geom, and passes the paper's force on to it. The geom itself no longer meets the paper::

        o-------o     o  a particle, tied to the corner beneath it
        | geom  |
        o-------o
     ~~~~~~~~~~~~~~~  paper
"""

from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from foldpress.arrays import Arrays, Ints
from foldpress.errors import SettingsError
from foldpress.physics import layout
from foldpress.physics.scene import SOLIMP, SOLREF, Placement, add_particles, stock_defaults
from foldpress.physics.shapes import (
    GEOM,
    Convex,
    is_fixed,
    label,
    require_contact,
    touches_paper,
    unknown,
)

PREFIX = "foldpress/sleeve/"
PAPER_BIT = 1 << 30
"""During a step, paper collides through this bit alone. Sleeves have it, and their geoms do not."""
FREE_MASS = 1e-7
"""Kilograms of a particle away from the paper, so that its geom moves as ever."""
BRACED_SHARE, BRACED_MASS = 0.2, (1e-3, 2e-2)
"""IPC's contact is only as stiff as what it acts on is heavy, and a blow gets through a light
sleeve. So on the paper a sleeve has this share of its body's inertia, within this range for each
particle. It never has weight."""
TIE_MASS = 1.0
"""A tie is as stiff as it would be on this mass, and gives a micrometre under ten newtons."""
TIE_SOLREF, TIE_SOLIMP = (1e-4, 1.0), (0.999, 0.9999, 1e-3, 0.5, 2.0)
MARGIN = 1e-4
"""Metres. A round sleeve is this much larger than its geom, since IPC's hold on it is soft."""
MOST_PARTICLES, MOST_FIXED_POINTS = 40, 200
"""A finer hull is simplified. Each particle costs as much as a vertex of paper."""
SPHERE_CORE = 1e-5
"""Metres. A flex needs an edge, so a sphere's sleeve is a capsule this long."""
ADRIFT = 2e-3
"""Metres. No load stretches a tie this far, so the user must have moved one of its ends."""
_HIDDEN = 5  # the group that viewers show last


@dataclass(frozen=True)
class Sleeve:
    geom: int
    flex: str
    slack: float
    """How far its surface may stand off the geom's."""


def pressing_geoms(model: mujoco.MjModel, name: str) -> list[int]:
    """The geoms that a name in `press` stands for. A flex has none."""
    kinds = mujoco.mjtObj
    if mujoco.mj_name2id(model, kinds.mjOBJ_FLEX, name) >= 0:
        return []
    if (geom := mujoco.mj_name2id(model, kinds.mjOBJ_GEOM, name)) >= 0:
        require_contact(model, geom, "press")
        return [geom]
    if (body := mujoco.mj_name2id(model, kinds.mjOBJ_BODY, name)) < 0:
        raise unknown(model, name, "press")
    rigid = {body}
    for child in range(body + 1, model.nbody):
        if model.body_parentid[child] in rigid and not model.body_jntnum[child]:
            rigid.add(child)
    geoms = [g for g in range(model.ngeom) if model.geom_bodyid[g] in rigid]
    if not (geoms := [geom for geom in geoms if touches_paper(model, geom)]):
        raise SettingsError(f"press: body {name!r} has no geom that can touch the paper")
    return geoms


def remove_sleeves(spec: mujoco.MjSpec) -> None:
    """Take out those of an earlier `Simulation`."""
    for group in (spec.equalities, spec.flexes, spec.sites, spec.bodies):
        for element in [element for element in group if element.name.startswith(PREFIX)]:
            spec.delete(element)


def add_sleeves(
    spec: mujoco.MjSpec, model: mujoco.MjModel, sheets: Sequence[Placement]
) -> list[Sleeve]:
    """Cover every presser, and the round fixed geoms that IPC would test at vertices alone.

    `model` is the spec as compiled just now. All that is added comes last in its arrays.
    """
    geoms = {g for sheet in sheets for name in sheet.press for g in pressing_geoms(model, name)}
    geoms |= {
        geom
        for geom in np.flatnonzero(np.isin(model.geom_type, _ROUND)).tolist()
        if is_fixed(model, geom) and touches_paper(model, geom)
    }
    data, bodies = mujoco.MjData(model), {body.id: body for body in spec.bodies}
    mujoco.mj_kinematics(model, data)
    radius = max(sheet.sheet.material.collision_radius for sheet in sheets)
    return [
        _add_sleeve(spec, model, data, geom, bodies[model.geom_bodyid[geom]], radius)
        for geom in sorted(geoms)
    ]


_ROUND = (int(GEOM.mjGEOM_CYLINDER), int(GEOM.mjGEOM_ELLIPSOID))


def _add_sleeve(
    spec: mujoco.MjSpec,
    model: mujoco.MjModel,
    data: mujoco.MjData,
    geom: int,
    body: mujoco.MjsBody,
    paper_radius: float,
) -> Sleeve:
    if (shape := Convex.of(model, geom)) is None:
        raise SettingsError(
            f"press: geom {label(model, geom)!r} must be a sphere, capsule, cylinder, ellipsoid, "
            "box or mesh"
        )
    name, fixed = f"{PREFIX}{geom}", is_fixed(model, geom)
    points, slack = shape.enclosed_by(MOST_FIXED_POINTS if fixed else MOST_PARTICLES)
    if len(points) == 1:
        points = points + np.outer([-0.5, 0.5], [0, 0, SPHERE_CORE])
    places = Convex(points, 0).at(data, model.geom_bodyid[geom])
    carriers = ["world"]
    if not fixed:
        carriers = [f"{name}/{index}" for index in range(len(points))]
        particles = add_particles(spec, carriers, places, FREE_MASS, 0.0)
        stock = stock_defaults(spec)
        for particle, point in zip(particles, points, strict=True):
            particle.gravcomp, ends = 1, (f"{particle.name}/free", f"{particle.name}/fixed")
            particle.add_site(stock, name=ends[0], pos=[0, 0, 0], group=_HIDDEN)
            body.add_site(stock, name=ends[1], pos=point, group=_HIDDEN)
            spec.add_equality(
                name=particle.name,
                type=mujoco.mjtEq.mjEQ_CONNECT,
                objtype=mujoco.mjtObj.mjOBJ_SITE,
                name1=ends[0],
                name2=ends[1],
                solref=TIE_SOLREF,
                solimp=TIE_SOLIMP,
                active=True,
            )
    rough = model.geom_condim[geom] > 1 and model.geom_friction[geom, 0] > 0
    spec.add_flex(
        name=name,
        dim=1 if shape.radius else 2,
        vertbody=carriers,
        vert=(places if fixed else 0 * places).ravel(),
        elem=[0, 1] if shape.radius else ConvexHull(points).simplices.ravel(),
        radius=shape.radius + MARGIN if shape.radius else paper_radius,
        selfcollide=mujoco.mjtFlexSelf.mjFLEXSELF_NONE,
        contype=0,
        conaffinity=PAPER_BIT,
        condim=3 if rough else 1,
        friction=[model.geom_friction[geom, 0], 0, 0],
        solref=SOLREF,
        solimp=SOLIMP,
        priority=2,
        group=_HIDDEN,
        rgba=[0, 0, 0, 0],
    )
    return Sleeve(geom, name, MARGIN if shape.radius else slack)


class Ties:
    """Keeps the sleeves of a compiled scene on their geoms when the user moves those."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, sleeves: list[Sleeve]) -> None:
        self._model, self._data = model, data
        ties = [i for i in range(model.neq) if model.equality(i).name.startswith(PREFIX)]
        self._free, self._fixed = model.eq_obj1id[ties], model.eq_obj2id[ties]
        self.particles: Ints = model.site_bodyid[self._free]
        joints = model.body_jntadr[self.particles][:, None] + np.arange(3)
        self._qpos, self._dofs = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
        roots = model.body_rootid[model.site_bodyid[self._fixed]]
        self._mocaps = np.setdiff1d(model.body_mocapid[roots], -1)
        self._geoms = [sleeve.geom for sleeve in sleeves]
        self._sleeves = [layout.flex_id(model, sleeve.flex) for sleeve in sleeves]
        flex_of = {b: f for f in self._sleeves for b in layout.flex_bodies(model, f).tolist()}
        self._bracing: set[int] = set()
        self._flexes = np.array([flex_of[body] for body in self.particles.tolist()], dtype=np.int64)
        mobility = model.body_invweight0[model.site_bodyid[self._fixed], 0]
        share = BRACED_SHARE / np.maximum(mobility * model.flex_vertnum[self._flexes], 1e-9)
        self._braced = np.clip(share, *BRACED_MASS)
        self.note()

    def any_of(self, flexes: set[int]) -> bool:
        """Whether there is a sleeve among some flexes. Default contact lets paper inside one."""
        return not flexes.isdisjoint(self._sleeves)

    def brace(self, flexes: set[int]) -> None:
        """Make these sleeves heavy enough to take a blow, and the others all but massless."""
        if len(self.particles) and flexes != self._bracing:
            masses = np.where(np.isin(self._flexes, list(flexes)), self._braced, FREE_MASS)
            layout.set_inertia(self._model, self._dofs, masses)
            self._bracing = set(flexes)

    def note(self) -> None:
        """Remember where the geoms are. Their kinematics must be up to date."""
        data = self._data
        self._anchors = data.site_xpos[self._fixed].copy()
        self._poses = np.hstack([data.mocap_pos, data.mocap_quat])[self._mocaps]

    def snap(self) -> None:
        """Put each particle at its place on its geom, with the velocity of that place."""
        model, data, jacobian = self._model, self._data, np.empty((3, self._model.nv))
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        data.qpos[self._qpos] = data.site_xpos[self._fixed] - model.body_pos[self.particles]
        for site, dofs in zip(self._fixed, self._dofs, strict=True):
            mujoco.mj_jacSite(model, data, jacobian, None, site)
            data.qvel[dofs] = jacobian @ data.qvel
        mujoco.mj_kinematics(model, data)
        self.note()

    def begin(self, duration: float, *, restarted: bool) -> None:
        """Prepare a call of `step`. A joint that was set has jumped, but a mocap body travels."""
        model, data = self._model, self._data
        if not len(self.particles):
            return
        layout.stiffen(model, self.particles, TIE_MASS)
        model.flex_friction[self._sleeves, 0] = model.geom_friction[self._geoms, 0]
        self._goals = np.hstack([data.mocap_pos, data.mocap_quat])[self._mocaps]
        self._span = data.time, duration
        if not restarted:
            self.drive(data.time)
        mujoco.mj_kinematics(model, data)
        anchors = data.site_xpos[self._fixed]
        moved = np.abs(anchors - self._anchors).max() > 1e-9
        if moved or np.abs(anchors - data.site_xpos[self._free]).max() > ADRIFT:
            self.snap()

    def drive(self, time: float) -> None:
        """Put the mocap bodies that have sleeves where they are at a time within the call."""
        if len(self._mocaps):
            share = (time - self._span[0]) / self._span[1]
            poses, same_way = self._poses.copy(), (self._poses * self._goals)[:, 3:].sum(1) >= 0
            poses[~same_way, 3:] *= -1
            poses = self._goals + (1 - share) * (poses - self._goals) * (share < 1 - 1e-9)
            self._data.mocap_pos[self._mocaps] = poses[:, :3]
            self._data.mocap_quat[self._mocaps] = poses[:, 3:]

    def get_state(self) -> Arrays:
        return {"anchors": self._anchors, "poses": self._poses}

    def set_state(self, state: Arrays) -> None:
        """A state from before there were sleeves has neither array."""
        if state:
            self._anchors, self._poses = state["anchors"], state["poses"]
        elif len(self.particles):
            self.snap()
