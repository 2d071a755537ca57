"""Turn plain settings into checked ones, or into a message that names the key."""

from collections.abc import Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from foldpress.config.values import nearest, units_of
from foldpress.errors import SettingsError

Model = TypeVar("Model", bound=BaseModel)
_BOUNDS = {
    "greater_than": ("gt", "above"),
    "greater_than_equal": ("ge", "at least"),
    "less_than": ("lt", "below"),
    "less_than_equal": ("le", "at most"),
}
_FORMS = dict.fromkeys(("move_mm", "bring_mm", "to_mm"), "[0, 220]") | {
    "line_mm": "[[0, 130], [90, 220]]",
    "creases_mm": "[[30, 50], [120, 50]]",
    "scores_mm": "[[30, 0, 30, 100, 90]], with two ends and an angle for each score",
    "cuts_mm": "[[[10, 20], [40, 20]]], with the points of each cut",
    "glue_mm": "[[[0, 0], [10, 0], [10, 40]]], with the corners of each patch",
    "outline_mm": "[[0, 0], [150, 0], [75, 130]]",
}


def parse(model: type[Model], values: Any, prefix: str = "") -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A bad entry is dropped from its list, which then seems too short as well.
        errors = [e for e in error.errors() if e["type"] != "too_short"] or error.errors()
        raise SettingsError(
            "\n".join(_joined(prefix, _explain(model, e), e) for e in errors[:8])
        ) from None


def _joined(prefix: str, text: str, error: ErrorDetails) -> str:
    """An error in a section as a whole has no key of its own to follow the section's."""
    return f"{prefix[:-1]}: {text}" if prefix.endswith(".") and not error["loc"] else prefix + text


def _explain(model: type[BaseModel], error: ErrorDetails) -> str:
    place, kind, given = error["loc"], error["type"], error["input"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    name = next((part for part in reversed(place) if isinstance(part, str)), "")
    context = error.get("ctx", {})
    if kind == "extra_forbidden":
        cause = f"unknown key. {nearest(name, _keys(model, place[:-1]))}"
        if name[:1].isdigit():
            cause = "unknown key. Is it the end of a number? Write decimals with a point."
    elif kind in _BOUNDS:
        bound, words = _BOUNDS[kind]
        cause = f"{given} is out of range: it must be {words} {context[bound]:g}."
        if units_of(name) and not isinstance(given, str) and given > 0:
            cause += f" Is it in {units_of(name)[0]}?"
    elif kind == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        cause = f"{given!r} is unknown. Choose from: {', '.join(choices)}."
    elif kind == "model_type":
        cause = f"needs keys such as {', '.join(_keys(model, place)[:3])}, not {given!r:.60}"
    elif kind in ("tuple_type", "too_long", "missing") and name in _FORMS:
        example = _FORMS[name]
        key, cause = key[: key.rindex(name) + len(name)], f"needs the form {example}"
    else:
        cause = error["msg"].removeprefix("Value error, ").replace("Tuple", "the list")
        cause = cause[0].lower() + cause[1:].replace("tuple", "list").replace(
            " after validation", ""
        )
    return f"{key}: {cause}" if key else cause


def _keys(model: type[BaseModel], place: Sequence[int | str]) -> list[str]:
    for part in place:
        if isinstance(part, str):
            inner: Any = model.model_fields[part].annotation
            model = get_args(inner)[0] if get_args(inner) else inner
    return list(model.model_fields)
