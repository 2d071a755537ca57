"""The stages that run physics, and the seal between carrying and pressing."""

from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np

from foldpress.collision.proximity import Proximity
from foldpress.config import stages
from foldpress.config.sections import Contact, Gripping
from foldpress.control.carry import SETTLED_SPEED, Carry
from foldpress.control.controller import Controller
from foldpress.control.flatten import Flatten
from foldpress.control.handling import Handling
from foldpress.control.ideal_hands import IdealHands
from foldpress.control.opening import Open
from foldpress.control.press import Press
from foldpress.control.release import Release
from foldpress.errors import SimulationError
from foldpress.pipeline.job import Job
from foldpress.pipeline.runner import Runner, Task, log
from foldpress.pipeline.start import Start
from foldpress.records.checkpoint import Checkpoint
from foldpress.records.stage_end import StageEnd
from foldpress.sheet.folding import folds_among


def run_job(job: Job, kind: type[stages.StageSettings]) -> None:
    """The engine's warnings go to the job's log, since every step is checked anyway."""
    mujoco.set_mju_user_warning(lambda text: log.info("MuJoCo warns: %s", text))
    run_stage(Task.of(job, kind))


def run_stage(task: Task) -> None:
    match settings := task.settings:
        case stages.SceneSettings() if settings.hands.robots:
            from foldpress.pipeline.robots import run_with_robots

            run_with_robots(task, settings)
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


def _handle(task: Task, settings: stages.CarrySettings) -> None:
    """Turn the sheet over, unfold it, or open the finished model."""
    start, stage = Start.of(settings, task.source, "release", "turn"), settings.stage
    simulation = start.scene(stage.step_s, Contact(mode=stage.contact_mode), None)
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
    start, stage = Start.of(settings, task.source, "release", "turn"), settings.stage
    simulation = start.scene(stage.step_s, Contact(mode=stage.contact_mode), None)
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
    # A robot's press goes on in the same scene, and its loop creeps in the fingers all the while.
    if not (speed < SETTLED_SPEED or StageEnd.by_robots(carried)):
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
    start = Start.of(settings, task.source, "checkpoint", "open")
    simulation = start.scene(settings.stage.step_s, settings.contact, settings.tool)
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
    start, stage = Start.of(settings, task.source, "press", "turn", "open"), settings.stage
    assert start.source, "a release follows another stage"
    pressed = start.before.press
    tool = settings.tool if pressed else None
    simulation = start.scene(stage.step_s, settings.contact, tool)
    simulation.set_state(start.source.run)
    paper = simulation.papers["paper"]
    if stage.collision_radius_mm:
        paper.collision_radius_m = stage.collision_radius_mm / 1000
    hands = IdealHands(simulation, Gripping(), tool, pressed.load_n if pressed else 0.0)
    controller = Release(paper, hands, stage, pressed, start.made.after.state.reach)
    Runner(task, simulation, controller, start.made, start.before).run()
