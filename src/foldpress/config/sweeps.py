"""Sweeps: lists of values, expanded into variants."""

import hashlib
import itertools
import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foldpress.config.checking import parse
from foldpress.config.reading import merge, nested
from foldpress.config.values import Section
from foldpress.errors import SettingsError

MAX_VARIANTS = 20_000
LONGEST_NAME = 100 if os.name == "nt" else 200
"""Windows allows 260 characters in a path. Snakemake's own files have a third more than ours, so
this leaves about 70 for the folder that the build is in."""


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


def expand_all(entries: dict[str, Any]) -> dict[str, Sweep]:
    """The points are counted before any is made."""
    read, count = {}, 0
    for name, entry in entries.items():
        read[name] = _read(entry, f"sweeps.{name}.")
        count += math.prod(map(len, read[name][1].values()))
        if count > MAX_VARIANTS:
            raise SettingsError(
                f"sweeps.{name}.vary: makes {count:,} variants so far; "
                f"the limit is {MAX_VARIANTS:,}"
            )
    return {name: _expand(name, *both) for name, both in read.items()}


def _read(entry: Any, prefix: str) -> tuple[SweepEntry, dict[str, list[Any]]]:
    sweep = parse(SweepEntry, entry, prefix)
    axes = dict(_flatten(sweep.vary, ""))
    if not axes:
        raise SettingsError(f"{prefix}vary: needs a key and its values, as in tool.load_n: [1, 2]")
    for key, values in axes.items():
        if not isinstance(values, list) or not values:
            raise SettingsError(f"{prefix}vary.{key}: needs a list of values, not {values!r:.60}")
    return sweep, axes


def _expand(name: str, sweep: SweepEntry, axes: dict[str, list[Any]]) -> Sweep:
    prefix = f"sweeps.{name}."
    labels = [_labels(key, values, list(axes), prefix) for key, values in axes.items()]
    points = {}
    for choice in itertools.product(*labels):
        overrides = sweep.base or {}
        for key, (_, value) in zip(axes, choice, strict=True):
            overrides = merge(overrides, nested(key, value))
        points[_shortened("_".join([name, *(label for label, _ in choice)]))] = overrides
    return Sweep(list(axes), points, sweep.video)


def _shortened(name: str) -> str:
    if len(name) <= LONGEST_NAME:
        return name
    return f"{name[: LONGEST_NAME - 9]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _flatten(mapping: dict[str, Any], start: str) -> list[tuple[str, Any]]:
    """Keys may be dotted or nested."""
    found = []
    for key, value in mapping.items():
        deeper = isinstance(value, dict)
        found += _flatten(value, f"{start}{key}.") if deeper else [(start + key, value)]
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
    if len({repr(value).lower() for value in values}) < len(values):
        raise SettingsError(f"{prefix}vary.{key}: has the same value twice")
    if len(set(labels)) < len(labels) or not all(labels):  # such as names in another script
        labels = [f"{label or short}-{number}" for number, label in enumerate(labels, 1)]
    return list(zip(labels, values, strict=True))
