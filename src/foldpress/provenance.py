"""Digests of the code behind each kind of job, so that an edit reruns what it affects."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
_SHARED = ("arrays.py", "sheet", "records")
_SOURCES = {
    "simulate": (
        *_SHARED,
        *("config/papers.py", "config/sections.py", "physics", "control"),
        *("stages/simulate.py", "stages/runner.py", "stages/recorder.py"),
    ),
    "analyse": (*_SHARED, "analysis", "stages/validate.py"),
    "draw": (*_SHARED, "analysis", "viz"),
    "study": (*_SHARED, "physics", "studies"),
}


@cache
def code_digest(kind: str) -> str:
    digest = hashlib.sha256()
    for source in (_PACKAGE / name for name in _SOURCES[kind]):
        for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
            if path.suffix in (".py", ".html") and path.is_file():
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
