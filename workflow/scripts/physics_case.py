"""Run one case of the physical validation."""

from pathlib import Path

from foldpress.pipeline.job import Job, reporting
from foldpress.studies.physics.cases import run_case


def main(job: Job) -> None:
    with reporting(job):
        run_case(job.params.case, Path(job.output[0]))


main(globals()["snakemake"])
