"""Single values as people type them: 2e-4, "0.2", 1/240, 6 mm, Copy."""

import difflib
import re
from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from foldpress.arrays import Floats
from foldpress.errors import SettingsError

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_UNITS = {
    "_n_m": ("N/m", "N m", "N*m", "Nm", "N·m"),
    "_per_m": ("/m", "1/m"),
    "_mm_s": ("mm/s",),
    "_mm": ("mm",),
    "_gsm": ("gsm", "g/m2", "g/m²", "g/m^2"),
    "_gpa": ("GPa",),
    "_deg": ("deg", "°"),
    "_px": ("px",),
    "_mb": ("MB",),
    "_n": ("N",),
    "_s": ("s",),
}


def nearest(word: str, choices: Iterable[str]) -> str:
    """A suggestion for a word that is none of the choices."""
    known = list(choices)
    close = difflib.get_close_matches(word.lower(), known, 1)
    close = close or [choice for choice in known if choice.startswith(f"{word.lower()}_")]
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."


def units_of(key: str) -> tuple[str, ...]:
    """The spellings of the unit that a key's name states."""
    return next((units for suffix, units in _UNITS.items() if key.endswith(suffix)), ())


def read_number(value: Any, key: str) -> Any:
    """A number from text: plain, a fraction, or followed by the key's own unit."""
    if isinstance(value, bool):
        raise ValueError(f"needs a number, not {str(value).lower()}")
    if not isinstance(value, str):
        return value
    text = value.strip().replace("\N{MINUS SIGN}", "-")
    if re.search(r"\d,\d", text):
        raise ValueError(f"{value!r} has a comma. Write decimals with a point, and no separators")
    match = re.fullmatch(rf"({_NUMBER})(?:\s*/\s*({_NUMBER}))?\s*(.*)", text)
    if not match or (match[2] and float(match[2]) == 0):
        raise ValueError(f"needs a number, not {value!r}")
    units = units_of(key)
    if match[3] and match[3].lower() not in [unit.lower() for unit in units]:
        wanted = f"in {units[0]}" if units else "with no unit"
        raise ValueError(f"needs a number {wanted}, not {value!r}")
    return float(match[1]) / float(match[2] or 1)


def _number(value: Any, info: Any) -> Any:
    return read_number(value, info.field_name)


def _number_or_auto(value: Any, info: Any) -> Any:
    is_auto = value is None or (isinstance(value, str) and value.strip().lower() == "auto")
    return None if is_auto else read_number(value, info.field_name)


def _word(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _words(value: Any) -> Any:
    """One word stands for a list of it."""
    words = list(value) if isinstance(value, list | tuple) else [value]
    if None in words:
        raise ValueError('is empty. Put a colour such as "#246bfd" in quotes, or it is a comment')
    return [str(word).strip() if isinstance(word, str | int) else word for word in words]


Number = Annotated[float, BeforeValidator(_number)]
Count = Annotated[int, BeforeValidator(_number)]
Auto = Annotated[float | None, BeforeValidator(_number_or_auto)]
"""A number, or None where the user wrote `auto` or nothing."""
Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
AnyCase = BeforeValidator(_word)


def numbers(name: str, values: Any) -> Floats:
    """A library argument as an array."""
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise SettingsError(f"{name}: needs numbers, not {values!r:.60}") from None


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_is_default(cls, values: Any) -> Any:
        return {} if values is None else values
