"""Whether a blank can be what its file meant. A misread line leaves one of these signs."""

import numpy as np
import shapely

from foldpress.arrays import Floats
from foldpress.errors import SettingsError
from foldpress.origami.blank import Dieline, check_parting, span
from foldpress.origami.joining import HAIR
from foldpress.origami.line import TOLERANCE, place
from foldpress.origami.state import FoldedSheet

KINK_DEG = 5
"""By which a score may turn where nothing else meets it."""
NEARLY_CLOSED = 3e-3
"""Metres. A cut that comes back this near to its start was meant to close."""
SCRAP = 0.1
"""The share of a blank with no scores that its cuts may take off its edge, as a notch does."""


def check_blank(blank: FoldedSheet, dieline: Dieline, flat: Floats) -> None:
    """`flat` are the lines of the file that do not fold."""
    _check_pieces(blank, dieline)
    _check_islands(blank, dieline)
    check_parting(blank)
    _check_corners(blank, flat)


def off_blank(blank: FoldedSheet, dieline: Dieline) -> tuple[Floats, float]:
    """The segments that are not on the blank, and the area of the pieces that lie beside it."""
    middles = shapely.points(dieline.segments.mean(axis=1))
    away = ~shapely.dwithin(blank.paper, middles, TOLERANCE)
    return dieline.segments[away], float(shapely.area(_beside(blank, dieline)).sum())


def check_closed(blank: FoldedSheet) -> None:
    """A window with a gap in its cut would stay in place."""
    if not len(blank.slits):
        return
    others = shapely.STRtree(shapely.linestrings([*blank.cut_edges, *blank.scores]))
    for run in shapely.get_parts(shapely.line_merge(shapely.multilinestrings(blank.slits))):
        tips = shapely.get_coordinates(run)[[0, -1]]
        free = len(others.query(shapely.points(tips), "dwithin", TOLERANCE)[0]) == 2
        if free and (gap := np.linalg.norm(tips[1] - tips[0])) < min(
            NEARLY_CLOSED, run.length / 10
        ):
            raise SettingsError(
                f"a cut is not closed: it ends at {place(tips[0])}, {1000 * gap:.1f} mm short of "
                "its start."
            )


def _beside(blank: FoldedSheet, dieline: Dieline) -> np.ndarray:
    """The pieces that the cuts leave outside the blank's outline."""
    inner = shapely.point_on_surface(dieline.pieces)
    return np.asarray(dieline.pieces[~shapely.Polygon(blank.outline).contains(inner)])


def _check_pieces(blank: FoldedSheet, dieline: Dieline) -> None:
    pieces, scores = _beside(blank, dieline), dieline.segments[~dieline.cut]
    for piece in pieces:
        own = scores[shapely.contains_xy(piece, *scores.mean(axis=1).T)]
        lines = [*shapely.linestrings(dieline.segments[dieline.cut]), *shapely.linestrings(own)]
        if len(own) and len(shapely.polygonize(lines).geoms) > len(dieline.pieces):
            raise SettingsError(
                f"the crease {span(own[0])} is on a piece that the cuts part from the blank. A "
                "pattern has one piece, so is a cut between them meant as a crease?"
            )
    joined = pieces[shapely.length(blank.paper.intersection(pieces)) > HAIR]
    if not len(scores) and shapely.area(joined).sum() > SCRAP * blank.paper.area:
        shared = shapely.get_coordinates(blank.paper & joined[shapely.area(joined).argmax()])
        raise SettingsError(
            f"has no creases, and its cuts part it into {len(joined) + 1} pieces. Is the cut "
            f"{span(shared[:2])} meant as a crease?"
        )


def _check_islands(blank: FoldedSheet, dieline: Dieline) -> None:
    """A score may run on through a window, but one that lies wholly within it is lost."""
    if len(scores := dieline.segments[~dieline.cut]) and blank.holes:
        lines = shapely.linestrings(scores)
        on = shapely.contains_xy(blank.paper, *scores.mean(axis=1).T)
        for island in shapely.get_parts(
            shapely.union_all(shapely.buffer(lines, TOLERANCE, quad_segs=1))
        ):
            if not on[own := shapely.intersects(island, lines)].any():
                raise SettingsError(
                    f"the crease {span(scores[own][0])} lies in a hole of the blank. Is the cut "
                    "around it a frame, or meant as a crease?"
                )


def _check_corners(blank: FoldedSheet, flat: Floats) -> None:
    """Paper cannot fold along a line that turns a corner alone, as a frame or a logo does."""
    scores, others = blank.scores, np.vstack([blank.cut_edges, flat])
    tips = scores.reshape(-1, 2) @ [1, 1j]
    ways = scores[:, ::-1].reshape(-1, 2) @ [1, 1j] - tips
    points, owners, counts = np.unique(tips, return_inverse=True, return_counts=True)
    turns = np.zeros(len(points), dtype=complex)
    np.add.at(turns, owners, ways / np.abs(ways))
    bent = points[(counts == 2) & (np.abs(turns) > np.radians(KINK_DEG))]
    corners = np.column_stack([bent.real, bent.imag])
    alone = ~shapely.dwithin(shapely.multilinestrings(others), shapely.points(corners), 2 * HAIR)
    for corner in corners[alone][:1]:
        raise SettingsError(
            f"a crease turns a corner at {place(corner)}, where no other line meets it, so it "
            "cannot fold. Is it a cut, or no part of the pattern?"
        )
