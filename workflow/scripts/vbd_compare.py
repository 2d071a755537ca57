"""Measure the distances between the study's cross-sections."""

from foldpress.pipeline.job import Job
from foldpress.studies.vbd.distance import compare


def main(job: Job) -> None:
    compare(job.named["mujoco"][0], job.named["vbd"], job.output[0])
