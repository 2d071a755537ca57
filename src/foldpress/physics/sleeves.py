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

from foldpress.errors import SettingsError
from foldpress.physics.scene import SOLIMP, SOLREF, Placement, add_particles, stock_defaults
from foldpress.physics.shapes import (
    FIT,
    GEOM,
    Convex,
    is_fixed,
    label,
    require_contact,
    terrain,
    touches_paper,
    unknown,
)

PREFIX = "foldpress/sleeve/"
PAPER_BIT = 1 << 30
"""During a step, paper collides through this bit alone. Sleeves have it, and their geoms do not."""
FREE_MASS = 1e-7
"""Kilograms of a particle away from the paper, so that its geom moves as ever."""
TIE_SOLREF, TIE_SOLIMP = (1e-6, 1.0), (0.999, 0.9999, 1e-3, 0.5, 2.0)
"""A sleeve trails a mocap body by two of these time constants."""
MARGIN = 1e-4
"""Metres. A round sleeve is this much larger than its geom, since IPC's hold on it is soft."""
MOST_PARTICLES, MOST_FIXED_POINTS = 40, 200
"""A finer hull is simplified. Each particle costs as much as a vertex of paper."""
LOOSE_FIT = 0.03
"""Of a geom's radius: how far the sleeve of one that is no presser may stand off it."""
SPHERE_CORE = 1e-5
"""Metres. A flex needs an edge, so a sphere's sleeve is a capsule this long."""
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
    """Cover each geom that can touch paper and that IPC would miss, or test at vertices alone.

    `model` is the spec as compiled just now. All that is added comes last in its arrays, and the
    moving geoms that are no pressers come last of all, an order that saved runs depend on.
    """
    first = {g for sheet in sheets for name in sheet.press for g in pressing_geoms(model, name)}
    solid = [geom for geom in range(model.ngeom) if touches_paper(model, geom)]
    first |= {geom for geom in solid if is_fixed(model, geom) and model.geom_type[geom] in _ROUND}
    others = [
        geom
        for geom in solid
        if geom not in first
        and (not is_fixed(model, geom) or model.geom_type[geom] == GEOM.mjGEOM_HFIELD)
    ]
    data, bodies = mujoco.MjData(model), {body.id: body for body in spec.bodies}
    mujoco.mj_kinematics(model, data)
    radius = max(sheet.sheet.material.collision_radius for sheet in sheets)
    return [
        _add_sleeve(spec, model, data, geom, bodies[model.geom_bodyid[geom]], radius, geom in first)
        for geom in (*sorted(first), *others)
    ]


_ROUND = (int(GEOM.mjGEOM_CYLINDER), int(GEOM.mjGEOM_ELLIPSOID))


def _add_sleeve(
    spec: mujoco.MjSpec,
    model: mujoco.MjModel,
    data: mujoco.MjData,
    geom: int,
    body: mujoco.MjsBody,
    paper_radius: float,
    snug: bool,
) -> Sleeve:
    """One that need not be `snug` may stand off its geom by a share of that one's size."""
    name, fixed = f"{PREFIX}{geom}", is_fixed(model, geom)
    if (shape := Convex.of(model, geom)) is not None:
        fit = FIT if snug else max(FIT, LOOSE_FIT * model.geom_rbound[geom])
        points, slack = shape.enclosed_by(MOST_FIXED_POINTS if fixed else MOST_PARTICLES, fit)
        if len(points) == 1:
            points = points + np.outer([-0.5, 0.5], [0, 0, SPHERE_CORE])
        radius = shape.radius
        elements = np.arange(2) if radius else ConvexHull(points).simplices
    elif fixed and model.geom_type[geom] == GEOM.mjGEOM_HFIELD:
        (points, elements), radius, slack = terrain(model, geom), 0.0, 0.0
    else:
        raise SettingsError(
            f"geom {label(model, geom)!r} can touch the paper and would pass through it. If it "
            "moves or presses, it must be a sphere, capsule, cylinder, ellipsoid, box or mesh. Or "
            "clear bit 1 of its contype and conaffinity."
        )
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
        stock_defaults(spec),
        name=name,
        dim=1 if radius else 2,
        vertbody=carriers,
        vert=(places if fixed else 0 * places).ravel(),
        elem=elements.ravel(),
        radius=radius + MARGIN if radius else paper_radius,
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
    return Sleeve(geom, name, MARGIN if radius else slack)
