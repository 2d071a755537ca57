"""Digests of the code behind each job, so that an edit reruns all that it affects and no more."""

import ast
import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import grimp

_PACKAGE = Path(__file__).parents[1]


@cache
def _imports() -> grimp.ImportGraph:
    return grimp.build_graph("foldpress", cache_dir=None)


def sources(*modules: str) -> list[Path]:
    """The files of some modules and of all that they import, with the templates beside them."""
    graph = _imports()
    reached = set(modules).union(*map(graph.find_upstream_modules, modules))
    if "foldpress" in reached:  # its exports load on first use, where no graph can follow them
        reached = set(graph.modules)
    paths = [_PACKAGE.joinpath(*module.split(".")[1:]) for module in reached]
    files = {path / "__init__.py" if path.is_dir() else path.with_suffix(".py") for path in paths}
    return sorted(files.union(*(file.parent.glob("templates/*") for file in files)))


@cache
def code_digest(*modules: str) -> str:
    digest = hashlib.sha256(version("mujoco").encode())
    for path in sources(*modules):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def script_modules(script: Path) -> list[str]:
    """The modules of the package that a script imports from."""
    known, found = _imports().modules, set()
    for node in ast.walk(ast.parse(script.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            found |= {node.module or "", *(f"{node.module}.{name.name}" for name in node.names)}
        elif isinstance(node, ast.Import):
            found |= {name.name for name in node.names}
    return sorted(found & known)


@cache
def script_digest(script: Path) -> str:
    own = hashlib.sha256(script.read_bytes()).hexdigest()[:8]
    return own + code_digest(*script_modules(script))
