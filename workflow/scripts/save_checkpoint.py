"""Check and seal the state before pressing."""

from pathlib import Path

from foldpress.pipeline import simulate
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        simulate.save_checkpoint(Path(job.input[0]), Path(job.output[0]))


main(globals()["snakemake"])
