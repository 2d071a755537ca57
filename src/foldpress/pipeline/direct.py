"""Run a variant's stages one after another in this process, for studies, benchmarks and tests."""

from pathlib import Path
from typing import Any

from foldpress.config.checking import parse
from foldpress.config.idle import idle_keys, refuse
from foldpress.config.sections import Settings
from foldpress.pipeline import simulate
from foldpress.pipeline.geometry import check_settings
from foldpress.pipeline.mending import with_mended_sheet
from foldpress.pipeline.plan import as_plain, plan
from foldpress.pipeline.runner import Task
from foldpress.pipeline.validate import validate
from foldpress.records.pattern_files import read_blank
from foldpress.records.result import Result, load_result


def _settings(values: dict[str, Any]) -> Settings:
    if (settings := parse(Settings, values)).sheet.pattern:
        settings = settings.model_copy(update={"sheet": read_blank(settings.sheet).sheet})
    return with_mended_sheet(settings)[0]


def run_stages(root: Path, values: dict[str, Any], count: int | None = None) -> list[Path]:
    """Run the first `count` stages, or all, and give their folders.

    A stage that is already under `root` is reused, whatever code made it.
    """
    settings = _settings(values)
    check_settings(settings)
    refuse(idle_keys(settings))
    folders: list[Path] = []
    for stage in plan(settings)[:count]:
        folder, source = root / stage.folder, folders[-1] / "state.npz" if folders else None
        folders.append(folder)
        if not (folder / "state.npz").exists():
            simulate.run_stage(Task(stage.settings, folder, source))
    return folders


def run_variant(root: Path, name: str, values: dict[str, Any]) -> Result:
    folders, target = run_stages(root, values), root / "results" / name
    validate(as_plain(_settings(values)), folders, target)
    return load_result(target)
