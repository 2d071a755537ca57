"""Draw a video that compares variants."""

from pathlib import Path

from foldpress.stages import publish
from foldpress.stages.job import Job, reporting


def main(job: Job) -> None:
    with reporting(job):
        kind, target = job.wildcards.kind, Path(job.output[0])
        publish.render_comparison(kind, job.params.names, job.params.video, target)


main(globals()["snakemake"])
