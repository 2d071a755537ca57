"""Run the cross-section study in MuJoCo."""

from foldpress.pipeline.job import Job
from foldpress.studies.vbd.runs import run_mujoco


def main(job: Job) -> None:
    run_mujoco(job.params["settings"], job.output[0])
