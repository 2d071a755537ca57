"""Write the cross-section study's page."""

from foldpress.pipeline.job import Job
from foldpress.studies.vbd.figures import write_report


def main(job: Job) -> None:
    write_report(
        job.named["runs"], *job.named["distances"], *job.named["figure"], *job.named["page"]
    )
