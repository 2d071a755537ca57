"""The scene of every stage and environment: a table in air, some hands, and the sheet."""

from collections.abc import Callable, Sequence

import mujoco

from foldpress.config.sections import Contact, Engine
from foldpress.physics.scene import add_sheet, fill_with_air
from foldpress.physics.simulation import Simulation
from foldpress.sheet.sheet import Sheet


def set_table(
    sheet: Sheet,
    step: float,
    contact: Contact,
    engine: Engine,
    add_hands: Callable[[mujoco.MjSpec], Sequence[str]] = lambda _: (),
) -> Simulation:
    """`add_hands` gives the names of their pressers. Their joints come first."""
    spec = mujoco.MjSpec()
    spec.option.integrator, spec.option.timestep = mujoco.mjtIntegrator.mjINT_DISCRETE, step
    spec.memory = int(engine.arena_mb(len(sheet.mesh.points)) * 2**20)
    fill_with_air(spec)
    spec.worldbody.add_geom(
        name="table", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[3, 3, 0.1], rgba=[0.45, 0.52, 0.6, 1]
    )
    pressers = add_hands(spec)
    return Simulation(
        spec,
        add_sheet(spec, sheet, support="table", press=pressers, back="#3f86c6"),
        solver=engine.solver,
        contact=contact.mode,
        max_halvings=engine.max_halvings,
        stiffened=contact.stiffened,
    )
