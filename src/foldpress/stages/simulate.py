"""The stages that run physics, and the seal between folding and pressing."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from foldpress.config import sections
from foldpress.config.checking import folded_pattern
from foldpress.control.carry import SETTLED_SPEED, Carry
from foldpress.control.handoff import Handoff
from foldpress.control.holds import Holds
from foldpress.control.press import Press
from foldpress.control.release import Release
from foldpress.control.rig import build_scene
from foldpress.errors import RecordError, SimulationError
from foldpress.physics.simulation import ContactMode, Simulation
from foldpress.records.checkpoint import Checkpoint
from foldpress.records.files import Header
from foldpress.records.tables import FRAME_RATE
from foldpress.sheet.folds import Fold, fold_sequence
from foldpress.sheet.meshing import build_mesh
from foldpress.sheet.paper import Sheet
from foldpress.sheet.proximity import Proximity
from foldpress.stages.runner import Runner, Task


@dataclass(frozen=True)
class _Start:
    """What a stage begins with."""

    task: Task
    sheet: Sheet
    fold: Fold
    source: Checkpoint | None

    @classmethod
    def of(cls, task: Task, after: str) -> "_Start":
        settings = task.settings
        entries = tuple(sections.FoldEntry(**entry) for entry in settings["folds"])
        pattern = folded_pattern(sections.SheetSize(**settings["sheet"]), entries)
        mesh = build_mesh(pattern, settings["mesh"]["kind"], settings["mesh"]["spacing_mm"] / 1000)
        folds = fold_sequence(mesh, pattern.lines)
        paper = sections.PaperKind(**settings["paper"])
        material = paper.material(sections.MemoryRules(**settings["memory"]))
        sheet, source = Sheet(mesh, material, tuple(fold.crease for fold in folds)), None
        if task.source:
            source = Checkpoint.read(task.source)
            if not source.sheet.mesh.same_as(mesh):
                raise RecordError(
                    f"{task.source}: is a checkpoint of another mesh than this stage's"
                )
            if source.header.get("stage") != after:
                raise RecordError(f"{task.source}: is not the end of a {after} stage")
            sheet = replace(sheet, state=source.sheet.state)
        return cls(task, sheet, folds[settings["index"]], source)

    @property
    def frame(self) -> int:
        return int(self.source.header["frame"]) if self.source else 0

    def scene(self, step: float, contact: ContactMode, tool: sections.Tool | None) -> Simulation:
        engine = sections.Engine(**self.task.settings["engine"])
        simulation = build_scene(self.sheet, step, contact, engine, tool, self.fold.line.along)
        simulation.data.time = self.frame / FRAME_RATE
        return simulation

    def header(self, stage: str) -> Header:
        source = self.source.header["digest"] if self.source else None
        return {"stage": stage, "frame": self.frame, "source": source}


def fold(task: Task) -> None:
    """Carry the flap over into a loop. No tool is in the scene, so no tool setting matters."""
    start, stage = _Start.of(task, "release"), sections.FoldStage(**task.settings["stage"])
    simulation = start.scene(stage.step_s, stage.contact_mode, None)
    paper = simulation.papers["paper"]
    if stage.collision_radius_mm:
        paper.collision_radius_m = stage.collision_radius_mm / 1000
    holds = Holds(start.fold, paper, sections.Gripping(**task.settings["grips"]))
    header = start.header("fold") | {"fold_started_s": start.frame / FRAME_RATE}
    Runner(task, simulation, Carry(paper, holds, stage.step_s), start.fold, header).run()


def save_checkpoint(source: Path, target: Path) -> None:
    """Seal a folded state as the start of every press, if it is settled and free of crossings."""
    folded = Checkpoint.read(source)
    sheet = folded.sheet
    positions = sheet.state["positions"]
    speed = np.linalg.norm(sheet.state["velocities"], axis=1).max()
    if not speed < SETTLED_SPEED:
        raise SimulationError(
            f"not settled: in {source} the paper still moves at {speed * 1000:.1f} mm/s, and a "
            f"checkpoint needs under {SETTLED_SPEED * 1000:g}. Raise paper.damping_s."
        )
    count = Proximity(sheet.mesh.triangles, sheet.mesh.flat).measure(positions, positions)[0]
    if count or positions[:, 2].min() <= 0:
        raise SimulationError(
            f"not intersection-free: in {source} the paper passes through "
            f"{'itself' if count else 'the table'}. Set stages.fold.contact_mode to ipc."
        )
    header = folded.header | {"stage": "checkpoint", "source": folded.header["digest"]}
    Checkpoint(header, folded.arrays).write(target)


def press(task: Task) -> None:
    """Crease the loop from end to end, and lift the tool."""
    start, settings = _Start.of(task, "checkpoint"), task.settings
    assert start.source is not None, "a press starts from a checkpoint"
    stage, tool = sections.PressStage(**settings["stage"]), sections.Tool(**settings["tool"])
    grips = sections.Gripping(**settings["grips"])
    simulation = start.scene(stage.step_s, settings["contact"]["mode"], tool)
    paper = simulation.papers["paper"]
    paper.collision_radius_m = float(start.source.run["papers/paper/radius"])
    holds, started = Holds(start.fold, paper, grips), start.source.header["fold_started_s"]
    controller = Press(simulation, start.fold, holds, (tool, grips, stage), started)
    Runner(task, simulation, controller, start.fold, start.header("press")).run()


def release(task: Task) -> None:
    """Let go of everything. The lifted tool stays in the scene, where its reaction is measured."""
    start, settings = _Start.of(task, "press"), task.settings
    assert start.source is not None, "a release starts from a press"
    stage, tool = sections.ReleaseStage(**settings["stage"]), sections.Tool(**settings["tool"])
    simulation = start.scene(stage.step_s, settings["contact"]["mode"], tool)
    simulation.set_state(start.source.run)
    paper = simulation.papers["paper"]
    if stage.collision_radius_mm:
        paper.collision_radius_m = stage.collision_radius_mm / 1000
    controller, pressed = Release(paper, stage), start.source.header["control"]
    controller.travel = Handoff(**pressed["handoff"]).travel
    controller.segments_pressed = sum(pressed["pressed"])
    Runner(task, simulation, controller, start.fold, start.header("release")).run()
