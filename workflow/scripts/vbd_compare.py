"""Measure the distances between the study's cross-sections."""

from pathlib import Path

from foldpress.pipeline.job import Job, reporting
from foldpress.studies.vbd.distance import compare


def main(job: Job) -> None:
    with reporting(job):
        compare(Path(job.input.mujoco), [Path(run) for run in job.input.vbd], Path(job.output[0]))


main(globals()["snakemake"])
