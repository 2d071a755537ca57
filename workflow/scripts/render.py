"""Draw a variant's video."""

from pathlib import Path

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        publish.render(Path(job.input[0]).parent, job.params.video, Path(job.output[0]))


main(globals()["snakemake"])
