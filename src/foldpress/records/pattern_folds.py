"""The `sheet` and `folds` settings that make a crease pattern by simple folds."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from foldpress.arrays import Floats, Ints
from foldpress.config.sections import MAX_FOLDS, SheetSize
from foldpress.errors import SettingsError
from foldpress.origami.blank import flat_sheet
from foldpress.origami.border import NEAR, enclosed, ended_on, gap_in
from foldpress.origami.checks import MAX_FACETS
from foldpress.origami.search import SLACK, Order, find_order
from foldpress.origami.sequence import motions_of
from foldpress.origami.vertices import compound_fold, crossings
from foldpress.records.pattern import SENSES, Pattern, place, with_outline
from foldpress.records.pattern_size import (
    SHORTEST_SIDE,
    check_size,
    has_size,
    notice_of,
    scale_of,
    size_notice,
)

MAX_CREASE_EDGES = 5000
_KINDS = {1: "valley", -1: "mountain", 0: "unassigned"}
_FLAT_DEG = 10
"""An angle within this of 180 degrees is a flat fold, as in the default verdict."""


def _span(pattern: Pattern, edge: int) -> str:
    return f"from {place(pattern.edges[edge, 0])} to {place(pattern.edges[edge, 1])}"


def settings_of(pattern: Pattern, fit: SheetSize) -> tuple[dict[str, Any], str | None]:
    """With the size that `fit` gives it, and a notice of how the file was read."""
    for cut in np.flatnonzero(np.array(pattern.labels) == "C")[:1]:
        raise SettingsError(f"edges_assignment[{cut}]: 'C' is a cut, and the sheet must be whole")
    pattern = with_outline(pattern)
    border = pattern.edges[np.array(pattern.labels) == "B"]
    closed = enclosed(border)
    if closed and not pattern.maybe_folded:
        pattern = _trimmed(pattern, closed)
    placed, scale = _laid_out(pattern, fit)
    edges = placed(pattern.edges)
    left_out = {name: placed(lines) for name, lines in pattern.left_out.items()}
    more = [*pattern.guesses, *size_notice(pattern.unit, scale, edges.max(axis=(0, 1)), fit)]
    return _settings(pattern, edges, closed=bool(closed)), notice_of(left_out, more)


def _settings(pattern: Pattern, edges: Floats, *, closed: bool) -> dict[str, Any]:
    labels, size, sheet = np.array(pattern.labels), edges.max(axis=(0, 1)), _sheet(edges)
    border = shapely.LinearRing(flat_sheet(sheet).outline)
    probes = shapely.points(np.concatenate([edges, edges.mean(axis=1, keepdims=True)], axis=1))
    depths = shapely.distance(border, probes) / size.max()
    inside = depths.max(axis=1)
    # Some programs label every export a folded form, so it is one only if it lies on itself.
    if pattern.maybe_folded and (
        pattern.doubled or (inside[np.isin(labels, ["M", "V"])] <= SLACK).any()
    ):
        raise SettingsError("is a folded form, not a crease pattern. Export the flat pattern.")
    _check_senses(edges, pattern.labels)
    if len(inner := np.flatnonzero((labels == "B") & (inside > NEAR))):
        line = f"the border line {_span(pattern, inner[0])}"
        raise SettingsError(
            f"{line} lies inside the sheet, which must be whole. Make it a crease, or remove it."
            if closed
            else f"its outline is not a convex polygon, as a sheet must be: {line} turns inward"
        )
    if not closed:
        gap = gap_in(pattern.edges, labels == "B")
        raise SettingsError(f"its outline is not closed: it has a gap at {place(gap)}")
    long = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1) > SLACK * size.max()
    creases = np.flatnonzero(np.isin(labels, list(SENSES)) & (inside > SLACK) & long)
    if len(creases) and not len(creases := creases[pattern.angles[creases] > 0]):
        raise SettingsError("has nothing to fold, since edges_foldAngle gives every crease 0°")
    if not 0 < len(creases) <= MAX_CREASE_EDGES:
        raise SettingsError(f"has {len(creases):,} crease edges; 1 to {MAX_CREASE_EDGES:,} work")
    senses = np.array([SENSES[labels[edge]] for edge in creases])
    slack = 2 * SLACK * size.max()
    if (crossed := crossings(edges[creases], slack, MAX_FACETS)) is None:
        raise SettingsError(
            f"its creases cross at more than {MAX_FACETS:,} points, and so make more facets than "
            "that, which is the limit"
        )
    points = np.unique(np.vstack([edges[creases].reshape(-1, 2), crossed]), axis=0)
    points = points[shapely.distance(border, shapely.points(points)) > NEAR * size.max()]

    def refuse_compound(*, mirrored: bool) -> None:
        if found := compound_fold(edges[creases], senses, points, slack, mirrored=mirrored):
            known = np.pad(edges.reshape(-1, 2), ((0, 0), (0, 1)), constant_values=1)
            drawn = np.append(found[0], 1) @ np.linalg.lstsq(known, pattern.edges.reshape(-1, 2))[0]
            raise SettingsError(
                f"at {place(drawn.round(9))} it needs {found[1]}. Only flat folds along one "
                "straight line can be made."
            ) from None

    refuse_compound(mirrored=False)
    try:
        return _searched(pattern, edges, creases, senses, sheet)
    except SettingsError:
        refuse_compound(mirrored=True)
        raise


def _trimmed(pattern: Pattern, sheet: shapely.Polygon) -> Pattern:
    edges, inner = pattern.edges.copy(), np.array(pattern.labels) != "B"
    edges[inner] = ended_on(sheet, edges[inner]) if inner.any() else 0
    if len(missing := np.flatnonzero(np.isnan(edges).any(axis=(1, 2)))):
        raise SettingsError(
            f"the line {_span(pattern, missing[0])} lies outside the sheet's border"
        )
    return replace(pattern, edges=edges)


def _searched(
    pattern: Pattern, edges: Floats, creases: Ints, senses: Floats, sheet: dict[str, Any]
) -> dict[str, Any]:
    """Valley folds through all layers come first, from either side, since they need no turning."""
    width = edges[..., 0].max()
    back = edges * [-1, 1] + [width, 0]
    tries = [(edges, 1, sheet, True), (back, -1, _sheet(back), True)]
    tries = [*tries[: 1 + bool(senses.any())], (edges, 1, sheet, False)]
    orders, refusals, found = [], list[str](), dict[str, Any]()
    for drawn, sign, outline, simple in tries:

        def accept(order: Order, drawn: Floats = drawn, outline: Any = outline) -> bool:
            try:
                moves = _moves(order, drawn[creases], pattern.angles[creases], creases, outline)
            except SettingsError as error:
                refusals.append(str(error))
                return False
            found.update(sheet=outline, folds=moves)
            return True

        wanted = drawn[creases], sign * senses, np.abs(pattern.angles[creases] - 180) > _FLAT_DEG
        orders.append(find_order(flat_sheet(outline), *wanted, MAX_FOLDS, accept, simple=simple))
        if found:
            return found
    best = min(orders, key=lambda order: len(order.unmade))
    if refusals:
        raise SettingsError(refusals[0])
    edge, kind = creases[best.unmade[0]], _KINDS[senses[best.unmade[0]]]
    tried = "No order" if all(order.exhausted for order in orders) else "No order that was tried"
    raise SettingsError(
        f"edge {edge}, the {kind} crease {_span(pattern, edge)}, cannot be made. {tried} of up to "
        f"{MAX_FOLDS} valley and mountain folds leaves it; the best makes "
        f"{len(creases) - len(best.unmade)} of {len(creases)} crease edges."
    )


def _moves(
    order: Order, edges: Floats, angles: Floats, numbers: Ints, sheet: dict[str, Any]
) -> list[dict[str, Any]]:
    """Each fold is opened to the angle that the pattern gives its creases."""
    tree, moves, partial = shapely.STRtree(shapely.linestrings(edges)), [], ""
    for number, (fold, mountain) in enumerate(order.folds):
        points = fold.line.point(np.array([0, 0.1, 0]), np.array([0, 0, 0.01]))
        points[2] = points[2] if fold.at is None else fold.at
        start, end, moving = ((1000 * points).round(5) + 0.0).tolist()
        middles = [
            crease.ends.mean(axis=0) for crease in order.state.creases if crease.fold == number
        ]
        own = tree.nearest(shapely.points(middles))
        angle = float(angles[own].min())
        move = {"kind": "mountain" if mountain else None, "layers": fold.layers}
        if abs(angle - 180) > _FLAT_DEG:
            partial = f"edge {numbers[own[angles[own].argmin()]]} folds by {angle:g}°"
            if angle > 180 or np.ptp(angles[own]) > _FLAT_DEG:
                raise SettingsError(f"{partial}, but one fold has one angle, of at most 180°")
            move["angle_deg"] = round(angle, 1)  # type: ignore[assignment]
        given = {key: value for key, value in move.items() if value}
        moves.append({"line_mm": [start, end], "move_mm": moving} | given)
    try:
        motions_of(flat_sheet(sheet), moves if partial else [])
    except SettingsError as error:
        cause = str(error).partition(": ")[2]
        raise SettingsError(f"{partial}, but in the order that was found, {cause}") from None
    return moves


def _laid_out(pattern: Pattern, fit: SheetSize) -> tuple[Callable[[Floats], Floats], float]:
    """What shows it in metres from the front, square against both axes, and the scale of that.

    A pattern with no size of its own is not made too narrow to fold.
    """
    edges = pattern.edges * pattern.axes
    spans = (edges[:, 1] - edges[:, 0])[np.array(pattern.labels) == "B"]
    lengths, turns = np.linalg.norm(spans, axis=1), np.arctan2(spans[:, 1], spans[:, 0])
    turns = (turns + np.pi / 4) % (np.pi / 2) - np.pi / 4
    turn = 0.0 if (np.abs(turns[lengths > 0]) < 1e-9).any() else turns[lengths.argmax()]
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    corner, size = (edges @ rotation).min(axis=(0, 1)), np.ptp(edges @ rotation, axis=(0, 1))
    if not shapely.multipoints(edges.reshape(-1, 2)).convex_hull.area > 1e-9 * size.max() ** 2:
        raise SettingsError("its edges enclose no sheet")
    scale = scale_of(pattern.unit, size, fit)
    scale = scale if has_size(pattern.unit) else max(scale, SHORTEST_SIDE / size.min())
    check_size(scale * size)
    return lambda points: ((points * pattern.axes) @ rotation - corner) * scale, scale


def _sheet(edges: Floats) -> dict[str, Any]:
    points = 1000 * edges.reshape(-1, 2)
    width, height = size = points.max(axis=0).round(4)
    hull = shapely.multipoints(points).convex_hull
    if shapely.hausdorff_distance(hull, hull.envelope) <= NEAR * size.max():
        return {"width_mm": float(width), "height_mm": float(height)}
    corners = shapely.get_coordinates(hull.simplify(SLACK * size.max()))[:-1]
    return {"outline_mm": (corners.round(4) + 0.0).tolist()}


def _check_senses(edges: Floats, labels: list[str]) -> None:
    places = np.sort((edges / SLACK / edges.max()).round() @ [1, 1j], axis=1).tolist()
    seen: dict[tuple[complex, ...], int] = {}
    for index, ends in enumerate(places):
        if labels[index] in "MV" and ends[0] != ends[1]:
            first = seen.setdefault(tuple(ends), index)
            if labels[first] != labels[index]:
                raise SettingsError(
                    f"edges {first} and {index} are one edge, both mountain and valley"
                )
