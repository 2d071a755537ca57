"""Read the text and YAML files that people give us, however they were saved."""

import json
import os
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml
from bs4.dammit import UnicodeDammit

from foldpress.errors import SettingsError

MAX_CONFIG_BYTES = 2 << 20
_MAX_TOKENS, _MAX_DEPTH, _MAX_VALUES = 300_000, 100, 1_000_000
"""The first takes about a second to load, and is enough for the most variants that there may be."""
_PLAIN = str.maketrans(
    {
        "\N{NO-BREAK SPACE}": " ",
        "\N{LEFT DOUBLE QUOTATION MARK}": '"',
        "\N{RIGHT DOUBLE QUOTATION MARK}": '"',
        "\x1a": None,  # the end-of-file mark of old editors
    }
)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise SettingsError(
            f"{path}: cannot be read: {getattr(error, 'strerror', error)}"
        ) from None
    if len(raw) > limit:
        raise SettingsError(f"{path}: is larger than the limit of {limit >> 20} MB")
    return raw


def read_text(path: Path, limit: int) -> str:
    raw = read_bytes(path, limit)
    text = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).unicode_markup if raw else ""
    if text is None or "\0" in text:
        raise SettingsError(f"{path}: is not a text file. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class _Loader(yaml.CSafeLoader):
    """Keeps keys as text, refuses duplicates, and leaves odd numbers to `read_number`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: dict[str, int] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(
                    problem="a key must be a word", problem_mark=key.start_mark
                )
            if key.tag.endswith(":merge"):
                continue
            if key.value in seen:
                problem = f"{key.value} is given twice, first on line {seen[key.value]}"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen[key.value], key.tag = key.start_mark.line + 1, "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (KeyError, ValueError, AttributeError):  # a tag, on a value that does not suit it
            problem = f"{node.value!r:.40} cannot be read as !!{node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None

    def number(self, node: yaml.ScalarNode) -> float | str:
        """YAML would read 010 as eight and 1:30 as ninety."""
        for kind in (int, float):
            try:
                return kind(node.value)
            except ValueError:
                continue
        return str(node.value)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.number)
_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.number)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def read_config(path: Path) -> dict[str, Any]:
    """A config file as a mapping, with the pattern files that it names made absolute."""
    content = _load(read_text(path, MAX_CONFIG_BYTES), path)
    if content is None:
        return {}
    if not isinstance(content, dict):
        raise SettingsError(f"{path}: needs sections such as `paper:`, each followed by its keys")
    _locate_patterns(content, path.resolve().parent)
    return content


def read_entry(entry: str) -> dict[str, Any]:
    """One setting from the command line, such as tool.load_n=2."""
    key, equals, value = entry.partition("=")
    if not (key and equals):
        raise SettingsError(f"--config {entry}: needs a key and a value, as in tool.load_n=2")
    content = nested(key.strip(), _load(value, f"--config {key}"))
    _locate_patterns(content, Path.cwd())
    return content


def _load(text: str, path: Path | str) -> Any:
    text = text.translate(_PLAIN)
    if text.lstrip().startswith("{"):
        text = text.replace("\t", " ")  # JSON may be indented with tabs
    lines = [line.rstrip() for line in text.split("\n")]
    text = "\n".join(lines)
    try:
        _check_tokens(text, path)
        content = yaml.load(text, _Loader)
        _check_size(content, path)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        tab = "\t" in "".join(lines[line - 1 : line])
        cause = "a tab, where YAML needs spaces" if tab else error.problem
        raise SettingsError(f"{path}, line {line}: {cause}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        if isinstance(error, SettingsError):
            raise
        raise SettingsError(f"{path}: is not YAML: {str(error).splitlines()[0]}") from None
    return content


def read_configs(paths: Sequence[Path]) -> dict[str, Any]:
    """Several files, each merged over the ones before it."""
    return reduce(merge, map(read_config, paths), {})


def _check_tokens(text: str, path: Path | str) -> None:
    """Scanning is quick, so it finds a text that would be slow or too deep to load."""
    depth = 0
    for count, token in enumerate(yaml.scan(text, _Loader)):
        name = type(token).__name__
        depth += name.endswith(("SequenceStartToken", "MappingStartToken"))
        depth -= name.endswith(("BlockEndToken", "SequenceEndToken", "MappingEndToken"))
        if depth > _MAX_DEPTH:
            raise SettingsError(f"{path}: is nested more than {_MAX_DEPTH} levels deep")
        if count > _MAX_TOKENS:
            raise SettingsError(f"{path}: has more than {_MAX_TOKENS:,} words and signs, the limit")


def _check_size(content: Any, path: Path | str) -> None:
    """Aliases can make a small file stand for a huge or an endless one."""
    waiting, count = [content], 0
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting.extend(value.values() if isinstance(value, dict) else value)
            count += len(value)
        elif not isinstance(value, str | int | float | None):
            raise SettingsError(f"{path}: has a YAML tag, and settings use none")
        if count > _MAX_VALUES:
            raise SettingsError(f"{path}: expands to more than {_MAX_VALUES:,} values")


def _locate_patterns(mapping: dict[str, Any], folder: Path) -> None:
    def locate(name: Any) -> Any:
        if not isinstance(name, str) or "\0" in name:
            return name
        # Unlike those of Path, these functions take any name without raising.
        given = Path(os.path.expanduser(name))  # noqa: PTH111
        here, beside = map(os.path.exists, (given, folder / given))
        return str(given.resolve() if here and not beside else folder / given)

    for key, value in mapping.items():
        if key in ("folds", "mjcf", "pattern"):
            # A list of moves has words in it too, but only a sweep's list of files has suffixes.
            listed = isinstance(value, list)
            mapping[key] = (
                [locate(v) if "." in str(v) else v for v in value] if listed else locate(value)
            )
        elif isinstance(value, dict):
            _locate_patterns(value, folder)


def nested(key: str, value: Any) -> dict[str, Any]:
    """The mapping that a dotted key stands for."""
    first, dot, rest = key.partition(".")
    return {first: nested(rest, value) if dot else value}


def merge(base: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge deeply, an empty section changes nothing, and anything else replaces."""
    merged = dict(base)
    for key, value in overrides.items():
        if isinstance(merged.get(key), dict) and isinstance(value, dict | None):
            merged[key] = merge(merged[key], value or {})
        else:
            merged[key] = value
    return merged


def flatten(settings: dict[str, Any], start: str = "") -> dict[str, Any]:
    """Settings by dotted key."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{start}{key}.")
        else:
            flat[f"{start}{key}"] = json.dumps(value) if isinstance(value, list) else value
    return flat
