"""Run one case of the physical validation."""

from foldpress.pipeline.job import Job
from foldpress.studies.physics.cases import run_case


def main(job: Job) -> None:
    run_case(job.params["case"], job.output[0])
