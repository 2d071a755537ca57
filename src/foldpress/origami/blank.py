"""A blank: a flat sheet of any outline, with cuts, scores and glue."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from shapely.geometry.polygon import orient

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.origami.checks import MAX_FACETS
from foldpress.origami.facet import Facet
from foldpress.origami.line import TOLERANCE, place
from foldpress.origami.state import SCORE, Crease, FoldedSheet, last_on
from foldpress.origami.vertices import crossings

SPOT_PITCH = 0.012
"""Metres between the spots at which a patch of glue can bond."""
TAB = 0.25
"""A panel that has glue on this share of it is a tab."""
DRAWN = ("cuts_mm", "scores_mm", "glue_mm", "scored")
"""The keys of a `sheet` that make it more than an outline."""


def flat_sheet(sheet: Mapping[str, Any]) -> FoldedSheet:
    """From the settings' `sheet` section."""
    if sheet.get("outline_mm"):
        polygon = shapely.Polygon(np.divide(sheet["outline_mm"], 1000))
        convex = polygon.area >= polygon.convex_hull.area * (1 - 1e-4)
        corners = shapely.get_coordinates(orient(polygon.convex_hull if convex else polygon))
        plain = FoldedSheet.polygon(corners[:-1])
    else:
        plain = FoldedSheet.flat(sheet["width_mm"] / 1000, sheet["height_mm"] / 1000)
    if not any(sheet.get(key) for key in DRAWN):
        return plain
    runs = [np.divide(run, 1000) for run in sheet.get("cuts_mm", ())]
    cuts = [plain.facets[0].sides, *(np.stack([run[:-1], run[1:]], axis=1) for run in runs)]
    scores = np.reshape(sheet.get("scores_mm", ()), (-1, 5))
    try:
        blank = Dieline(np.vstack(cuts), scores[:, :4].reshape(-1, 2, 2) / 1000, scores[:, 4]).blank
        patches = [np.divide(patch, 1000) for patch in sheet.get("glue_mm", ())]
        glue = _spots(blank, patches, sheet.get("glue_side", "auto"))
    except SettingsError as error:
        raise SettingsError(f"sheet: {error}") from None
    return blank.changed(glue=glue, scoring=bool(sheet.get("scored")))


class Dieline:
    """Cuts and scores as they are drawn, joined into segments that meet only at their ends."""

    def __init__(self, cuts: Floats, scores: Floats, degrees: Floats, reach: float = 1e-3) -> None:
        """A score's `degrees` are positive if it is a valley. Loose ends join within `reach`."""
        from foldpress.origami.joining import joined  # SciPy is slow to import

        lines = np.vstack([scores, cuts])
        if crossings(lines, 1e-4, MAX_FACETS) is None:
            raise SettingsError(
                f"its lines cross at more than {MAX_FACETS:,} points, which is the limit"
            )
        is_cut, lengths = np.arange(len(lines)) >= len(scores), _lengths(lines)
        order = np.lexsort((-lengths.round(9), is_cut))
        points, edges, sources = joined(lines[order], reach)
        kinds: dict[tuple[int, ...], float | None] = {}
        for ends, source in zip(map(tuple, np.sort(edges).tolist()), order[sources], strict=True):
            angle = None if is_cut[source] else float(degrees[source])
            if (angle or 0) * (kinds.setdefault(ends, angle) or 0) < 0:
                at = place(points[list(ends)].mean(axis=0))
                raise SettingsError(f"the crease at {at} is both a mountain and a valley")
            kinds[ends] = angle if angle is None else kinds[ends]
        self._scores, self._degrees = scores, list(kinds.values())
        self.segments: Floats = points[np.array(list(kinds), dtype=np.int64).reshape(-1, 2)]
        self.cut = np.array([angle is None for angle in self._degrees], dtype=bool)
        self.pieces = _cells(self.segments[self.cut])
        """The polygons that the cuts leave."""

    @cached_property
    def blank(self) -> FoldedSheet:
        segments, paper = self.segments, self._paper()
        middles = shapely.points(segments.mean(axis=1))
        inside = shapely.contains(paper.buffer(-TOLERANCE), middles)
        faces = _cells(segments[inside | shapely.dwithin(paper.boundary, middles, TOLERANCE)])
        faces = faces[shapely.contains(paper, shapely.point_on_surface(faces))]
        if len(faces) > MAX_FACETS:
            raise SettingsError(f"has {len(faces):,} panels, and the limit is {MAX_FACETS:,}")
        facets = sorted(map(Facet.of, faces), key=lambda f: f.flat.mean(axis=0).round(6).tolist())
        creases = [
            Crease(ends, SCORE, not np.signbit(angle), np.radians(abs(angle)))
            for ends, angle, within in zip(segments, self._degrees, inside, strict=True)
            if within and angle is not None
        ]
        whole, slits = Facet.of(paper), segments[inside & self.cut]
        return FoldedSheet(
            whole.flat, tuple(facets), tuple(creases), holes=whole.holes, slits=slits
        )

    def _paper(self) -> shapely.Polygon:
        """Of the pieces, that with the most scores, or else the largest."""
        scores = self.segments[~self.cut]
        worth = [
            (_lengths(scores) @ shapely.contains_xy(piece, *scores.mean(axis=1).T), piece.area)
            for piece in self.pieces
        ]
        if not (worth and (max(worth)[0] or not len(scores))):
            raise SettingsError(_why_open(self.segments[self.cut]))
        paper = self.pieces[worth.index(max(worth))]
        near = shapely.dwithin(
            shapely.Polygon(paper.exterior), shapely.linestrings(self._scores), 1e-3
        )
        for ends in self._scores[~near][:1]:
            raise SettingsError(
                f"the crease {span(ends)} lies outside the blank. A pattern has one piece, so is a "
                "cut across it meant as a crease?"
            )
        return paper


