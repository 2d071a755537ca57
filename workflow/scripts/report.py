"""Draw the figures and write the page."""

from pathlib import Path

from foldpress.stages import publish
from foldpress.stages.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        publish.report(job.params.outline, Path(job.output[0]))


main(globals()["snakemake"])
