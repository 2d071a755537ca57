"""The `sheet` settings of a blank, from the lines of any file."""

from collections.abc import Callable
from dataclasses import dataclass
from math import copysign

import numpy as np
import shapely

from foldpress.arrays import Floats
from foldpress.config.checking import parse
from foldpress.config.sections import MAX_LINES, SheetSize
from foldpress.errors import SettingsError
from foldpress.origami.blank import Dieline, flat_sheet
from foldpress.origami.line import place
from foldpress.origami.state import FoldedSheet
from foldpress.records.blank_checks import check_blank, check_closed, off_blank
from foldpress.records.pattern import CUT, FLAT, SENSES, Pattern, with_outline
from foldpress.records.pattern_size import (
    SHORTEST_SIDE,
    check_size,
    notice_of,
    scale_of,
    size_notice,
)

FOLLOWED = 1.6e-4
"""Metres within which chords follow a curved cut."""


@dataclass(frozen=True, eq=False)
class Blank:
    sheet: SheetSize
    ignored: Floats
    """The file's edges that are no part of it, on the flat sheet."""
    notice: str | None


def blank_settings(pattern: Pattern, given: SheetSize) -> Blank:
    """The blank's lowest and leftmost points come to lie on the axes."""
    if pattern.doubled:
        raise SettingsError("is a folded form, not a crease pattern. Export the flat pattern.")
    pattern = with_outline(pattern)
    cuts = pattern.edges[np.isin(pattern.labels, [CUT, "C"])] * pattern.axes
    if not (len(cuts) and (size := np.ptp(cuts, axis=(0, 1))).min() > 0):
        raise SettingsError("its edges enclose no sheet")
    scale, corner = scale_of(pattern.unit, size, given), cuts.min(axis=(0, 1))
    if (size * scale).max() < SHORTEST_SIDE:
        check_size(size * scale)

    def placed(points: Floats) -> Floats:
        return np.asarray((points * pattern.axes - corner) * scale)

    try:
        blank = (dieline := _dieline(pattern, placed, given)).blank
        # The size that is given is the blank's, and a frame or a legend may reach further.
        if not np.allclose(
            bounds := np.reshape(blank.paper.bounds, (2, 2)), [(0, 0), size * scale], 0, 1e-6
        ):
            corner, size = corner + bounds[0] / scale, np.ptp(bounds, axis=0) / scale
            scale = scale_of(pattern.unit, size, given)
            blank = (dieline := _dieline(pattern, placed, given)).blank
        check_blank(blank, dieline, placed(pattern.edges[np.isin(pattern.labels, [FLAT, "J"])]))
        if "join_mm" not in given.model_fields_set:
            check_closed(blank)
    except SettingsError as error:
        raise SettingsError(f"{error}{_advice(pattern, given)}") from None
    check_size(size * scale)
    stray, area = off_blank(blank, dieline)
    left_out = {name: placed(edges) for name, edges in pattern.left_out.items()}
    if len(stray):
        left_out["what is off the blank" + f", with {1e6 * area:,.0f} mm² in it" * bool(area)] = (
            stray
        )
    more = [*pattern.guesses, *size_notice(pattern.unit, scale, size * scale, given)]
    more += ["has no creases"] * (not blank.creases)
    return Blank(
        _settings(blank, _patches([*map(placed, pattern.glue)]), given),
        np.vstack([stray[:0], *left_out.values()]),
        notice_of(left_out, more),
    )


def _dieline(pattern: Pattern, placed: Callable[[Floats], Floats], given: SheetSize) -> Dieline:
    labels, edges = np.array(pattern.labels), placed(pattern.edges)
    runs = shapely.line_merge(shapely.multilinestrings(edges[np.isin(labels, [CUT, "C"])].round(7)))
    runs = [np.array(run.coords) for run in shapely.get_parts(runs.simplify(FOLLOWED))]
    cuts = np.vstack([edges[:0], *(np.stack([run[:-1], run[1:]], axis=1) for run in runs)])
    creased = np.isin(labels, list(SENSES))
    if (count := len(cuts) + creased.sum()) > MAX_LINES:
        raise SettingsError(f"has {count:,} lines, and the limit is {MAX_LINES:,}")
    degrees = np.array([SENSES[label] for label in labels[creased]]) * pattern.angles[creased]
    return Dieline(cuts, edges[creased], degrees.clip(-180, 180), given.join_mm / 1000)


def _advice(pattern: Pattern, given: SheetSize) -> str:
    """The settings that bear on a refusal of the blank's geometry."""
    advice = [f"The reader {' and '.join(pattern.guesses)}."] * bool(pattern.guesses)
    advice.append(f"sheet.join_mm closes gaps of up to {given.join_mm:g} mm, or as you set it.")
    if pattern.drawn:
        advice.append(
            "sheet.lines says what a line is by its name or colour, under cut, unassigned or "
            'ignore, as in lines: {ignore: ["notes"]}.'
        )
    return "\n" + " ".join(advice)


def _settings(blank: FoldedSheet, patches: list[Floats], given: SheetSize) -> SheetSize:
    origin = blank.outline.min(axis=0)

    def in_mm(points: Floats) -> list[list[float]]:
        return list(((1000 * (points - origin)).round(4) + 0).tolist())

    values = {
        "outline_mm": in_mm(blank.outline),
        "cuts_mm": [*map(in_mm, blank.slits), *(in_mm(np.vstack([h, h[0]])) for h in blank.holes)],
        "scores_mm": [
            [
                *np.ravel(in_mm(one.ends)),
                copysign(round(np.degrees(one.angle), 6), one.valley - 0.5),
            ]
            for one in blank.creases
        ],
        "glue_mm": [*given.glue_mm, *map(in_mm, patches)],
    }
    sheet = parse(SheetSize, values | given.model_dump(include={"glue_side", "scored"}), "sheet.")
    flat_sheet(sheet.model_dump())
    return sheet


def _patches(strokes: list[Floats]) -> list[Floats]:
    """What the lines of glue enclose. Hatching across a patch does not divide it."""
    if not strokes:
        return []
    lines = shapely.union_all(shapely.linestrings(np.vstack(strokes)), grid_size=1e-6)
    area = shapely.union_all(shapely.get_parts(shapely.polygonize(shapely.get_parts(lines))))
    for edges in strokes:
        if not area.dwithin(shapely.multilinestrings(edges), 1e-3):
            raise SettingsError(f"the glue at {place(edges[0, 0])} is a line, and must be an area")
    return [
        np.array(one.exterior.coords)[:-1] for one in shapely.get_parts(area.simplify(FOLLOWED))
    ]
