"""The stages that a variant needs, each with only the settings that affect it.

A stage is named by a hash of those settings and of the stage before it. Variants that agree up to
a stage therefore share it, and a changed setting reruns only what follows.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from foldpress.config.checking import layers_at
from foldpress.config.papers import PRESETS
from foldpress.config.sections import Settings


@dataclass(frozen=True, eq=False)
class Job:
    stage: str
    """"fold", "checkpoint", "press" or "release"."""
    settings: dict[str, Any]
    parent: "Job | None"

    @cached_property
    def key(self) -> str:
        """The fold's number and the hash."""
        content = [self.stage, self.settings, self.parent.key if self.parent else None]
        digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
        return f"{self.settings['index'] + 1}-{digest[:12]}"

    @property
    def folder(self) -> str:
        return f"results/_{self.stage}/{self.key}"


def plan(settings: Settings) -> list[Job]:
    """Fold, checkpoint, press and release, for each fold in turn."""
    plain, preset = as_plain(settings), PRESETS[settings.paper.preset]
    stages, grips = plain["stages"], plain["grips"]
    grips = grips | {"force_n": grips["force_n"] or preset.grip_force_n}
    # Nothing presses while the flap is carried, so the rule for pressing has no part in that stage.
    unpressed = {
        "paper": {key: value for key, value in plain["paper"].items() if key != "crease_retention"},
        "memory": {"yield_curvature_per_m": settings.memory.yield_curvature_per_m},
        "grips": {key: grips[key] for key in ("stiffness_n_m", "force_n")},
    }
    jobs: list[Job] = []
    for index, fold in enumerate(settings.folds):
        common = {key: plain[key] for key in ("sheet", "mesh", "engine")} | {"index": index}
        common["folds"] = [{key: f[key] for key in ("line_mm", "move_mm")} for f in plain["folds"]]
        layers = layers_at(settings.sheet, settings.folds, index)
        load = fold.load_n or settings.tool.load_n or preset.load_n * layers
        pressing = common | {key: plain[key] for key in ("paper", "memory", "contact")}
        pressing["tool"] = plain["tool"] | {"load_n": load}
        for stage, own in (
            ("fold", common | unpressed | {"stage": stages["fold"]}),
            ("checkpoint", {"index": index}),
            ("press", pressing | {"grips": grips, "stage": stages["press"]}),
            ("release", pressing | {"stage": stages["release"]}),
        ):
            jobs.append(Job(stage, own, jobs[-1] if jobs else None))
    return jobs


def as_plain(settings: Settings) -> dict[str, Any]:
    """Lists, mappings and scalars, which are all that Snakemake compares and JSON stores."""
    return settings.model_dump(mode="json")
