"""What all stored files share: atomic writes, a header, and a digest of the content."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex
from typing import Any

import numpy as np

from foldpress.arrays import Arrays
from foldpress.errors import RecordError

FORMAT = 4
"""The version of checkpoints, logs and summaries. tests/samples has one of each version."""
Header = dict[str, Any]


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """Give a temporary name of its own, and move it into place once it is whole and on disk."""
    temporary = path.with_name(f".{token_hex(4)}.part{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise RecordError(f"{path}: cannot be written: {cause}") from None
    finally:
        with suppress(OSError):
            temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with writing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in ("foldpress", "mujoco", "numpy", "numba")}


def seal(kind: str, header: Header, arrays: Arrays) -> Header:
    """Complete a header with the format, the versions, and a digest of it and the arrays."""
    whole = {**header, "kind": kind, "format": FORMAT, "versions": versions()}
    whole = json.loads(json.dumps(whole))
    return {**whole, "digest": _digest(whole, arrays)}


def check_format(path: Path, header: Header, kind: str) -> None:
    if not isinstance(header, dict) or not isinstance(header.get("format"), int):
        raise damaged(path)
    if header["format"] > FORMAT:
        raise RecordError(
            f"{path}: has format {header['format']}, and this foldpress reads up to format "
            f"{FORMAT}. Upgrade foldpress."
        )
    if header.get("kind") != kind:
        raise RecordError(f"{path}: is a {header.get('kind')} file, not a {kind} file")


def verify(path: Path, header: Header, arrays: Arrays) -> None:
    if header.get("digest") != _digest(header, arrays):
        raise RecordError(f"{path}: was altered after it was written. Delete it and run again.")


def damaged(path: Path) -> RecordError:
    if not os.path.exists(path):  # noqa: PTH110 (Path's own raises on too long a name)
        return RecordError(f"{path}: there is no such file")
    return RecordError(
        f"{path}: is cut short, damaged or not foldpress's. Delete it and run again."
    )


def _digest(header: Header, arrays: Arrays) -> str:
    plain = {key: value for key, value in header.items() if key != "digest"}
    digest = hashlib.sha256(json.dumps(plain, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).ravel().view(np.uint8).data)
    return digest.hexdigest()


def file_sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def write_summary(path: Path, summary: Header) -> None:
    write_text(path, json.dumps(seal("summary", summary, {}), indent=2, allow_nan=False) + "\n")


def read_summary(path: Path) -> Header:
    try:
        summary: Header = json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise damaged(path) from None
    check_format(path, summary, "summary")
    verify(path, summary, {})
    return summary
