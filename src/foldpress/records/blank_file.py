"""The `sheet` settings of a blank, from the lines of any file."""

from dataclasses import dataclass

import numpy as np
import shapely

from foldpress.arrays import Floats
from foldpress.config.checking import parse
from foldpress.config.idle import refuse
from foldpress.config.sections import MAX_LINES, SheetSize
from foldpress.errors import SettingsError
from foldpress.origami.blank import blank_of, flat_sheet
from foldpress.origami.line import place
from foldpress.records.pattern import SENSES, Pattern, metres_of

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
    labels, edges = np.array(pattern.labels), pattern.edges * pattern.axes
    cuts, creased = edges[np.isin(labels, ["B", "C"])], np.isin(labels, list(SENSES))
    if "B" not in labels:
        hull = shapely.get_coordinates(shapely.multipoints(edges.reshape(-1, 2)).convex_hull)
        cuts = np.vstack([cuts, np.stack([hull[:-1], hull[1:]], axis=1)])
    if not (len(cuts) and (size := np.ptp(cuts, axis=(0, 1))).min() > 0):
        raise SettingsError("its edges enclose no sheet")
    scale, corner = _scale(pattern, given, size), cuts.min(axis=(0, 1))
    if not 0.02 <= (size * scale).min() <= (size * scale).max() <= 2:
        raise SettingsError(
            "its sheet is {:g} × {:g} mm, and must be 20 to 2000 mm each way".format(
                *1000 * size * scale
            )
        )
    runs = shapely.line_merge(shapely.multilinestrings(((cuts - corner) * scale).round(7)))
    runs = [np.array(run.coords) for run in shapely.get_parts(runs.simplify(FOLLOWED))]
    cuts = np.vstack([np.stack([run[:-1], run[1:]], axis=1) for run in runs])
    if (count := len(cuts) + creased.sum()) > MAX_LINES:
        raise SettingsError(f"has {count:,} lines, and the limit is {MAX_LINES:,}")
    degrees = np.array([SENSES[label] for label in labels[creased]]) * pattern.angles[creased]
    blank = blank_of(cuts, (edges[creased] - corner) * scale, degrees.clip(-180, 180))
    origin = blank.outline.min(axis=0)

    def moved(points: Floats) -> Floats:
        return np.asarray((points * pattern.axes - corner) * scale - origin)

    def in_mm(points: Floats) -> list[list[float]]:
        return list(((1000 * (points - origin)).round(4) + 0).tolist())

    values = {
        "outline_mm": in_mm(blank.outline),
        "cuts_mm": [*map(in_mm, blank.slits), *(in_mm(np.vstack([h, h[0]])) for h in blank.holes)],
        "scores_mm": [
            [*np.ravel(in_mm(one.ends)), round(np.degrees(one.angle), 6) * (2 * one.valley - 1)]
            for one in blank.creases
        ],
        "glue_mm": [
            *given.glue_mm,
            *(in_mm(p + origin) for p in _patches([*map(moved, pattern.glue)])),
        ],
    }
    sheet = parse(SheetSize, values | given.model_dump(include={"glue_side", "scored"}), "sheet.")
    flat_sheet(sheet.model_dump())
    stray = ~shapely.dwithin(blank.paper, shapely.points(cuts.mean(axis=1)), 1e-3)
    names = [*pattern.left_out, *["the cuts that are not on the blank"] * bool(stray.any())]
    notice = f"left out {', '.join(names)}" if names else None
    return Blank(sheet, np.vstack([moved(pattern.ignored), cuts[stray] - origin]), notice)


def _scale(pattern: Pattern, given: SheetSize, size: Floats) -> float:
    """A pattern with no unit is as large as fits the sides that are given, or else the usual."""
    sides = np.array([given.width_mm, given.height_mm])
    own = sides != [SheetSize().width_mm, SheetSize().height_mm]
    unit = str(pattern.unit).strip().lower()
    if unit == "unit" or (unit == "mm?" and own.any()):
        return float((sides / 1000 / size)[own | ~own.any()].min())
    other = own & (np.abs(sides - 1000 * size * metres_of(unit)) > 1)
    keys = np.array(["sheet.width_mm", "sheet.height_mm"])[other]
    refuse(dict.fromkeys(keys.tolist(), "the pattern has a size of its own"))
    return metres_of(unit)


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
