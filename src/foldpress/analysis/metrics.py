"""The figures of a summary. docs/results.md defines them."""

from typing import Any

import numpy as np

from foldpress.records.checkpoint import Checkpoint
from foldpress.records.stage_end import StageEnd
from foldpress.records.tables import Log
from foldpress.sheet.cross_section import Survey
from foldpress.sheet.folding import MeshFold


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def contact_metrics(steps: Log, thickness: float) -> dict[str, Any]:
    """What the checks found in some steps."""

    def depth(clearances: np.ndarray) -> float:
        return 1000 * max(0.0, thickness / 2 - float(clearances.min()))

    crossed = (steps["intersections"] > 0) | (steps["crossings"] > 0)
    return {
        "steps": len(steps),
        "steps_intersecting": int(crossed.sum()),
        "steps_reversed": int((steps["reversed_vertices"] > 0).sum()),
        "steps_tool_through": int((steps["tool_clearance_m"] <= 0).sum()),
        "steps_table_through": int((steps["table_clearance_m"] <= 0).sum()),
        "steps_ipc": int((steps["contact_mode"] == "ipc").sum()),
        "ipc_retries": int(steps["ipc_retries"].sum()),
        "halvings": int(steps["halvings"].sum()),
        "first_intersection_s": float(steps["time_s"][crossed][0]) if crossed.any() else None,
        "min_gap_mm": _finite(1000 * steps["gap_m"].min()),
        "tool_depth_mm": depth(steps["tool_clearance_m"]),
        "table_depth_mm": depth(steps["table_clearance_m"]),
    }


def fold_metrics(folds: list[MeshFold], ends: dict[str, Checkpoint], steps: Log) -> dict[str, Any]:
    """The last of `folds`, from the checkpoints that end its stages, by the stages' names."""
    fold, survey = folds[-1], Survey(folds[-1])
    looped, pressed, released = (ends[name].sheet for name in ("checkpoint", "press", "release"))
    press = StageEnd.of(ends["press"]).press
    assert press is not None, "a press stores its outcome"
    on_path = np.zeros(len(fold.mesh.sharp.hinges), dtype=bool)
    for earlier in folds[:-1]:
        on_path[earlier.crease] = True
    fresh = ~on_path
    on_path[fold.crease] = True
    remembered, positions = released.remembered, released.positions
    shape, worst = survey.measure(positions)
    loop, highest = survey.measure(looped.positions)
    free = steps.where(steps["stage"] == "release")
    misplacement = np.linalg.norm(positions[:, :2] - fold.after.table, axis=1).max()
    return {
        "angle_deg": np.degrees(shape.angle),
        "crease_angle_deg": np.degrees(np.median(released.angles[fold.crease] * fold.senses)),
        "remembered_angle_deg": np.degrees(np.median(np.abs(remembered[fold.crease]))),
        "bulge_mm": 1000 * shape.bulge,
        "worst_angle_deg": np.degrees(worst.angle),
        "worst_bulge_mm": 1000 * worst.bulge,
        "height_mm": 1000 * worst.height,
        "segments": len(fold.crease),
        "layers": fold.layers,
        "memories": int(np.count_nonzero(remembered[fold.crease])),
        "memories_off_path": int(np.count_nonzero(remembered[~on_path])),
        "misplacement_mm": 1000 * misplacement,
        "spring_back_deg": 180 * (1 - released.material.retention),
        "reach_mm": 1000 * max(float(made.offsets.max()) for made in folds),
        "load_n": press.load_n,
        "travel_mm": 1000 * press.travel_m,
        "events_s": press.events_s,
        "stall": press.stall,
        "before_pressing": {
            "height_mm": 1000 * highest.height,
            "bulge_mm": 1000 * loop.bulge,
            "sharpest_hinge_deg": np.degrees(np.abs(looped.angles[fresh]).max()),
            "memories": int(np.count_nonzero(looped.remembered[fresh])),
        },
        "after_release": {
            "memory_change_deg": np.degrees(np.abs(remembered - pressed.remembered).max()),
            "tool_force_n": float(np.abs(free["tool_reaction_n"]).max()),
            "grip_force_n": float(free["grip_force_n"].max()),
            "speed_mm_s": 1000 * np.linalg.norm(released.velocities, axis=1).max(),
        },
        **contact_metrics(steps, released.material.thickness),
    }
