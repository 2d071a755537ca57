"""The rows that a stage logs. docs/results.md describes the columns."""

from typing import Any

import numpy as np

from foldpress.arrays import Arrays, Floats, nest, unnest
from foldpress.collision.layer_order import LayerOrder
from foldpress.hands.tool import TOOL
from foldpress.physics.step import Step
from foldpress.pipeline.start import Start
from foldpress.records.stage_end import PressOutcome
from foldpress.records.tables import concatenate, to_columns
from foldpress.sheet.tools import PARKED


class Recorder:
    def __init__(self, start: Start) -> None:
        self.cell, self._program, made = start.cell, start.program, start.made
        self._data, self._paper = start.simulation.data, start.simulation.papers["paper"]
        index, stage = start.settings.index, start.settings.stage_name
        motion = made.motion
        # An unfolding has two piles to keep: the one that it opens, and the one that it leaves.
        piles = [made.after, *[made.before] * (motion.kind == "unfold")]
        piles = piles[: len(piles) * (stage != "form")]  # in a step, layers change places
        self._orders = [LayerOrder(p.mesh, p.state, p.facets) for p in piles]
        numbers = {"fold": len(motion.after.lines), "move": motion.move + 1, "motion": index + 1}
        self._labels = numbers | {"stage": stage}
        self._rows: dict[str, list[dict[str, Any]]] = {"steps": [], "frames": []}
        self._packed: dict[str, Arrays] = {"steps": {}, "frames": {}}

    def step(self, step: Step, phase: str, outcome: PressOutcome | None) -> None:
        touch = next(iter(step.touches["paper"][self._program.work.hands.presser :]), None)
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
                "gap_m": step.gap_m,
                "tool_clearance_m": step.tool_clearance_m,
                "table_clearance_m": step.support_clearance_m,
                "memory_events": step.memory_events,
            }
        )

    def frame(self, phase: str, outcome: PressOutcome | None) -> None:
        paper = self._paper
        held = np.zeros(len(paper.sheet.mesh.points), dtype=bool)
        held[paper.grips.held] = True
        self._rows["frames"].append(
            {
                "time_s": self._data.time,
                **self._labels,
                "phase": phase,
                "positions_m": paper.positions_m.ravel(),
                **({"points_m": paper.sheet.mesh.points.ravel()} if paper.adapter else {}),
                "tool_position_m": self._tool(),
                "remembered_deg": paper.remembered_deg.astype(np.float32),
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

    def set_state(self, state: Arrays) -> None:
        self._packed = {kind: unnest(kind, state) for kind in self._packed}
        self._rows = {kind: [] for kind in self._rows}
