"""The rows that a stage logs. docs/results.md describes the columns."""

from typing import Any

import numpy as np

from foldpress.arrays import Arrays, Floats, nest, unnest
from foldpress.collision.layer_order import LayerOrder
from foldpress.hands.tool import TOOL
from foldpress.physics.step import Step
from foldpress.pipeline.start import Start
from foldpress.records.files import Header
from foldpress.records.result import mesh_header
from foldpress.records.tables import concatenate, to_columns
from foldpress.sheet.folding import MeshMotion, on_mesh
from foldpress.sheet.mesh import Mesh
from foldpress.sheet.tools import PARKED


class Recorder:
    def __init__(self, start: Start) -> None:
        self.cell, self._program, made = start.cell, start.program, start.made
        self._data, self._paper = start.simulation.data, start.simulation.papers["paper"]
        index, stage = start.settings.index, start.settings.stage_name
        motion = made.motion
        self._made, self._mesh = made, self._paper.sheet.mesh
        self._judged = stage != "form"  # in a step, layers change places
        self._orders = self._orders_of(made)
        self._framed: tuple[Mesh, float] | None = None
        """The mesh and the time of the last frame."""
        self.earlier_meshes: list[Header] = []
        """Those that the frames so far had before that, each with the time of its last."""
        numbers = {"fold": len(motion.after.lines), "move": motion.move + 1, "motion": index + 1}
        self._labels = numbers | {"stage": stage}
        self._rows: dict[str, list[dict[str, Any]]] = {"steps": [], "frames": []}
        self._packed: dict[str, Arrays] = {"steps": {}, "frames": {}}

    def _orders_of(self, made: MeshMotion) -> list[LayerOrder]:
        """An unfolding has two piles to keep: the one that it opens, and the one that it leaves."""
        piles = [made.after, *[made.before] * (made.motion.kind == "unfold")] * self._judged
        return [LayerOrder(pile.mesh, pile.state, pile.facets) for pile in piles]

    def step(self, step: Step, phase: str) -> None:
        if (mesh := step.meshes["paper"]) is not self._mesh:
            self._mesh, self._orders = mesh, self._orders_of(*on_mesh(mesh, [self._made.motion]))
        outcome = self._program.outcome
        touch = next(iter(step.touches["paper"][self._program.presser :]), None)
        self._rows["steps"].append(
            {
                "time_s": step.time_s,
                **self._labels,
                "phase": phase,
                "step_s": step.step_s,
                "contact_mode": "ipc" if step.ipc else "default",
                "ipc_retries": step.ipc_retries,
                "halvings": step.halvings,
                "tool_reaction_n": float(touch.force_n[2]) if touch else 0.0,
                "table_reaction_n": touch.support_reaction_n if touch else 0.0,
                "supported": bool(touch and touch.supported),
                "layers": touch.layers if touch else 0,
                "grip_force_n": step.grip_force_n,
                "grip_strength": self._program.strength,
                "travel_m": outcome.travel_m if outcome else 0.0,
                "segments_pressed": outcome.segments_pressed if outcome else 0,
                "intersections": step.intersections,
                "crossings": step.crossings,
                "reversed_vertices": max(
                    (len(o.reversed(step.positions_m)) for o in self._orders), default=0
                ),
                "strain": mesh.strain(step.positions_m),
                "gap_m": step.gap_m,
                "tool_clearance_m": step.tool_clearance_m,
                "table_clearance_m": step.support_clearance_m,
                "memory_events": step.memory_events,
            }
        )

    def frame(self, phase: str) -> None:
        paper, mesh, outcome = self._paper, self._paper.sheet.mesh, self._program.outcome
        if self._framed and self._framed[0] is not mesh:
            self.earlier_meshes.append(mesh_header(self._framed[0]) | {"until_s": self._framed[1]})
        self._framed, held = (mesh, self._data.time), np.zeros(len(mesh.points), dtype=bool)
        held[paper.grips.corners[paper.grips.held, 0]] = True
        lined, readings = paper.sheet.creases and not paper.adapter, paper.readings()
        self._rows["frames"].append(
            {
                "time_s": self._data.time,
                **self._labels,
                "phase": phase,
                "positions_m": paper.positions.flatten(),
                "tool_position_m": self._tool(),
                "remembered_deg": np.degrees(paper.memory.remembered).astype(np.float32),
                "moments_n_m": readings.hinge_moments.astype(np.float32),
                **({"crease_moments_n_m": np.array(readings.crease_moments)} if lined else {}),
                "energy_j": np.array(readings.energy),
                "held": held,
                "grip_strength": self._program.strength,
                "travel_m": outcome.travel_m if outcome else 0.0,
                **(self.cell.record() if self.cell else {}),
            }
        )

    def _tool(self) -> Floats:
        if self.cell or not self._paper.touches:
            return np.array(PARKED)
        return np.array(self._data.body(TOOL).xpos)

    def columns(self, kind: str) -> Arrays:
        """All the "steps" or all the "frames" so far."""
        self._packed[kind] = concatenate([self._packed[kind], to_columns(self._rows[kind])])
        self._rows[kind] = []
        return self._packed[kind]

    def get_state(self) -> Arrays:
        return nest("steps", self.columns("steps")) | nest("frames", self.columns("frames"))

    def set_state(self, state: Arrays, earlier_meshes: list[Header]) -> None:
        self._framed = self._paper.sheet.mesh, self._data.time
        self.earlier_meshes = earlier_meshes
        self._packed = {kind: unnest(kind, state) for kind in self._packed}
        self._rows = {kind: [] for kind in self._rows}
