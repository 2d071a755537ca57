"""Run one stage of a motion. The engine's warnings go to the log, since every step is checked."""

from pathlib import Path

import mujoco

from foldpress.config.stages import KINDS
from foldpress.pipeline.job import Job
from foldpress.pipeline.runner import Task, log
from foldpress.pipeline.simulate import run_stage


def main(job: Job) -> None:
    mujoco.set_mju_user_warning(lambda text: log.info("MuJoCo warns: %s", text))
    folder = job.output[0].parent
    settings = KINDS[folder.parent.name.lstrip("_")].model_validate(job.params["settings"])
    source: Path | None = next(iter(job.input), None)
    run_stage(Task(settings, folder, source, job.snapshot_every_s, *job.params["code"]))
