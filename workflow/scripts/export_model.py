"""Write the final model as glTF, and the ideal moves as FOLD frames."""

from pathlib import Path

from foldpress.pipeline import publish
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        publish.export_model(*map(Path, job.output))


main(globals()["snakemake"])
