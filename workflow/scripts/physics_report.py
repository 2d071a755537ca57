"""Write the page of the physical validation."""

from foldpress.pipeline.job import Job
from foldpress.studies.physics.figures import write_report


def main(job: Job) -> None:
    write_report(job.input, job.output[0])
