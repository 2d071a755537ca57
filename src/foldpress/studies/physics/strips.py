"""Strips of copy paper in the three situations that `elastica` solves exactly.

Poisson's ratio and friction are 0, as they are there. Each result is in the same units as there.
"""

from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np
from scipy.optimize import brentq
from scipy.spatial import Delaunay

from foldpress import Paper, Sheet, Simulation, SimulationError, add_sheet, make_sheet
from foldpress.config.presets import GRAVITY, PRESETS
from foldpress.hands.holds import ease
from foldpress.sheet import elastica
from foldpress.sheet.mesh import Mesh
from foldpress.shell.air import STOKES

PAPER = {"preset": "copy", "poisson": 0, "friction": 0}
CANTILEVER_MM, NARROW_MM, PLATE_GAP_MM = 120, 240, 40
SYRUP = 1e4
"""A density of the air, in kg/m^3, that drags on the paper's edge too. It gives no buoyancy."""
_FIRM = {"stiffness_n_m": 1e6, "force_n": 1e3}


def cantilever(gammas: Sequence[float], cells: int, turn_deg: int = 0) -> list[tuple[float, float]]:
    """The tip's drop and reach for each gamma, which gravity sets. `turn_deg` is 0, 45 or -45."""
    sheet = _strip(CANTILEVER_MM, cells)
    if turn_deg:  # a square, since the triangles along a turned mesh's edges are too stiff
        sheet = _strip(CANTILEVER_MM, cells, across=cells)
        sheet = replace(sheet, mesh=_turned(sheet.mesh, cells, along=turn_deg < 0))
    return droops(sheet, gammas)


def grained_drop(grain_deg: float, cells: int) -> tuple[float, float]:
    """The drop of a narrow cantilever, and that of orthotropic beam theory.

    The beam is free to twist, so its compliance is that of the plate, turned to its direction:
    c^4 / D1 + s^4 / D2 + c^2 s^2 / D66, with D66 = sqrt(D1 D2) / 2 for a Poisson's ratio of 0.
    """
    paper, spacing = PAPER | {"grain_deg": grain_deg}, NARROW_MM / cells
    sheet = make_sheet(NARROW_MM, 20, paper, mesh="grid", spacing_mm=spacing)
    root, turn = np.sqrt(PRESETS["copy"].paper["grain_ratio"]), np.radians(grain_deg)
    compliance = (np.cos(turn) ** 2 / np.sqrt(root) + np.sin(turn) ** 2 * np.sqrt(root)) ** 2
    return droops(sheet, [1.0])[0][0], elastica.cantilever(compliance)[0]


def gravito_bending_length(preset: str, grain_deg: float | None) -> float:
    """(D / 2w)^(1/3) in metres, as the droop of a simulated strip under its weight gives it."""
    paper = {"preset": preset, "grain_deg": grain_deg}
    sheet = make_sheet(CANTILEVER_MM, 20, paper, mesh="grid", spacing_mm=5)
    length, material = CANTILEVER_MM / 1000 - 0.0025, sheet.material
    ((drop, _),) = droops(sheet, [material.areal_density * GRAVITY * length**3 / material.rigidity])
    gamma = brentq(lambda load: elastica.cantilever(load)[0] - drop, 0.1, 25, xtol=1e-4)
    return float(length / (2 * gamma) ** (1 / 3))


def droops(sheet: Sheet, gammas: Sequence[float]) -> list[tuple[float, float]]:
    """Clamp a sheet by its first two rows, and load it by each gamma for its mean rigidity."""
    simulation, paper = _scene(_table(1 / 20), sheet, height=1.0)
    start, x = paper.positions_m, sheet.mesh.points[:, 0].round(9)
    second_row = x[x > 0].min()
    clamped, tip = np.flatnonzero(x <= second_row), x == x.max()
    paper.grips.hold(clamped, start[clamped], **_FIRM)
    length, material = x.max() - second_row / 2, sheet.material  # the clamp is between its rows
    found = []
    for gamma in gammas:
        weight = gamma * material.rigidity / length**3
        simulation.model.opt.gravity[2] = -weight / material.areal_density
        settle(simulation, paper)
        moved = (paper.positions_m - start)[tip].mean(axis=0) / length
        found.append((float(-moved[2]), float(1 + moved[0])))
    return found


def folded_strip_height(cells: int) -> float:
    """Grips carry the end of a strip over and lay it down. Then gravity alone holds the loop."""
    material = _strip(CANTILEVER_MM, cells).material
    unit = (material.rigidity / (material.areal_density * GRAVITY)) ** (1 / 3)
    sheet = _strip(8000 * unit, cells)
    simulation, paper = _scene(_table(1 / 30), sheet)
    _turn_end(simulation, paper, base=unit, arc=2.5 * unit, drop=1.0)
    paper.grips.release(np.flatnonzero(sheet.mesh.points[:, 0] > unit))
    simulation.model.opt.density = SYRUP  # or, with no friction, the top would slide off sideways
    settle(simulation, paper)
    return float(np.ptp(paper.positions_m[:, 2]) / unit)


