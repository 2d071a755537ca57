"""Write the final model as glTF, and the ideal moves as FOLD frames."""

from pathlib import Path

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job


def main(job: Job) -> None:
    publish.export_model(*map(Path, job.output))
