"""The pipeline's scene: a table, the sheet, and a tool on three servo-driven slides."""

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from foldpress.arrays import Floats
from foldpress.config.sections import Engine, Tool
from foldpress.physics.scene import SOLIMP, SOLREF, add_sheet
from foldpress.physics.simulation import ContactMode, Simulation
from foldpress.sheet.paper import Sheet
from foldpress.sheet.tools import tool_core

TOOL_MASS = 0.005  # kg
TOOL_GIVE = 5e-3
"""Metres by which the height servo yields under the tool's load."""
_SIDEWAYS = 20
"""How much stiffer the two level servos are."""


def build_scene(
    sheet: Sheet,
    step: float,
    contact: ContactMode,
    engine: Engine,
    tool: Tool | None = None,
    along: Floats | None = None,
) -> Simulation:
    """With a `tool`, `along` is the direction that it will travel in."""
    spec = mujoco.MjSpec()
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    spec.option.timestep = step
    spec.memory = int(engine.arena_mb(len(sheet.mesh.points)) * 2**20)
    spec.worldbody.add_geom(name="table", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 0.1])
    placement = add_sheet(spec, sheet, support="table", press=["tool"] if tool else [])
    if tool is not None and along is not None:
        _add_tool(spec, tool, along, sheet.material.collision_radius)
    return Simulation(spec, placement, contact=contact, max_halvings=engine.max_halvings)


def _add_tool(spec: mujoco.MjSpec, tool: Tool, along: Floats, skin: float) -> None:
    """The tool is a rigid flex, because IPC ignores geoms that move.

    IPC keeps a one-dimensional flex at its true radius, so a very short one is an exact sphere.
    """
    assert tool.load_n is not None, "the plan resolves auto"
    body = spec.worldbody.add_body(
        name="tool", mass=TOOL_MASS, inertia=[1e-7] * 3, explicitinertial=True, gravcomp=1
    )
    for name, axis, factor in zip("xyz", np.eye(3), (_SIDEWAYS, _SIDEWAYS, 1), strict=True):
        body.add_joint(name=f"tool_{name}", type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
        stiffness = factor * tool.load_n / TOOL_GIVE
        servo = spec.add_actuator(target=f"tool_{name}", trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness, kv=2 * np.sqrt(stiffness * TOOL_MASS))
    points, radius = tool_core(tool.shape, tool.radius_mm / 1000, along)
    spec.add_flex(
        name="tool",
        dim=1 if radius else 2,
        vertbody=["tool"],
        vert=points.ravel(),
        elem=[0, 1] if radius else ConvexHull(points).simplices.ravel(),
        radius=radius or skin,
        selfcollide=mujoco.mjtFlexSelf.mjFLEXSELF_NONE,
        condim=3 if tool.friction else 1,
        friction=[tool.friction, 0, 0],
        solref=SOLREF,
        solimp=SOLIMP,
        priority=2,
    )
