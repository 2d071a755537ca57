"""Each job stamps its results with what they were made from, so they can be judged anywhere.

Snakemake keeps such facts in `.snakemake/`, and takes a result that has none there for current.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from foldpress.records.files import file_sha256, write_text

LARGEST_HASHED = 1 << 18
"""Bytes. A larger file, such as a log or a video, is known by its size and its end, which holds
its own digest or its last frames. Hashing them all would take minutes in a large sweep."""


def write_stamp(params: Mapping[str, Any], inputs: Iterable[Path], outputs: list[str]) -> None:
    files = {path.as_posix(): _mark(path) for path in (*inputs, *map(Path, outputs))}
    write_text(_beside(outputs[0]), json.dumps({"recipe": _recipe(params), "files": files}))


def is_current(params: Mapping[str, Any], outputs: list[str]) -> bool:
    """Whether these parameters made the outputs, from the inputs that are there now."""
    try:
        stamp = json.loads(_beside(outputs[0]).read_bytes())
        marks = stamp["files"]
        return (
            stamp["recipe"] == _recipe(params)
            and all(Path(name).as_posix() in marks for name in outputs)
            and all(_known_mark(name) in (mark, None) for name, mark in marks.items())
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _beside(output: str) -> Path:
    return Path(output).with_name(f".{Path(output).name}.stamp")


def _recipe(params: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(dict(params), sort_keys=True).encode()).hexdigest()


def _mark(name: str | Path) -> str | None:
    """None for a file that is not there. Snakemake makes it again if it is needed."""
    path = Path(name)
    if not path.is_file():
        return None
    if (size := path.stat().st_size) <= LARGEST_HASHED:
        return file_sha256(path)
    with path.open("rb") as file:
        file.seek(size - LARGEST_HASHED)
        return f"{size} {hashlib.sha256(file.read()).hexdigest()}"


_known_mark = cache(_mark)
