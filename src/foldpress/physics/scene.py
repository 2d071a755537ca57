"""Put a sheet into an `MjSpec`, and check that the scene's options can carry it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from foldpress.arrays import Floats
from foldpress.config.values import numbers
from foldpress.errors import SettingsError, expect
from foldpress.physics.appearance import PLAIN, Look, add_appearance, read_look
from foldpress.physics.glue import add_glue
from foldpress.physics.shapes import rotation as rotation_of
from foldpress.sheet.sheet import Sheet

SOLREF = (1e-5, 4.0)
"""MuJoCo softens this to the stiffest spring that the step resolves. It is overdamped, or else each
halving of the step would double the speed at which a contact flings a vertex out."""
SOLIMP = (0.999, 0.9999, 1e-3, 0.5, 2.0)
"""Nearly as hard as MuJoCo allows. The last three are its defaults."""
LONGEST_STEP = 1 / 20
"""Seconds. In a longer one, paper falls further than IPC looks ahead for contact."""
_NO_INERTIA = 1e-14  # about the least that the compiler takes
_NEVER_YIELDS = 1e6  # any positive yield strain makes the engine keep rest angles in its state
_STOCK = {
    "joint": "pos ref stiffness springref springdamper springyield damping armature frictionloss "
    "limited range actfrclimited actfrcrange",
    "flex": "activelayers adhesion adhesionside conaffinity condim contype damping edgedamping "
    "edgestiffness elastic2d elastic3d flatskin friction gap group ipc margin material poisson "
    "priority radius rgba section sectionsize selfcollide shear solimp solref stressyield "
    "thickness young",
    "site": "fromto",
    "tendon": "stiffness damping armature frictionloss limited range",
}


@dataclass(frozen=True, eq=False)
class Placement:
    """A sheet in a scene, as `add_sheet` returns it. Hand it to `Simulation`."""

    name: str
    sheet: Sheet
    pos: Floats
    rotation: Floats
    press: tuple[str, ...]
    support: str | None


def add_sheet(
    spec: mujoco.MjSpec,
    sheet: Sheet,
    *,
    support: str | None,
    press: Sequence[str] = (),
    name: str = "paper",
    pos: Sequence[float] = (0.0, 0.0, 0.0),
    quat: Sequence[float] = (1.0, 0.0, 0.0, 0.0),
    front: Look = PLAIN,
    back: Look = PLAIN,
) -> Placement:
    """Add a sheet to a scene, as one flex with a body of three slide joints at each vertex.

    `pos` (metres) and `quat` place the sheet's frame in the world. The sheet lies on that frame's
    xy plane, with its corner (0, 0) at the origin. `support` names the fixed geom that it lies on,
    if there is one. `press` names the geoms, bodies or rigid flexes whose pressing can crease it.
    `front` and `back` are each a colour or a picture.
    """
    expect("spec", spec, mujoco.MjSpec, "a mujoco.MjSpec")
    expect("sheet", sheet, Sheet, "a Sheet, such as make_sheet gives")
    expect("name", name, str, "text")
    expect("press", press, Iterable, "a list of names")
    if spec.flex(name) is not None:
        raise SettingsError(f"name: the scene already has a flex called {name!r}")
    pressers = (press,) if isinstance(press, str) else tuple(press)
    if not all(isinstance(one, str) for one in (*pressers, "" if support is None else support)):
        raise SettingsError("support and press need names, as text")
    origin, rotation = read_pose(pos, quat)
    looks = [read_look(front, "front"), read_look(back, "back")]
    mesh, material = sheet.mesh, sheet.material
    radius = material.collision_radius
    masses = material.areal_density * mesh.vertex_areas
    rest = origin + sheet.lying @ rotation.T
    names = [f"{name}/{i}" for i in range(len(rest))]
    # In an exported scene, air acts on the box that has a body's inertia. It has the vertex's area.
    bodies = add_particles(spec, names, rest, masses, masses * mesh.vertex_areas / 6)

    # The engine derives both stiffnesses from a modulus and a thickness, so solve for those two.
    poisson = material.poisson if material.forces == "engine" else 0.0
    depth = np.sqrt(12 * (1 - poisson**2) * material.rigidity / material.membrane_stiffness)
    spec.add_flex(
        stock_defaults(spec),
        name=name,
        dim=2,
        vertbody=names,
        vert=np.zeros(rest.size),
        elem=mesh.triangles.ravel(),
        radius=radius,
        young=material.membrane_stiffness / depth,
        thickness=depth,
        poisson=poisson,
        damping=material.damping,
        elastic2d=3,
        stressyield=[0, _NEVER_YIELDS],
        condim=3 if material.friction else 1,
        friction=[material.friction, 0, 0],
        solref=SOLREF,
        solimp=SOLIMP,
        priority=1,  # or a geom's default softness would let it sink through
        ipc=False,
        contype=1,
        conaffinity=1,
        rgba=[0, 0, 0, 0],
    )
    add_glue(spec, stock_defaults(spec), name, sheet, bodies)
    add_appearance(spec, name, sheet, bodies, looks)
    return Placement(name, sheet, origin, rotation, pressers, support)


def read_pose(pos: Sequence[float], quat: Sequence[float]) -> tuple[Floats, Floats]:
    origin, turn = numbers("pos", pos), numbers("quat", quat)
    if origin.shape != (3,) or not np.isfinite(origin).all():
        raise SettingsError(f"pos: needs three finite numbers, not {pos!r}")
    if turn.shape != (4,) or not np.isfinite(turn).all() or not turn.any():
        raise SettingsError(f"quat: needs four finite numbers (w, x, y, z), not all 0: {quat!r}")
    return origin, rotation_of(turn)


def add_particles(
    spec: mujoco.MjSpec,
    names: list[str],
    places: Floats,
    masses: Floats | float,
    inertias: Floats | float,
) -> list[mujoco.MjsBody]:
    """Bodies that slide along the world's axes, which is the engine's fast path."""
    stock, bodies = stock_defaults(spec), []
    for name, place, mass, inertia in zip(
        names, places, *np.broadcast_arrays(masses, inertias, places[:, 0])[:2], strict=True
    ):
        body = spec.worldbody.add_body(
            stock,
            name=name,
            pos=place,
            mass=mass,
            inertia=[max(inertia, _NO_INERTIA)] * 3,
            ipos=[0, 0, 0],
        )
        body.explicitinertial = True
        for axis in np.eye(3):
            body.add_joint(stock, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
        bodies.append(body)
    return bodies


def stock_defaults(spec: mujoco.MjSpec) -> mujoco.MjsDefault:
    """A class of our own, with the stock values, keeps the scene's defaults off what we add."""
    if (found := spec.find_default("foldpress")) is not None:
        return found
    defaults, stock = spec.add_default("foldpress", spec.default), mujoco.MjSpec()
    for kind, keys in _STOCK.items():
        for key in keys.split():
            setattr(getattr(defaults, kind), key, getattr(getattr(stock.default, kind), key))
    return defaults


