"""Write the cross-section study's page."""

from pathlib import Path

from foldpress.pipeline.job import Job, reporting
from foldpress.studies.vbd.figures import write_report


def main(job: Job) -> None:
    with reporting(job):
        runs, distances = [Path(run) for run in job.input.runs], Path(job.input.distances)
        write_report(runs, distances, Path(job.output.figure), Path(job.output.page))


main(globals()["snakemake"])
