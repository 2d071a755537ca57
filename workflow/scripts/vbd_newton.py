"""Run the cross-section study in Newton's VBD, at one refinement."""

from foldpress.pipeline.job import Job
from foldpress.studies.vbd.plan import Refinement
from foldpress.studies.vbd.runs import run_vbd


def main(job: Job) -> None:
    refinement = Refinement.named(job.wildcards["refinement"])
    run_vbd(job.params["settings"], refinement, job.output[0])