def check_options(spec: mujoco.MjSpec, placements: Sequence[Placement], *, ipc: bool) -> None:
    """Refuse, with every reason at once, a scene whose options cannot work."""
    option, on, off = spec.option, mujoco.mjtEnableBit, mujoco.mjtDisableBit
    lightest = min(
        p.sheet.material.areal_density * p.sheet.mesh.vertex_areas.min() for p in placements
    )
    faults = {
        'option.integrator must be "discrete" (mjINT_DISCRETE): no other is stable for paper': (
            option.integrator != mujoco.mjtIntegrator.mjINT_DISCRETE
        ),
        'option.solver must be "Newton": PGS has no flexes, and unconverged CG lifts paper': (
            option.solver != mujoco.mjtSolver.mjSOL_NEWTON
        ),
        f"option.timestep must be above 0 and at most {LONGEST_STEP} s, to resolve contact": (
            not 0 < option.timestep <= LONGEST_STEP
        ),
        f"compiler.boundmass must be below {lightest:.1e} kg, or it makes the paper heavier": (
            spec.compiler.boundmass > lightest
        ),
        "compiler.settotalmass must be unset, or it changes the paper's mass": (
            spec.compiler.settotalmass > 0
        ),
        'compiler.inertiafromgeom must not be "true": the paper\'s bodies have no geoms': (
            spec.compiler.inertiafromgeom == mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE
        ),
        "option.noslip_iterations must be 0 without the primalnoslip flag: flexes need that": (
            option.noslip_iterations > 0 and not option.enableflags & on.mjENBL_PRIMALNOSLIP
        ),
        "the sleep flag must be off: IPC cannot run with it, and grips wake no paper": (
            option.enableflags & on.mjENBL_SLEEP
        ),
        "the fwdinv flag must be off: IPC has no inverse dynamics": (
            ipc and option.enableflags & on.mjENBL_FWDINV
        ),
        "the ipc flag must be off: it overrides the guard's choice for each step": (
            option.enableflags & on.mjENBL_IPC
        ),
        "the override flag must be off: it replaces the paper's contact settings": (
            option.enableflags & on.mjENBL_OVERRIDE
        ),
        "the contact flag must be on, or paper falls through everything": (
            option.disableflags & off.mjDSBL_CONTACT
        ),
        "the constraint flag must be on, or paper falls through everything": (
            option.disableflags & off.mjDSBL_CONSTRAINT
        ),
        "the spring flag must be on: it carries the paper's elasticity": (
            option.disableflags & off.mjDSBL_SPRING
        ),
    }
    if found := [message for message, broken in faults.items() if broken]:
        raise SettingsError("This scene cannot carry paper:\n  " + "\n  ".join(found))
