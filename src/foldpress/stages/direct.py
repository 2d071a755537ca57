"""Run a variant's stages one after another in this process, for studies, benchmarks and tests."""

from pathlib import Path
from typing import Any

from foldpress.config.checking import check_settings, parse
from foldpress.config.plan import as_plain, plan
from foldpress.config.sections import Settings
from foldpress.records.result import Result, load_result
from foldpress.stages import simulate
from foldpress.stages.runner import Task
from foldpress.stages.validate import validate


def run_stages(root: Path, values: dict[str, Any], count: int | None = None) -> list[Path]:
    """Run the first `count` stages, or all, and give their folders.

    A stage that is already under `root` is reused, whatever code made it.
    """
    settings = parse(Settings, values)
    check_settings(settings)
    folders: list[Path] = []
    for job in plan(settings)[:count]:
        folder, source = root / job.folder, folders[-1] / "state.npz" if folders else None
        folders.append(folder)
        if (folder / "state.npz").exists():
            continue
        if job.stage == "checkpoint" and source:
            simulate.save_checkpoint(source, folder / "state.npz")
        else:
            getattr(simulate, job.stage)(Task(job.settings, folder, source))
    return folders


def run_variant(root: Path, name: str, values: dict[str, Any]) -> Result:
    folders, target = run_stages(root, values), root / "results" / name
    validate(as_plain(parse(Settings, values)), folders, target)
    return load_result(target)
