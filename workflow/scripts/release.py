"""Let go, and leave the sheet alone."""

from foldpress.stages import simulate
from foldpress.stages.job import Job, reporting
from foldpress.stages.runner import Task


def main(job: Job) -> None:
    with reporting(job):
        simulate.release(Task.of(job))


main(globals()["snakemake"])
