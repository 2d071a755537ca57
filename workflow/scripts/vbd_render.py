"""Draw VBD and MuJoCo side by side."""

from pathlib import Path

from foldpress.stages.job import Job, reporting
from foldpress.viz.vbd import draw_video


def main(job: Job) -> None:
    with reporting(job):
        draw_video([Path(run) for run in job.input], Path(job.output[0]))


main(globals()["snakemake"])
