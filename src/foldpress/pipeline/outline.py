"""What one page of the report shows, as plain data that Snakemake can compare between runs."""

from collections.abc import Sequence
from typing import Any

from foldpress.pipeline.plan import as_plain
from foldpress.pipeline.study import Study

REFERENCE = ("reference_ipc_retry", "reference_default_contact")


def outline(study: Study, page: str, names: Sequence[str]) -> dict[str, Any]:
    filmed = study.filmed if page == "index" else names
    return {
        "table": "variants" if page == "index" else page,
        "settings": {name: physical(study, name) for name in names},
        "stages": {name: [stage.folder for stage in study.plan(name)] for name in names},
        "filmed": filmed,
        "comparisons": {} if page == "gallery" else _comparisons(study, filmed),
        "sweeps": {
            name: {"points": points}
            for name, sweep in study.sweeps.items()
            if (points := [point for point in sweep.points if point in names])
        },
    }


def physical(study: Study, name: str) -> dict[str, Any]:
    """A variant's settings without those of the video, which affect no result."""
    return {key: value for key, value in as_plain(study.settings[name]).items() if key != "video"}


def _comparisons(study: Study, names: Sequence[str]) -> dict[str, list[str]]:
    """The variants for each comparison video that these ones allow."""
    settings = study.settings
    names = [name for name in names if _sealed(study, name)]
    found = {"handoff": [names[0]]} if names else {}
    models: dict[object, str] = {}
    for name in names:
        models.setdefault((settings[name].memory, settings[name].grips.let_go), name)
    unguarded = [name for name in names if settings[name].contact.mode == "default"]
    guarded = [name for name in names if name not in unguarded]
    for baseline in unguarded:
        if same := [n for n in guarded if _sealed(study, n) == _sealed(study, baseline)]:
            found.setdefault("contact", [baseline, same[0]])
    if len(models) > 1 or (len(names) > 1 and "contact" not in found):
        found["models"] = list(models.values() if len(models) > 1 else names)[:3][::-1]
    return found


def _sealed(study: Study, name: str) -> str:
    """The key of a variant's first checkpoint. A model that no tool folds has none."""
    return next((stage.key for stage in study.plan(name) if stage.name == "checkpoint"), "")
