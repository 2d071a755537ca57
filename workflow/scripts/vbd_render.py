"""Draw VBD and MuJoCo side by side."""

from pathlib import Path

from foldpress.pipeline.job import Job, inputs, reporting
from foldpress.studies.vbd.figures import draw_video


def main(job: Job) -> None:
    with reporting(job):
        draw_video(inputs(job), Path(job.output[0]))


main(globals()["snakemake"])
