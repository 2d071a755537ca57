"""Crease the loop with the tool."""

from foldpress.config.stages import PressSettings
from foldpress.pipeline import simulate
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        simulate.run_job(job, PressSettings)


main(globals()["snakemake"])
