"""Turn plain settings into checked ones, or into a message that names the key."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from foldpress.config.sections import FoldEntry, Meshing, Settings, SheetSize
from foldpress.config.values import nearest, units_of
from foldpress.errors import SettingsError
from foldpress.sheet.meshing import build_mesh, check_size
from foldpress.sheet.pattern import FoldLine, Pattern

Model = TypeVar("Model", bound=BaseModel)
NARROWEST = 2e-3
"""Metres of paper that a fold line needs on each side."""
_BOUNDS = {
    "greater_than": ("gt", "above"),
    "greater_than_equal": ("ge", "at least"),
    "less_than": ("lt", "below"),
    "less_than_equal": ("le", "at most"),
}


def parse(model: type[Model], values: Any, prefix: str = "") -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A bad entry is dropped from its list, which then seems too short as well.
        errors = [e for e in error.errors() if e["type"] != "too_short"] or error.errors()
        raise SettingsError("\n".join(prefix + _explain(model, e) for e in errors[:8])) from None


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
    elif kind in ("tuple_type", "too_long", "missing") and name in ("line_mm", "move_mm"):
        example = "[[0, 130], [90, 220]]" if name == "line_mm" else "[0, 220]"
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


def fold_lines(folds: Sequence[FoldEntry]) -> list[FoldLine]:
    points = [np.array([*fold.line_mm, fold.move_mm]) / 1000 for fold in folds]
    return [FoldLine.through(start, end, moving) for start, end, moving in points]


def check_settings(settings: Settings) -> None:
    """The checks that span sections."""
    check_geometry(settings.sheet, settings.mesh, settings.folds)
    pattern = folded_pattern(settings.sheet, settings.folds)
    for index, line in enumerate(pattern.lines):
        stations = np.concatenate(
            [line.station(table) for table in _crossings(settings.sheet, settings.folds, index)]
        )
        if (length := 1000 * np.ptp(stations)) <= 2.5 * settings.tool.radius_mm:
            raise SettingsError(
                f"folds[{index}].line_mm: the crease is {length:.1f} mm long, which is too short "
                f"for a tool of radius {settings.tool.radius_mm:g} mm. Lower tool.radius_mm."
            )


@lru_cache(maxsize=256)
def folded_pattern(sheet: SheetSize, folds: tuple[FoldEntry, ...]) -> Pattern:
    return Pattern.of(sheet.width_mm / 1000, sheet.height_mm / 1000, fold_lines(folds))


@lru_cache(maxsize=256)
def _crossings(sheet: SheetSize, folds: tuple[FoldEntry, ...], index: int) -> list[np.ndarray]:
    return folded_pattern(sheet, folds[:index]).cuts(fold_lines(folds)[index])


def layers_at(sheet: SheetSize, folds: tuple[FoldEntry, ...], index: int) -> int:
    """The most layers that a fold's line passes through at any one place."""
    line = fold_lines(folds[index : index + 1])[0]
    spans = np.sort([line.station(cut) for cut in _crossings(sheet, folds, index)], axis=1)
    marks = np.unique(spans.round(4))
    middles = ((marks[1:] + marks[:-1]) / 2)[:, None]
    return int(((spans[:, 0] < middles) & (middles < spans[:, 1])).sum(axis=1).max(initial=1))


def check_line(ends_mm: ArrayLike, key: str) -> None:
    start, end = ends = np.asarray(ends_mm)
    if not np.isfinite(ends).all() or np.linalg.norm(end - start) < 0.999:
        raise SettingsError(f"{key}: needs two finite points, 1 mm or more apart. Is it in mm?")


@lru_cache(maxsize=256)
def check_geometry(sheet: SheetSize, mesh: Meshing, folds: tuple[FoldEntry, ...]) -> None:
    for index, fold in enumerate(folds):
        key = f"folds[{index}]"
        check_line(fold.line_mm, f"{key}.line_mm")
        line, pattern = fold_lines([fold])[0], folded_pattern(sheet, folds[:index])
        if min(pattern.depths(line)) < NARROWEST or not pattern.cuts(line):
            corners = 1000 * np.vstack([facet.table for facet in pattern.facets])
            (left, bottom), (right, top) = (
                corners.min(axis=0).round(1),
                corners.max(axis=0).round(1),
            )
            raise SettingsError(
                f"{key}.line_mm: the line misses the sheet, or leaves under "
                f"{NARROWEST * 1000:g} mm on one side. Before this fold the paper lies within "
                f"x = {left + 0:g} to {right:g} mm and y = {bottom + 0:g} to {top:g} mm."
            )
        if abs(line.offset(np.array(fold.move_mm) / 1000)) < 1e-5:
            raise SettingsError(f"{key}.move_mm: lies on the fold line, so it picks no side")
        if len(folded_pattern(sheet, folds[: index + 1]).facets) > 1024:
            raise SettingsError(f"{key}: divides the sheet into more than 1024 facets, the limit")
    pattern = folded_pattern(sheet, folds)
    check_size(pattern, mesh.spacing_mm / 1000, "mesh.spacing_mm")
    if mesh.kind == "grid":
        build_mesh(pattern, mesh.kind, mesh.spacing_mm / 1000)