def span(ends: Floats) -> str:
    """For messages."""
    return f"from {place(ends[0])} to {place(ends[1])}"


def check_parting(blank: FoldedSheet) -> None:
    """Refuse a score that has the same panel on both its sides, since nothing turns about it."""
    scores, joins = blank.scores, np.array([join.flat for join in blank.joins])
    if len(idle := np.flatnonzero(last_on(joins, scores.mean(axis=1)) < 0)):
        score, others = scores[idle[0]], np.vstack([blank.cut_edges, np.delete(scores, idle[0], 0)])
        gap = shapely.distance(shapely.multilinestrings(others), shapely.points(score)).max()
        short = f" It ends {1000 * gap:.1f} mm from the next line." * bool(gap > TOLERANCE)
        raise SettingsError(
            f"the score {span(score)} parts no two panels, so it cannot fold.{short}"
        )


def _lengths(lines: Floats) -> Floats:
    return np.asarray(np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1))


def _cells(segments: Floats) -> np.ndarray:
    return np.asarray(shapely.get_parts(shapely.polygonize(shapely.linestrings(segments))))


def _why_open(cuts: Floats) -> str:
    tips, counts = np.unique(cuts.reshape(-1, 2), axis=0, return_counts=True)
    if not len(loose := tips[counts == 1]):
        return "its cuts go around none of its creases."
    gaps = np.linalg.norm(loose[:, None] - loose, axis=2) + np.diag(np.full(len(loose), np.inf))
    next_one = f", {1000 * gaps.min():.1f} mm from the next end" * (len(loose) > 1)
    at = place(loose[gaps.min(axis=1).argmin()])
    return f"its outline is not closed: a cut ends at {at}{next_one}."


def _spots(blank: FoldedSheet, patches: Sequence[Floats], side: str) -> Floats:
    spots = []
    for number, corners in enumerate(patches):
        patch = shapely.make_valid(shapely.Polygon(corners)) & blank.paper
        if not patch.area > 1e-6:
            raise SettingsError(f"the glue at {place(corners.mean(axis=0))} is on no paper")
        origin, *ends = shapely.get_coordinates(shapely.oriented_envelope(patch))[[0, 1, 3]]
        sides = np.array(ends) - origin
        counts = np.maximum(2, np.linalg.norm(sides, axis=1) / SPOT_PITCH).round().astype(int)
        grid = origin + (np.indices(tuple(counts)).reshape(2, -1).T + 0.5) / counts @ sides
        middle = shapely.get_coordinates(shapely.point_on_surface(patch))
        grid = inner if len(inner := grid[shapely.contains_xy(patch, *grid.T)]) else middle
        panel = blank.facets[blank.facets_at(middle)[0]].in_sheet
        own = [c for c in blank.creases if panel.dwithin(shapely.Point(c.ends.mean(0)), TOLERANCE)]
        inward = 1 if sum(2 * crease.valley - 1 for crease in own) >= 0 else -1
        usual = -inward if patch.area > TAB * panel.area else inward
        sign = {"front": 1, "back": -1}.get(side, usual)
        spots += [(*point, patch.area / len(grid), sign, number) for point in grid]
    return np.reshape(spots, (-1, 5))
