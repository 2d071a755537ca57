"""Draw the figures and write the page."""

from pathlib import Path

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        publish.report(job.params.outline, Path(job.output[0]))


main(globals()["snakemake"])
