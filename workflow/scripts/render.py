"""Draw a variant's video."""

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job


def main(job: Job) -> None:
    publish.render(job.input[0].parent, job.params["video"], job.output[0])
