"""Unfold a flap, or open the finished model's folds to their angles."""

from foldpress.config.stages import OpenSettings
from foldpress.pipeline import simulate
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        simulate.run_job(job, OpenSettings)


main(globals()["snakemake"])
