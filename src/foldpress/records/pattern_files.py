"""The settings that make the crease pattern in a file of another tool."""

import json
from pathlib import Path
from typing import Any

from foldpress.config.reading import read_text
from foldpress.config.sections import SheetSize
from foldpress.errors import SettingsError
from foldpress.records.cp_file import read_cp
from foldpress.records.fold_file import read_fold
from foldpress.records.pattern import Pattern, settings_of

MAX_FOLD_BYTES, MAX_DRAWING_BYTES = 32 << 20, 1 << 20
_EXPORTS = {".ori": "Oriedita", ".opx": "ORIPA"}


def settings_from_file(path: Path, fit: SheetSize) -> dict[str, Any]:
    """A pattern with no unit is scaled to `fit`, whose `lines` say what those of a drawing are."""
    return read_pattern(path, fit)[0]


def read_pattern(path: Path, fit: SheetSize) -> tuple[dict[str, Any], bool]:
    """Those settings, and whether the pattern has a size of its own."""
    suffix = path.suffix.lower()
    if suffix in _EXPORTS:
        raise SettingsError(
            f"{path}: {suffix} files are not read. Open it in {_EXPORTS[suffix]}, save or export "
            "it as FOLD from the File menu, and name that .fold file."
        )
    limit = MAX_DRAWING_BYTES if suffix in (".svg", ".cp") else MAX_FOLD_BYTES
    if not (text := read_text(path, limit)).strip():
        raise SettingsError(f"{path}: is empty")
    try:
        pattern = _read(text, suffix, fit)
        return settings_of(pattern, fit), str(pattern.unit).strip().lower() != "unit"
    except json.JSONDecodeError as error:
        raise SettingsError(f"{path}, line {error.lineno}: is not JSON: {error.msg}") from None
    except RecursionError:
        raise SettingsError(f"{path}: is nested too deeply to be a crease pattern") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from None


def _read(text: str, suffix: str, fit: SheetSize) -> Pattern:
    if suffix == ".svg":
        from foldpress.records.svg_file import read_svg  # svglib is slow to import

        return read_svg(text, fit.lines)
    return read_cp(text) if suffix == ".cp" else read_fold(text)
