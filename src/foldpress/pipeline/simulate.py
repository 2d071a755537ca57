"""The stages that run physics, and the seal between carrying and pressing."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from foldpress.collision.proximity import Proximity
from foldpress.config import stages
from foldpress.config.sections import Gripping, Tool
from foldpress.control.carry import SETTLED_SPEED, Carry
from foldpress.control.controller import Controller
from foldpress.control.flatten import Flatten
from foldpress.control.handling import Handling
from foldpress.control.holds import Holds, has_room_for_a_loop
from foldpress.control.ideal_hands import IdealHands
from foldpress.control.opening import Open
from foldpress.control.press import Press
from foldpress.control.release import Release
from foldpress.errors import RecordError, SimulationError
from foldpress.physics.guard import ContactMode
from foldpress.physics.simulation import Simulation
from foldpress.pipeline.geometry import motions
from foldpress.pipeline.rig import build_scene
from foldpress.pipeline.runner import Runner, Task
from foldpress.records.checkpoint import Checkpoint
from foldpress.records.stage_end import StageEnd
from foldpress.records.tables import FRAME_RATE
from foldpress.sheet.folding import MeshMotion, folds_among, on_mesh
from foldpress.sheet.lattice import SIDE
from foldpress.sheet.meshing import mesh_for
from foldpress.sheet.sheet import Sheet


def run_stage(task: Task) -> None:
    match settings := task.settings:
        case stages.TurnSettings() | stages.OpenSettings():
            _handle(task, settings)
        case stages.CarrySettings():
            _carry(task, settings)
        case stages.SealSettings():
            assert task.source is not None, "a seal follows a carry"
            save_checkpoint(task.source, task.folder / "state.npz")
        case stages.PressSettings():
            _press(task, settings)
        case stages.ReleaseSettings():
            _release(task, settings)


@dataclass(frozen=True)
class _Start:
    """What a stage begins with."""

    settings: stages.SceneSettings
    sheet: Sheet
    motions: list[MeshMotion]
    source: Checkpoint | None
    before: StageEnd
    """The end of the stage before, with the names and the source of this one."""

    @classmethod
    def of(cls, settings: stages.SceneSettings, path: Path | None, *after: str) -> "_Start":
        """`after` are the stages that this one may follow."""
        ideal, meshing = motions(settings.sheet, settings.folds), settings.mesh
        material, count = settings.paper.material(settings.memory), len(ideal[-1].after.lines)
        radius = material.collision_radius if meshing.banded(count) else None
        mesh = mesh_for(ideal, meshing.kind, meshing.spacing_mm / 1000, radius)
        sheet, source = Sheet(mesh, material, adaptive=meshing.kind == "adaptive"), None
        before = StageEnd(after[0], 0, 0, 0.0, material.collision_radius, None)
        if path:
            source = Checkpoint.read(path)
            stored = source.sheet
            slid = stored.adaptive and np.array_equal(stored.mesh.triangles, mesh.triangles)
            if not (slid or stored.mesh.same_as(mesh)):
                raise RecordError(f"{path}: is a checkpoint of another mesh than this stage's")
            if source.header.get("stage") not in after:
                raise RecordError(f"{path}: is not the end of a {after[0]} stage")
            sheet = replace(stored, material=material)
            before = replace(StageEnd.of(source), source=source.digest)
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
        lone = len(self.motions[-1].after.state.lines) == 1 and not self.sheet.adaptive
        # The vertices that an adaptive mesh will slide onto the line must be free.
        sliding = self.sheet.adaptive and self.before.stage == "fold"
        clear = SIDE * self.settings.mesh.spacing_mm / 1000 * sliding
        return Holds(
            fold, radius, grips.force_n, loose=lone and has_room_for_a_loop(fold), clear=clear
        )

    def scene(self, step: float, contact: ContactMode, tool: Tool | None) -> Simulation:
        along = self.made.motion.line.along
        simulation = build_scene(self.sheet, step, contact, self.settings.engine, tool, along)
        simulation.data.time = self.before.frame / FRAME_RATE
        return simulation


def _handle(task: Task, settings: stages.CarrySettings) -> None:
    """Turn the sheet over, unfold it, or open the finished model."""
    start, stage = _Start.of(settings, task.source, "release", "turn"), settings.stage
    simulation = start.scene(stage.step_s, stage.contact_mode, None)
    paper, hands = simulation.papers["paper"], IdealHands(simulation, settings.grips)
    made, force = start.made, settings.grips.force_n or 0.0
    controller: Controller
    if made.motion.kind == "open":
        controller = Open(paper, hands, made, folds_among(start.motions), force, stage.step_s)
    else:
        controller = Handling(paper, hands, made, force, stage.step_s)
    begun = replace(start.before, move_started_s=simulation.data.time, press=None)
    Runner(task, simulation, controller, made, begun).run()


def _carry(task: Task, settings: stages.CarrySettings) -> None:
    """Carry the flap over into a loop. No tool is in the scene, so no tool setting matters."""
    start, stage = _Start.of(settings, task.source, "release", "turn"), settings.stage
    simulation = start.scene(stage.step_s, stage.contact_mode, None)
    paper, hands = simulation.papers["paper"], IdealHands(simulation, settings.grips)
    if stage.collision_radius_mm:
        paper.collision_radius_m = stage.collision_radius_mm / 1000
    controller = Carry(paper, hands, start.holds(settings.grips), stage.step_s)
    begun = replace(start.before, move_started_s=simulation.data.time, press=None)
    Runner(task, simulation, controller, start.made, begun).run()


def save_checkpoint(source: Path, target: Path) -> None:
    """Seal a loop as the start of every press, if it is settled and free of crossings."""
    carried = Checkpoint.read(source)
    sheet = carried.sheet
    speed = np.linalg.norm(sheet.velocities, axis=1).max()
    if not speed < SETTLED_SPEED:
        raise SimulationError(
            f"not settled: in {source} the paper still moves at {speed * 1000:.1f} mm/s, and a "
            f"checkpoint needs under {SETTLED_SPEED * 1000:g}. Raise paper.damping_s."
        )
    positions = sheet.positions
    count = Proximity(sheet.mesh.triangles, sheet.mesh.flat).measure(positions, positions)[0]
    if count or positions[:, 2].min() <= 0:
        raise SimulationError(
            f"not intersection-free: in {source} the paper passes through "
            f"{'itself' if count else 'the table'}. Set stages.fold.contact_mode to ipc."
        )
    sealed = replace(StageEnd.of(carried), stage="checkpoint", source=carried.digest)
    Checkpoint(carried.header | sealed.header(), carried.arrays).write(target)


def _press(task: Task, settings: stages.PressSettings) -> None:
    """Crease the loop from end to end, or press an unfolded crease flat, and lift the tool."""
    start = _Start.of(settings, task.source, "checkpoint", "open")
    simulation = start.scene(settings.stage.step_s, settings.contact.mode, settings.tool)
    paper = simulation.papers["paper"]
    paper.collision_radius_m = start.before.collision_radius_m
    hands = IdealHands(simulation, settings.grips, settings.tool, settings.load_n)
    holds = start.holds(settings.grips)
    since = simulation.data.time - start.before.move_started_s
    controller: Controller
    if start.made.motion.kind == "unfold":
        controller = Flatten(paper, hands, start.made.fold, holds, settings)
    else:
        controller = Press(paper, hands, start.made.fold, holds, settings, since)
    Runner(task, simulation, controller, start.made, start.before).run()


def _release(task: Task, settings: stages.ReleaseSettings) -> None:
    """Let go of everything. A lifted tool stays in the scene, where its reaction is measured."""
    start, stage = _Start.of(settings, task.source, "press", "turn", "open"), settings.stage
    assert start.source, "a release follows another stage"
    pressed = start.before.press
    tool = settings.tool if pressed else None
    simulation = start.scene(stage.step_s, settings.contact.mode, tool)
    simulation.set_state(start.source.run)
    paper = simulation.papers["paper"]
    if stage.collision_radius_mm:
        paper.collision_radius_m = stage.collision_radius_mm / 1000
    hands = IdealHands(simulation, Gripping(), tool, pressed.load_n if pressed else 0.0)
    controller = Release(paper, hands, stage, pressed, start.made.after.state.reach)
    Runner(task, simulation, controller, start.made, start.before).run()
