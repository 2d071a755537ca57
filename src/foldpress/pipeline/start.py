"""What a stage begins with: the sheet, its motions, and the checkpoint before it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from foldpress.config import stages
from foldpress.config.sections import Contact, Gripping, Tool
from foldpress.control.holds import Holds, has_room_for_a_loop
from foldpress.errors import RecordError
from foldpress.physics.simulation import Simulation
from foldpress.pipeline.geometry import motions
from foldpress.pipeline.plan import as_plain
from foldpress.pipeline.rig import build_scene
from foldpress.records.checkpoint import Checkpoint
from foldpress.records.stage_end import StageEnd
from foldpress.records.tables import FRAME_RATE
from foldpress.sheet.folding import MeshMotion, folds_among, on_mesh
from foldpress.sheet.lattice import SIDE
from foldpress.sheet.meshing import mesh_for
from foldpress.sheet.sheet import Sheet

SLIDING_ROOM, CROSSING_ROOM = 0.8, 1.0
"""Sides of a triangle. The vertices that an adaptive mesh slides onto a line are within the first
of it, and are left free. With more room, the tip of a narrow wedge has nothing to hold it. One of
several folds needs the second while it is carried, and is then held on its line."""


@dataclass(frozen=True)
class Start:
    settings: stages.SceneSettings
    sheet: Sheet
    motions: list[MeshMotion]
    source: Checkpoint | None
    before: StageEnd
    """The end of the stage before, with the names and the source of this one."""

    @classmethod
    def of(cls, settings: stages.SceneSettings, path: Path | None, *after: str) -> "Start":
        """`after` are the stages that this one may follow."""
        ideal, meshing = motions(settings.sheet, settings.folds), settings.mesh
        material, count = settings.paper.material(settings.memory), len(ideal[-1].after.lines)
        radius, source = material.collision_radius, Checkpoint.read(path) if path else None
        if source:
            if source.header.get("stage") not in after:
                raise RecordError(f"{path}: is not the end of a {after[0]} stage")
            same = _meshed_by(as_plain(settings)) == _meshed_by(source.header.get("settings", {}))
            if not (same and source.sheet.material.collision_radius == radius):
                raise RecordError(f"{path}: is a checkpoint of another mesh than this stage's")
            sheet = replace(source.sheet, material=material)
            before = replace(StageEnd.of(source), source=source.digest)
        else:
            band_radius = radius if meshing.banded(count) else None
            mesh = mesh_for(ideal, meshing.kind, meshing.spacing_mm / 1000, band_radius)
            sheet = Sheet(mesh, material, adaptive=meshing.kind == "adaptive")
            before = StageEnd(after[0], 0, 0, 0.0, radius, None)
        made = on_mesh(sheet.mesh, ideal)
        if not sheet.adaptive:
            sheet = replace(sheet, creases=tuple(fold.hinges for fold in folds_among(made)))
        before = replace(before, stage=settings.stage_name, move=settings.index)
        return cls(settings, sheet, made, source, before)

    @property
    def made(self) -> MeshMotion:
        return self.motions[self.settings.index]

    def holds(self, grips: Gripping) -> Holds:
        assert grips.force_n is not None, "the plan resolves auto"
        radius, fold = self.sheet.material.collision_radius, self.made.fold
        single, adaptive = len(self.motions[-1].after.state.lines) == 1, self.sheet.adaptive
        room = SLIDING_ROOM if single else CROSSING_ROOM * (self.before.stage == "fold")
        return Holds(
            fold,
            radius,
            grips.force_n,
            loose=single and not adaptive and has_room_for_a_loop(fold),
            clear=room * SIDE * self.settings.mesh.spacing_mm / 1000 * adaptive,
            low=single and adaptive,
        )

    def scene(self, step: float, contact: Contact, tool: Tool | None) -> Simulation:
        along = self.made.motion.line.along
        simulation = build_scene(self.sheet, step, contact, self.settings.engine, tool, along)
        simulation.data.time = self.before.frame / FRAME_RATE
        return simulation


def _meshed_by(settings: dict[str, Any]) -> list[Any]:
    """The part of a stage's settings that shapes its mesh."""
    moves = [move | {"angle_deg": None} for move in settings.get("folds", [])]
    return [settings.get("sheet"), settings.get("mesh"), moves]
