"""Lift the sheet, turn it over and lay it down."""

from foldpress.config.stages import TurnSettings
from foldpress.pipeline import simulate
from foldpress.pipeline.job import Job, reporting
from foldpress.pipeline.runner import Task


def main(job: Job) -> None:
    with reporting(job):
        simulate.run_stage(Task.of(job, TurnSettings))


main(globals()["snakemake"])
