"""The cross-section study as both solvers see it: the sheet, the grips' path and the record."""

import time
from typing import Any, Protocol

import numpy as np
from tqdm import tqdm

from foldpress.api import make_sheet
from foldpress.arrays import Floats
from foldpress.collision.proximity import Proximity
from foldpress.hands.holds import ease
from foldpress.physics.memory import Memory
from foldpress.records.files import Header
from foldpress.records.result import mesh_header
from foldpress.records.tables import FRAME_RATE, Log, to_columns
from foldpress.sheet.tools import PARKED

WEAKEST = 1e-4
"""The share of their stiffness at which fading grips open."""


class Solver(Protocol):
    memory: Memory

    @property
    def positions_m(self) -> Floats: ...

    def advance(self, targets: Floats, stiffness: float) -> None: ...


class Experiment:
    """The two far corners of a square sheet are carried over its fixed base, and let go."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings, side = settings, settings["side_mm"]
        self.sheet = make_sheet(
            side,
            side,
            paper={
                "preset": "reference",
                "forces": "external",
                "membrane_stiffness_n_m": settings["membrane_stiffness_n_m"],
            },
            mesh="grid",
            spacing_mm=settings["spacing_mm"],
            memory={
                "deep_press": False,
                "yield_curvature_per_m": settings["yield_curvature_per_m"],
            },
        )
        x, y = (1000 * self.sheet.mesh.points).round(6).T
        self.fixed = np.flatnonzero(y <= settings["base_mm"])
        self.gripped = np.flatnonzero((y == side) & ((x == 0) | (x == side)))
        self.tick: float = 1 / settings["ticks_per_s"]

    def targets(self, now: float) -> Floats:
        """The end of an arc and a straight piece as long as the free paper. It turns and sinks."""
        settings, carried = self.settings, now / self.settings["carry_s"]
        base, arc = settings["base_mm"] / 1000, settings["bend_mm"] / 1000
        straight, turn = settings["side_mm"] / 1000 - base - arc, np.pi * ease(carried / 0.85)
        y = base + arc * np.sinc(turn / np.pi) + straight * np.cos(turn)
        z = arc * np.sin(turn / 2) * np.sinc(turn / (2 * np.pi)) + straight * np.sin(turn)
        z -= ease((carried - 0.65) / 0.35) * (2 * arc / np.pi - settings["end_height_mm"] / 1000)
        z += self.sheet.material.collision_radius
        return np.array([[x, y, z] for x in self.sheet.mesh.points[self.gripped, 0]])

    def strength(self, now: float) -> float:
        """The grips' share of their stiffness. It falls geometrically, to let go slowly."""
        faded = (now - self.settings["release_s"]) / self.settings["fade_s"]
        return 0.0 if faded >= 1 else float(WEAKEST ** max(0.0, faded))

    def run(self, solver: Solver, label: str, **facts: Any) -> Log:
        """The header's `wall_s` is the time in the solver's ticks, without recording."""
        mesh, settings = self.sheet.mesh, self.settings
        proximity, ticks = Proximity(mesh.triangles, mesh.flat), round(1 / self.tick / FRAME_RATE)
        rows, wall = [self._frame(solver, 0.0, proximity)], 0.0
        frames = range(round(settings["end_s"] * FRAME_RATE))
        for frame in tqdm(frames, desc=label, disable=None, leave=False):
            started = time.perf_counter()
            for now in (frame * ticks + np.arange(1, ticks + 1)) * self.tick:
                stiffness = self.strength(now) * settings["grip_stiffness_n_m"]
                solver.advance(self.targets(now), stiffness)
            wall += time.perf_counter() - started
            rows.append(self._frame(solver, (frame + 1) / FRAME_RATE, proximity))
        side, base = settings["side_mm"], settings["base_mm"]
        # The edge of the base stands as the fold line, so that the log reads as a `Film`.
        folds = [{"line_mm": [[0, base], [side, base]], "move_mm": [0, side]}]
        header: Header = {
            "settings": settings | {"sheet": {"width_mm": side, "height_mm": side}, "folds": folds},
            "mesh": mesh_header(mesh),
        }
        return Log(header | {"label": label, "wall_s": wall} | facts, to_columns(rows))

    def _frame(self, solver: Solver, now: float, proximity: Proximity) -> dict[str, Any]:
        positions, strength = solver.positions_m, self.strength(now)
        held = np.zeros(len(positions), dtype=bool)
        held[self.fixed], held[self.gripped] = True, strength > 0
        return {
            "time_s": now,
            "fold": 1,
            "positions_m": positions.ravel(),
            "remembered_deg": np.degrees(solver.memory.remembered),
            "held": held,
            "grip_strength": strength,
            "tool_position_m": np.array(PARKED),
            "intersections": proximity.measure(positions, positions)[0],
        }
