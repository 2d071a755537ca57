"""The stages of a fold that robot hands make."""

from dataclasses import replace

import numpy as np
from pydantic import TypeAdapter

from foldpress.config import stages
from foldpress.config.sections import Contact
from foldpress.control.controller import Controller
from foldpress.control.release import Release
from foldpress.control.robotic import RobotCarry, RoboticState, RobotPress
from foldpress.pipeline.runner import Runner, Task
from foldpress.pipeline.start import Start
from foldpress.robots.cell import CURL, Cell
from foldpress.robots.expert import Expert, ExpertState


def run_with_robots(task: Task, settings: stages.SceneSettings) -> None:
    """The hands are in every stage's scene, so each stage goes on from the last one's state."""

    follows = {"fold": "release", "press": "checkpoint", "release": "press"}[settings.stage_name]
    start, stage = Start.of(settings, task.source, follows), settings.stage
    if isinstance(settings, stages.ToolSettings):
        contact, load, rises = settings.contact, settings.load_n, not settings.tool.load_n
    else:
        assert isinstance(settings, stages.CarrySettings), "robots only fold"
        contact, load, rises = Contact(mode=settings.stage.contact_mode), 0.0, False
    ideal, sheet = [one.motion for one in start.motions], replace(start.sheet, curl=CURL)
    cell = Cell(sheet, settings.hands, ideal, stage.step_s, contact, settings.engine)
    if start.source:
        cell.simulation.set_state(start.source.run)
    else:
        cell.begin(np.random.default_rng(settings.hands.seed))
    expert, begun = Expert(cell, load, rises=rises, waits=follows == "release"), start.before
    controller: Controller
    if isinstance(settings, stages.ReleaseSettings):
        reach = start.made.after.state.reach
        controller = Release(cell.paper, None, settings.stage, begun.press, reach)
    elif start.source and follows == "checkpoint":
        carried = TypeAdapter(RoboticState).validate_python(start.source.header["control"])
        expert.state = replace(carried.expert, load=load)
        controller = RobotPress(cell, expert)
    else:
        expert.state = ExpertState(load, settings.index)
        controller = RobotCarry(cell, expert)
        begun = replace(begun, move_started_s=cell.simulation.data.time, press=None)
    Runner(task, cell.simulation, controller, start.made, begun, cell).run()
