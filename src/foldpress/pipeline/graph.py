"""What the Snakefile needs to lay out its graph. Imports nothing heavy."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from foldpress.config.stages import SceneSettings
from foldpress.errors import SettingsError
from foldpress.pipeline.outline import outline, physical
from foldpress.pipeline.plan import Stage, as_plain
from foldpress.pipeline.study import Study

BASE_MB, MB_PER_VERTEX = 800, 0.4
"""Twice what the libraries take, and the engine's whole arena."""
BASE_MINUTES, MINUTES_PER_RATE = 10, 3e-6
"""The second is per step in a simulated second, and per vertex to the power of 1.5, as a sparse
factorisation grows. It is about ten times what the reference takes."""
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
        for notice in {self.study.settings[name].paper.notice for name in self.study.build} - {
            None
        }:
            print(f"foldpress: {notice}", file=sys.stderr)
        self.outline = cache(self._outline)
        for name in _ONE_THREAD:
            os.environ.setdefault(name, "1")

    def _outline(self, page: str) -> dict[str, Any]:
        try:
            return outline(self.study, page)
        except SettingsError as error:
            stop(error)

    def _stage(self, stage: str, key: str) -> Stage:
        if (folder := f"results/_{stage}/{key}") not in self.study.stages:
            stop(SettingsError(f"{folder} is a stage of no variant in these settings"))
        return self.study.stages[folder]

    def source(self, stage: str) -> Any:
        """The checkpoint that a stage starts from."""

        def inputs(wildcards: Any) -> list[str]:
            parent = self._stage(stage, wildcards.key).parent
            return [f"{parent.folder}/state.npz"] if parent else []

        return inputs

    def settings(self, stage: str) -> Any:
        return lambda wildcards: as_plain(self._stage(stage, wildcards.key).settings)

    def needs(self, stage: str, resource: str) -> Any:
        """Generous estimates of a stage's memory in MB, or of its run time in minutes."""

        def estimate(wildcards: Any) -> int:
            settings = self._stage(stage, wildcards.key).settings
            assert isinstance(settings, SceneSettings), "only a stage with physics has needs"
            area = settings.sheet.width_mm * settings.sheet.height_mm
            vertices = area / settings.mesh.spacing_mm**2
            if resource == "mem_mb":
                return round(BASE_MB + MB_PER_VERTEX * vertices)
            return int(BASE_MINUTES + MINUTES_PER_RATE * vertices**1.5 / settings.stage.step_s)

        return estimate

    def stages(self, wildcards: Any) -> list[str]:
        """The folders of a variant's stages."""
        try:
            return [stage.folder for stage in self.study.plan(wildcards.variant)]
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
        from foldpress.pipeline import publish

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
