"""Lift the sheet, turn it over and lay it down."""

from foldpress.config.stages import TurnSettings
from foldpress.pipeline import simulate
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        simulate.run_job(job, TurnSettings)


main(globals()["snakemake"])
