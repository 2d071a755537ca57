"""Let go, and leave the sheet alone."""

from foldpress.config.stages import ReleaseSettings
from foldpress.pipeline import simulate
from foldpress.pipeline.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        simulate.run_job(job, ReleaseSettings)


main(globals()["snakemake"])
