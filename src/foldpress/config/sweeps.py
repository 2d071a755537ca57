"""Sweeps: lists of values, expanded into variants."""

import itertools
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foldpress.config.checking import parse
from foldpress.config.reading import merge
from foldpress.config.sections import Section
from foldpress.errors import SettingsError

MAX_VARIANTS = 20_000


class SweepEntry(Section):
    vary: dict[str, Any]
    base: dict[str, Any] | None = None
    video: bool = False


@dataclass(frozen=True)
class Sweep:
    keys: list[str]
    """The dotted keys that vary."""
    points: dict[str, dict[str, Any]]
    """Each variant's overrides."""
    video: bool


def expand(name: str, entry: Any) -> Sweep:
    prefix = f"sweeps.{name}."
    sweep = parse(SweepEntry, entry, prefix)
    axes = dict(_flatten(sweep.vary, ""))
    if not axes:
        raise SettingsError(f"{prefix}vary: needs a key and its values, as in tool.load_n: [1, 2]")
    for key, values in axes.items():
        if not isinstance(values, list) or not values:
            raise SettingsError(f"{prefix}vary.{key}: needs a list of values, not {values!r}")
    if (count := math.prod(map(len, axes.values()))) > MAX_VARIANTS:
        raise SettingsError(
            f"{prefix}vary: makes {count:,} variants; the limit is {MAX_VARIANTS:,}"
        )
    labels = [_labels(key, values, list(axes), prefix) for key, values in axes.items()]
    points = {}
    for choice in itertools.product(*labels):
        overrides = sweep.base or {}
        for key, (_, value) in zip(axes, choice, strict=True):
            for part in reversed(key.split(".")):
                value = {part: value}
            overrides = merge(overrides, value)
        points["_".join([name, *(label for label, _ in choice)])] = overrides
    return Sweep(list(axes), points, sweep.video)


def _flatten(mapping: dict[str, Any], start: str) -> list[tuple[str, Any]]:
    """Keys may be dotted or nested."""
    found = []
    for key, value in mapping.items():
        nested = isinstance(value, dict)
        found += _flatten(value, f"{start}{key}.") if nested else [(start + key, value)]
    return found


def _labels(key: str, values: list[Any], keys: list[str], prefix: str) -> list[tuple[str, Any]]:
    """Such as `load_n-0.5` and `copy`: a word speaks for itself, and a number needs its key."""
    last = key.rsplit(".", 1)[-1]
    short = last if sum(k.rsplit(".", 1)[-1] == last for k in keys) == 1 else key
    labels = []
    for number, value in enumerate(values, 1):
        text = Path(value).stem if key == "folds" and isinstance(value, str) else str(value)
        if isinstance(value, dict | list):
            text = str(number)
        word = isinstance(value, str) and text[:1].isalpha()
        text = text.replace("/", "over") if word else f"{short}-{text.replace('/', 'over')}"
        labels.append(re.sub(r"[^a-z0-9_.-]", "", text.lower()))
    if len(set(labels)) < len(labels):
        raise SettingsError(f"{prefix}vary.{key}: has the same value twice")
    return list(zip(labels, values, strict=True))
