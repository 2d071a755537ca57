"""Draw a video that compares variants."""

from pathlib import Path

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        kind, target = job.wildcards.kind, Path(job.output[0])
        publish.render_comparison(kind, job.params.names, job.params.video, target)


main(globals()["snakemake"])
