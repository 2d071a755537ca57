"""Judge a variant and write its results."""

from pathlib import Path

from foldpress.pipeline.job import Job
from foldpress.pipeline.validate import validate


def main(job: Job) -> None:
    folders = [Path(folder) for folder in job.params["stages"]]
    job.output[0].with_name("video.mp4").unlink(missing_ok=True)  # of an earlier run
    validate(job.params["settings"], folders, job.output[0].parent)
