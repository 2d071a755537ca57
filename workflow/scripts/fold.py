"""Carry a flap over into a loop."""

from foldpress.stages import simulate
from foldpress.stages.job import Job, reporting
from foldpress.stages.runner import Task


def main(job: Job) -> None:
    with reporting(job):
        simulate.fold(Task.of(job))


main(globals()["snakemake"])
