"""Judge a variant and write its results."""

from pathlib import Path

from foldpress.pipeline.job import Job, reporting
from foldpress.pipeline.validate import validate


def main(job: Job) -> None:
    with reporting(job):
        folders = [Path(folder) for folder in job.params.stages]
        Path(job.output[0]).with_name("video.mp4").unlink(missing_ok=True)  # of an earlier run
        validate(job.params.settings, folders, Path(job.output[0]).parent)


main(globals()["snakemake"])
