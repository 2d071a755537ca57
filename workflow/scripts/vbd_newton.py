"""Run the cross-section study in Newton's VBD, at one refinement."""

from pathlib import Path

from foldpress.pipeline.job import Job, reporting
from foldpress.studies.vbd.plan import Refinement
from foldpress.studies.vbd.runs import run_vbd


def main(job: Job) -> None:
    with reporting(job):
        refinement = Refinement.named(job.wildcards.refinement)
        run_vbd(job.params.settings, refinement, Path(job.output[0]))


main(globals()["snakemake"])
