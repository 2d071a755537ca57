"""Digests of the code behind each kind of job, so that an edit reruns what it affects."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_SHARED = ("arrays.py", "origami", "sheet", "collision", "records")
_SOURCES = {
    "simulate": (
        *_SHARED,
        *("config/presets.py", "config/sections.py", "config/stages.py", "physics", "control"),
        *(f"pipeline/{name}.py" for name in ("geometry", "rig", "simulate", "runner", "recorder")),
    ),
    "analyse": (*_SHARED, "analysis", "pipeline/validate.py"),
    "draw": (*_SHARED, "analysis", "viz", "studies/physics/figures.py", "studies/vbd/figures.py"),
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
