"""Run the cross-section study in MuJoCo."""

from pathlib import Path

from foldpress.pipeline.job import Job, reporting
from foldpress.studies.vbd.runs import run_mujoco


def main(job: Job) -> None:
    with reporting(job):
        run_mujoco(job.params.settings, Path(job.output[0]))


main(globals()["snakemake"])
