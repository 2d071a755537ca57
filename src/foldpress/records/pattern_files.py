"""The settings that make the crease pattern in a file of another tool."""

import json
from pathlib import Path
from typing import Any

from foldpress.config.reading import read_text
from foldpress.config.sections import SheetSize
from foldpress.errors import SettingsError
from foldpress.records.fold_file import read_fold
from foldpress.records.pattern import settings_of
from foldpress.records.svg_file import read_svg

MAX_FOLD_BYTES, MAX_SVG_BYTES = 32 << 20, 1 << 20
_EXPORTS = {".cp": "Oriedita or ORIPA", ".ori": "Oriedita", ".opx": "ORIPA"}


def settings_from_file(path: Path, fit: SheetSize) -> dict[str, Any]:
    """A pattern with no unit is scaled to `fit`."""
    suffix = path.suffix.lower()
    if suffix in _EXPORTS:
        raise SettingsError(
            f"{path}: {suffix} files are not read. Open it in {_EXPORTS[suffix]}, save or export "
            "it as FOLD from the File menu, and name that .fold file."
        )
    read, limit = (read_svg, MAX_SVG_BYTES) if suffix == ".svg" else (read_fold, MAX_FOLD_BYTES)
    if not (text := read_text(path, limit)).strip():
        raise SettingsError(f"{path}: is empty")
    try:
        return settings_of(read(text), fit)
    except json.JSONDecodeError as error:
        raise SettingsError(f"{path}, line {error.lineno}: is not JSON: {error.msg}") from None
    except RecursionError:
        raise SettingsError(f"{path}: is nested too deeply to be a crease pattern") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from None
