"""Write the table of variants."""

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        publish.compare(job.params.outline)


main(globals()["snakemake"])
