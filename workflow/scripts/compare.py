"""Write the table of variants."""

from foldpress.stages import publish
from foldpress.stages.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        publish.compare(job.params.outline)


main(globals()["snakemake"])
