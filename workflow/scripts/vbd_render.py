"""Draw VBD and MuJoCo side by side."""

from foldpress.pipeline.job import Job
from foldpress.studies.vbd.figures import draw_video


def main(job: Job) -> None:
    draw_video(job.input, job.output[0])
