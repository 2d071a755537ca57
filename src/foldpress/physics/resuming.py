"""Go on from a stored run, of today's format or of an earlier one."""

from collections.abc import Sequence

from foldpress.arrays import Arrays
from foldpress.physics.simulation import Simulation
from foldpress.records.files import FORMAT
from foldpress.records.migrations import FlexSheet, upgraded_run


def resume(simulation: Simulation, run: Arrays, version: int, own_law: Sequence[str] = ()) -> None:
    """From a `run` in the format `version`. The sheets `own_law` keep the reference's law."""
    if version == FORMAT:
        simulation.set_state(run)
        return
    simulation.reset()
    sheets = [
        FlexSheet(name, paper.bodies, paper.placement.lying(paper.sheet), paper.placement.rotation)
        for name, paper in simulation.papers.items()
    ]
    fresh = simulation.get_state()
    simulation.set_state(upgraded_run(run, fresh, simulation.parts, sheets, own_law))
    simulation.catch_up(sensors="sensors" not in run)
