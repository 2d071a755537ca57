"""Draw the figures and write the page."""

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job


def main(job: Job) -> None:
    publish.report(job.params["outline"], job.output[0])
