"""Carry a flap over into a loop."""

from foldpress.config.stages import CarrySettings
from foldpress.pipeline import simulate
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        simulate.run_job(job, CarrySettings)


main(globals()["snakemake"])
