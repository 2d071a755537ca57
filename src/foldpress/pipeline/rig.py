"""The pipeline's scene: a table, the sheet, and the tool once there is something to press."""

import mujoco

from foldpress.arrays import Floats
from foldpress.config.sections import Contact, Engine, Tool
from foldpress.control.ideal_hands import TOOL, add_tool
from foldpress.physics.air import fill_with_air
from foldpress.physics.scene import add_sheet
from foldpress.physics.simulation import Simulation
from foldpress.sheet.sheet import Sheet


def build_scene(
    sheet: Sheet,
    step: float,
    contact: Contact,
    engine: Engine,
    tool: Tool | None = None,
    along: Floats | None = None,
) -> Simulation:
    """With a `tool`, `along` is the direction that it will travel in."""
    spec = mujoco.MjSpec()
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    spec.option.timestep = step
    fill_with_air(spec)
    spec.memory = int(engine.arena_mb(len(sheet.mesh.points)) * 2**20)
    spec.worldbody.add_geom(name="table", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 0.1])
    placement = add_sheet(spec, sheet, support="table", press=[TOOL] if tool else [])
    if tool is not None and along is not None:
        add_tool(spec, tool, along, sheet.material.collision_radius)
    return Simulation(
        spec,
        placement,
        contact=contact.mode,
        max_halvings=engine.max_halvings,
        stiffened=contact.stiffened,
    )
