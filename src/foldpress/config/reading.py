"""Read the text and YAML files that people give us, however they were saved."""

import codecs
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from foldpress.errors import SettingsError

MAX_CONFIG_BYTES = 2 << 20
_MAX_VALUES = 1_000_000
_PLAIN = str.maketrans(
    {
        "\N{NO-BREAK SPACE}": " ",
        "\N{LEFT DOUBLE QUOTATION MARK}": '"',
        "\N{RIGHT DOUBLE QUOTATION MARK}": '"',
        "\x1a": None,  # the end-of-file mark of old editors
    }
)


def read_text(path: Path, limit: int) -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark, or else Windows-1252."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise SettingsError(f"{path}: cannot be read: {error.strerror}") from None
    if len(raw) > limit:
        raise SettingsError(f"{path}: is larger than the limit of {limit >> 20} MB")
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if wide else ("utf-8-sig", "cp1252"):
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise SettingsError(f"{path}: is not a text file. Save it as UTF-8.")


class _Loader(yaml.SafeLoader):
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
    """A config file as a mapping, with the FOLD files that it names made absolute."""
    text = read_text(path, MAX_CONFIG_BYTES).translate(_PLAIN)
    if text.lstrip().startswith("{"):
        text = text.replace("\t", " ")  # JSON may be indented with tabs
    try:
        content = yaml.load("\n".join(line.rstrip() for line in text.split("\n")), _Loader)
        _check_size(content, path)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        tab = "'\\t'" in (error.problem or "")
        cause = "a tab, where YAML needs spaces" if tab else error.problem
        raise SettingsError(f"{path}, line {line}: {cause}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        if isinstance(error, SettingsError):
            raise
        raise SettingsError(f"{path}: is not YAML: {str(error).splitlines()[0]}") from None
    if content is None:
        return {}
    if not isinstance(content, dict):
        raise SettingsError(f"{path}: needs sections such as `paper:`, each followed by its keys")
    _locate_patterns(content, path.resolve().parent)
    return content


def read_configs(paths: Sequence[Path]) -> dict[str, Any]:
    """Several files, each merged over the ones before it."""
    return reduce(merge, map(read_config, paths), {})


def _check_size(content: Any, path: Path) -> None:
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
        given = Path(name).expanduser()
        beside = folder / given
        return str(given.resolve() if given.exists() and not beside.exists() else beside)

    for key, value in mapping.items():
        if key == "folds":
            mapping[key] = [locate(v) for v in value] if isinstance(value, list) else locate(value)
        elif isinstance(value, dict):
            _locate_patterns(value, folder)


def merge(base: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Mappings merge deeply, an empty section changes nothing, and anything else replaces."""
    merged = dict(base)
    for key, value in overrides.items():
        if isinstance(merged.get(key), dict) and isinstance(value, dict | None):
            merged[key] = merge(merged[key], value or {})
        else:
            merged[key] = value
    return merged
