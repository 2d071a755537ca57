"""Three motions of real papers with no air, each timed beside its closed form."""

from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np
from scipy.integrate import quad
from scipy.optimize import brentq

from foldpress import Paper, Sheet, Simulation, add_sheet, make_sheet
from foldpress.config.presets import GRAVITY

FINEST = 1 / 4000
"""Seconds. The motions have converged at this step."""
SWING_MM, NEARLY_DOWN = 150, 20 / 150
"""The sheet's side, and the share of it within which its tip has to come to the vertical."""
CARD_MM, LEAN, FALLEN = 30, np.radians(10), np.radians(70)
"""The card's height, which the limpest paper bears, and its first and last angle from upright."""
STRIP_MM, BENT = 60, 0.2
"""The strip's length, and the share of it by which its tip is held down."""
FIRST_MODE = 1.87510407
"""The root of cos x cosh x = -1."""
_FIRM: dict[str, Any] = {"stiffness_n_m": 1e5, "force_n": 100}
Timing = tuple[float, float]
"""The measured seconds, and those of the closed form."""


def swing(preset: str, step: float) -> Timing:
    """A sheet that is held along one edge falls from the horizontal, beside a rigid plate."""
    sheet, length = make_sheet(SWING_MM, SWING_MM, preset, spacing_mm=15), SWING_MM / 1000
    simulation, paper = _scene(sheet, step, support=None)
    edge, tip = sheet.mesh.points[:, 0] == 0, paper.vertex_at(SWING_MM, SWING_MM / 2)
    paper.grips.hold(edge, paper.positions_m[edge])
    exact = _plate_time(length, np.pi / 2, np.pi - np.arcsin(NEARLY_DOWN))
    return _time_until(simulation, lambda x: x[tip, 0] - NEARLY_DOWN * length), exact


def topple(preset: str, step: float) -> Timing:
    """A card that stands on its edge on a rough table tips over, beside a rigid plate."""
    sheet = make_sheet(CARD_MM, 40, {"preset": preset, "friction": 1}, spacing_mm=5)
    half, height = (LEAN - np.pi / 2) / 2, CARD_MM / 1000
    pose = {
        "pos": (0, 0, sheet.material.collision_radius),
        "quat": (np.cos(half), 0, np.sin(half), 0),
    }
    simulation, paper = _scene(sheet, step, support="table", **pose)
    tip, exact = paper.vertex_at(CARD_MM, 20), _plate_time(height, LEAN, FALLEN)
    return _time_until(simulation, lambda x: x[tip, 2] - height * np.cos(FALLEN)), exact


def snap(preset: str, step: float) -> Timing:
    """A weightless strip that is bent in its first mode springs until its tip is straight."""
    sheet = make_sheet(STRIP_MM, 20, {"preset": preset, "poisson": 0}, spacing_mm=4)
    simulation, paper = _scene(sheet, step, support=None)
    simulation.model.opt.gravity[:], start, x = 0, paper.positions_m, sheet.mesh.points[:, 0]
    rows = np.unique(x)
    length = rows[-1] - rows[1] / 2  # the clamp is between the first two rows
    k, free = FIRST_MODE * (x - rows[1] / 2) / length, x > rows[1]
    ratio = (np.cosh(FIRST_MODE) + np.cos(FIRST_MODE)) / (np.sinh(FIRST_MODE) + np.sin(FIRST_MODE))
    drops = free * BENT * length * (np.cosh(k) - np.cos(k) - ratio * (np.sinh(k) - np.sin(k))) / 2
    by_row = drops[np.unique(x, return_index=True)[1]]
    runs = np.append(0, np.cumsum(np.sqrt(np.diff(rows) ** 2 - np.diff(by_row) ** 2)))
    bent = np.column_stack([np.interp(x, rows, runs), start[:, 1], start[:, 2] - drops])
    paper.grips.hold(np.arange(len(x)), bent, **_FIRM)
    simulation.step(0.15)
    paper.grips.release(free)
    material, tip = sheet.material, paper.vertex_at(STRIP_MM, 10)
    rate = (FIRST_MODE / length) ** 2 * np.sqrt(material.rigidity / material.areal_density)
    damping = material.damping * rate / 2
    turning = rate * np.sqrt(1 - damping**2)
    exact = brentq(
        lambda t: np.cos(turning * t) + damping * rate / turning * np.sin(turning * t),
        0,
        np.pi / turning,
    )
    return _time_until(simulation, lambda x: start[tip, 2] - x[tip, 2]), float(exact)


MOTIONS = {"swing": swing, "topple": topple, "snap": snap}


def _scene(sheet: Sheet, step: float, **placing: Any) -> tuple[Simulation, Paper]:
    spec = mujoco.MjSpec()
    spec.option.integrator, spec.option.timestep = mujoco.mjtIntegrator.mjINT_DISCRETE, step
    if placing["support"]:
        spec.worldbody.add_geom(name="table", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 0.1])
    simulation = Simulation(spec, add_sheet(spec, sheet, **placing))
    return simulation, simulation.papers["paper"]


def _time_until(simulation: Simulation, distance: Callable[[np.ndarray], float]) -> float:
    """The seconds until a distance of the vertices passes 0, or infinity if two are too few."""
    began = simulation.data.time
    time, left = began, distance(simulation.papers["paper"].positions_m)
    while time < began + 2:
        for step in simulation.step():
            if (now := distance(step.positions_m)) <= 0:
                return float(np.interp(0, (now, left), (step.time_s, time)) - began)
            time, left = step.time_s, now
    return np.inf


def _plate_time(length: float, start: float, end: float) -> float:
    """A plate that turns about its edge from rest, between two angles from upright."""
    rate = 3 * GRAVITY / length
    return float(quad(lambda a: (rate * (np.cos(start) - np.cos(a))) ** -0.5, start, end)[0])
