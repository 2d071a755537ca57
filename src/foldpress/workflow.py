"""What the Snakefile needs to lay out its graph. Imports nothing heavy."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from foldpress.config.outline import outline, physical
from foldpress.config.plan import Job
from foldpress.config.study import Study
from foldpress.errors import SettingsError

_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "LP_NUM_THREADS")


class Graph:
    """Answers the rules' questions about the study: their inputs, parameters and resources."""

    def __init__(self, workflow: Any) -> None:
        """Validate the settings, or end the process with the reason."""
        given = workflow.config_settings
        try:
            # Snakemake has read the same files, but its reader lets duplicate keys through.
            files = [Path(file) for file in given.configfiles]
            self.study = Study.load(
                Path(workflow.basedir, "config.yaml"), files, dict(given.config)
            )
        except SettingsError as error:
            stop(error)
        self.outline = cache(self._outline)
        for name in _ONE_THREAD:
            os.environ.setdefault(name, "1")

    def _outline(self, page: str) -> dict[str, Any]:
        try:
            return outline(self.study, page)
        except SettingsError as error:
            stop(error)

    def _job(self, stage: str, key: str) -> Job:
        if (folder := f"results/_{stage}/{key}") not in self.study.jobs:
            stop(SettingsError(f"{folder} is a stage of no variant in these settings"))
        return self.study.jobs[folder]

    def source(self, stage: str) -> Any:
        """The checkpoint that a stage starts from."""

        def inputs(wildcards: Any) -> list[str]:
            parent = self._job(stage, wildcards.key).parent
            return [f"{parent.folder}/state.npz"] if parent else []

        return inputs

    def settings(self, stage: str) -> Any:
        return lambda wildcards: self._job(stage, wildcards.key).settings

    def needs(self, stage: str, resource: str) -> Any:
        """Generous estimates of a stage's memory in MB, or of its run time in minutes."""

        def estimate(wildcards: Any) -> int:
            settings = self._job(stage, wildcards.key).settings
            area = settings["sheet"]["width_mm"] * settings["sheet"]["height_mm"]
            vertices: float = area / settings["mesh"]["spacing_mm"] ** 2
            if resource == "mem_mb":
                return round(800 + 0.4 * vertices)
            return int(10 + (vertices / 400) ** 1.5 / settings["stage"]["step_s"] / 40)

        return estimate

    def stages(self, wildcards: Any) -> list[str]:
        """The folders of a variant's stages."""
        try:
            return [job.folder for job in self.study.plan(wildcards.variant)]
        except SettingsError as error:
            stop(error)

    def records(self, wildcards: Any) -> list[str]:
        logged = ("state.npz", "steps.parquet", "frames.parquet")
        return [
            f"{folder}/{name}"
            for folder in self.stages(wildcards)
            for name in (logged[:1] if "/_checkpoint/" in folder else logged)
        ]

    def physical(self, wildcards: Any) -> dict[str, Any]:
        return physical(self.study, wildcards.variant)

    def video(self, name: str) -> dict[str, Any]:
        return self.study.settings[name].video.model_dump()

    def compared(self, wildcards: Any) -> list[str]:
        return list(self.outline(wildcards.page)["comparisons"][wildcards.kind])

    def summaries(self, page: str) -> list[str]:
        return [f"results/{name}/summary.json" for name in self.outline(page)["settings"]]

    def videos(self, page: str) -> list[str]:
        shown = self.outline(page)
        own = [f"results/{name}/video.mp4" for name in shown["filmed"]]
        return own + [f"results/_comparisons/{page}/{kind}.mp4" for kind in shown["comparisons"]]

    def on_error(self, workflow: Any) -> None:
        """Withdraw outdated results, and write the reports that a failure made Snakemake skip."""
        from foldpress.stages import publish

        unfinished = [job for job in workflow.dag.needrun_jobs() if not workflow.dag.finished(job)]
        for job in unfinished:
            if job.rule.name == "validate":
                publish.withdraw(job.wildcards.variant, self.stages(job.wildcards))
        for job in unfinished:
            if job.rule.name == "report":
                page = Path(job.output[0])
                publish.report_despite_failures(self.outline(job.wildcards.page), page)
                print(f"foldpress: {page} lists what finished and what did not", file=sys.stderr)


def stop(error: SettingsError) -> NoReturn:
    """Snakemake wraps any exception from a Snakefile in a traceback, even SystemExit."""
    print(f"foldpress: {error}", file=sys.stderr, flush=True)
    os._exit(2)
