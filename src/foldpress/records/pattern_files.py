"""The settings that make the crease pattern in a file of another tool."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldpress.config.idle import idle_beside_pattern, refuse
from foldpress.config.reading import read_bytes, read_text
from foldpress.config.sections import SheetSize
from foldpress.errors import SettingsError
from foldpress.records.cp_file import read_cp
from foldpress.records.fold_file import read_fold
from foldpress.records.line_kinds import pattern_of
from foldpress.records.pattern import Pattern
from foldpress.records.pattern_folds import settings_of

if TYPE_CHECKING:
    from foldpress.records.blank_file import Blank

MAX_FOLD_BYTES, MAX_DRAWING_BYTES, MAX_DXF_BYTES = 32 << 20, 1 << 20, 4 << 20
DRAWINGS = (".svg", ".dxf")
MOST_TRIED = 1000
"""Edges. A refusal of a larger pattern does not wait to see if it would do as a blank."""
_EXPORTS = {".ori": "Oriedita", ".opx": "ORIPA"}


def read_pattern(path: Path, fit: SheetSize) -> tuple[dict[str, Any], str | None]:
    """The `sheet` and `folds` that make the pattern at `path`, and a notice of how it was read.

    `fit` gives its size, and says what the lines of a drawing are.
    """
    with _reading(path):
        pattern = _read(path, fit, blank=False)
        try:
            settings, notice = settings_of(pattern, fit)
        except SettingsError as error:
            raise SettingsError(f"{error}{_instead(path, pattern, fit)}") from None
    return settings, notice and f"{path.name}: {notice}"


def read_blank(given: SheetSize) -> "Blank":
    """From the file that a `sheet` section names."""
    from foldpress.records.blank_file import blank_settings

    assert given.pattern is not None
    path = Path(given.pattern)
    refuse(idle_beside_pattern(given, drawn=path.suffix.lower() in DRAWINGS))
    with _reading(path):
        blank = blank_settings(_read(path, given, blank=True), given)
    return replace(blank, notice=blank.notice and f"{path.name}: {blank.notice}")


def _instead(path: Path, pattern: Pattern, fit: SheetSize) -> str:
    """The settings that take a pattern as a scored blank, if it is one."""
    from foldpress.records.blank_file import blank_settings

    try:
        scores = (
            blank_settings(pattern, fit).sheet.scores_mm if len(pattern.edges) <= MOST_TRIED else ()
        )
    except SettingsError:
        return ""
    name = json.dumps(path.name, ensure_ascii=False)
    move = "collapse" if any(score[4] for score in scores) else "{to_deg: 90}"
    return bool(scores) * (
        "\nTo fold all its creases at once on a scored sheet of real paper, write:\n"
        f"sheet: {{pattern: {name}}}\nfolds: [{move}]"
    )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise SettingsError(f"{path}, line {error.lineno}: is not JSON: {error.msg}") from None
    except RecursionError:
        raise SettingsError(f"{path}: is nested too deeply to be a crease pattern") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None


def _read(path: Path, fit: SheetSize, *, blank: bool) -> Pattern:
    """The libraries for drawings are slow to import."""
    if (suffix := path.suffix.lower()) in _EXPORTS:
        raise SettingsError(
            f"{suffix} files are not read. Open it in {_EXPORTS[suffix]}, save or export it as "
            "FOLD from the File menu, and name that .fold file."
        )
    if suffix == ".dxf":
        from foldpress.records.dxf_drawing import read_dxf

        return pattern_of(read_dxf(read_bytes(path, MAX_DXF_BYTES)), fit, blank=blank)
    limit = MAX_DRAWING_BYTES if suffix in (".svg", ".cp") else MAX_FOLD_BYTES
    if not (text := read_text(path, limit)).strip():
        raise SettingsError("is empty")
    if suffix == ".svg":
        from foldpress.records.svg_drawing import read_svg

        return pattern_of(read_svg(text), fit, blank=blank)
    return read_cp(text) if suffix == ".cp" else read_fold(text)
