"""Write the page of the physical validation."""

from pathlib import Path

from foldpress.pipeline.job import Job, inputs, reporting
from foldpress.studies.physics.figures import write_report


def main(job: Job) -> None:
    with reporting(job):
        write_report(inputs(job), Path(job.output[0]))


main(globals()["snakemake"])
