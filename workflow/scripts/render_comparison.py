"""Draw a video that compares variants."""

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job


def main(job: Job) -> None:
    kind, target = job.wildcards["kind"], job.output[0]
    publish.render_comparison(kind, job.params["names"], job.params["video"], target)