def squeezed_loop_force(cells: int) -> float:
    """A plate comes down on a weightless loop, and its reaction is read at rest."""
    sheet, gap = _strip(5 * PLATE_GAP_MM, cells), PLATE_GAP_MM / 1000
    spec = _table(1 / 30)
    spec.option.gravity = [0, 0, 0]
    _add_plate(spec, sheet.material.collision_radius)
    simulation, paper = _scene(spec, sheet, press=["plate"])
    simulation.data.qpos[0] = simulation.data.ctrl[0] = 1.0
    _turn_end(simulation, paper, base=gap, arc=2.5 * gap, drop=0.0)
    thicken_air(simulation, paper, 10)  # or the loop would roll on for ever
    top, ends = paper.positions_m[:, 2].max(), sheet.mesh.points[:, 0]
    simulation.data.qpos[0] = top + 1e-3
    for share in np.linspace(0, 1, 60):
        simulation.data.ctrl[0] = np.interp(share, (0, 1), (top + 1e-3, gap))
        if share > 0.1:  # the plate has taken over
            paper.grips.release(np.flatnonzero(ends > 0))
        simulation.step()
    settle(simulation, paper)
    width, measured = sheet.mesh.points[:, 1].max(), np.ptp(paper.positions_m[:, 2])
    return float(paper.touches[0].force_n[2] / width * measured**2 / sheet.material.rigidity)


def _strip(length_mm: float, cells: int, across: int = 4) -> Sheet:
    spacing = length_mm / cells
    width = spacing * max(across, np.ceil(20 / spacing))
    return make_sheet(length_mm, width, PAPER, mesh="grid", spacing_mm=spacing)


def _turned(grid: Mesh, cells: int, *, along: bool) -> Mesh:
    """Every other point of a grid is a grid at 45 degrees. Its diagonals run `along` or across."""
    steps = np.rint(grid.points / grid.points[:, 0].max() * cells)
    cut = np.isin(steps[:, 0 if along else 1], (0, cells))  # where the border cuts a diagonal
    points = grid.points[(steps.sum(axis=1) % 2 == 0) | cut]
    return Mesh(points, Delaunay(points * [0.9 if along else 1.1, 1]).simplices.astype(np.int64))


def _table(step: float) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    spec.option.integrator, spec.option.timestep = mujoco.mjtIntegrator.mjINT_DISCRETE, step
    spec.memory = 400 * 2**20
    spec.worldbody.add_geom(name="table", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 0.1])
    return spec


def _add_plate(spec: mujoco.MjSpec, radius: float) -> None:
    """A rigid flex on a vertical servo."""
    body = spec.worldbody.add_body(name="plate", mass=0.01, inertia=[1e-6] * 3)
    body.explicitinertial = True
    body.add_joint(name="plate", type=mujoco.mjtJoint.mjJNT_SLIDE, axis=[0, 0, 1])
    servo = spec.add_actuator(target="plate", trntype=mujoco.mjtTrn.mjTRN_JOINT)
    servo.set_to_position(kp=1000, kv=10)
    corners = [-1, -1, 0, 2, -1, 0, -1, 2, 0]
    spec.add_flex(
        name="plate", dim=2, vertbody=["plate"], vert=corners, elem=[0, 1, 2], radius=radius
    ).condim = 1


def _scene(
    spec: mujoco.MjSpec,
    sheet: Sheet,
    height: float = 0.0,
    press: Sequence[str] = (),
) -> tuple[Simulation, Paper]:
    placed = add_sheet(spec, sheet, support="table", press=press, pos=(0, 0, height))
    simulation = Simulation(spec, placed)
    return simulation, simulation.papers["paper"]


def _turn_end(simulation: Simulation, paper: Paper, base: float, arc: float, drop: float) -> None:
    """Carry the last two rows over as the end of an arc and a tail. A `drop` of 1 lands them."""
    start, x = paper.positions_m, paper.sheet.mesh.points[:, 0]
    first, last = np.flatnonzero(x == 0), np.flatnonzero(x >= np.unique(x)[-2])
    paper.grips.hold(first, start[first], **_FIRM)
    tail, targets = x[last] - base - arc, start[last].copy()
    for share in np.linspace(0, 1, 150):
        turn, lowered = np.pi * ease(share / 0.7), drop * ease((share - 0.6) / 0.4)
        rise = arc * np.sin(turn / 2) * np.sinc(turn / (2 * np.pi)) + tail * np.sin(turn)
        targets[:, 0] = base + arc * np.sinc(turn / np.pi) + tail * np.cos(turn)
        targets[:, 2] = 2 * start[last, 2] + (1 - lowered) * rise
        paper.grips.hold(last, targets)
        simulation.step()


def thicken_air(simulation: Simulation, paper: Paper, rate: float) -> None:
    """Until it slows a `paper` that moves along its normal at this `rate`, per second, or more."""
    option, size = simulation.model.opt, np.sqrt(paper.sheet.mesh.areas.sum())
    viscosity = rate * paper.sheet.material.areal_density * size / STOKES
    option.viscosity = max(option.viscosity, viscosity)


def settle(simulation: Simulation, paper: Paper) -> None:
    """Until no vertex has been 0.01 mm from where it was, at any time in half a second.

    A drag that changes no state of rest stops a loop, which would roll to and fro for ever.
    """
    thicken_air(simulation, paper, 2)
    for _ in range(120):
        before = paper.positions_m
        if max(np.abs(step.positions_m - before).max() for step in simulation.step(0.5)) < 1e-5:
            return
    raise SimulationError("not settled: the strip still moves after a minute")
