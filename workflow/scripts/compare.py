"""Write the table of variants."""

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job


def main(job: Job) -> None:
    publish.compare(job.params["outline"])
