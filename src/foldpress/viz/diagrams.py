"""Origami diagrams of the ideal moves, with axes in millimetres. They need no physics."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from foldpress.arrays import Floats
from foldpress.origami.sequence import Motion
from foldpress.origami.state import FoldedSheet
from foldpress.origami.target import Target
from foldpress.viz import style

COLUMNS, PANEL_INCHES = 4, 2.9
_DASHES = {"valley": (0, (5, 3)), "mountain": (0, (6, 2, 1, 2, 1, 2)), "unfold": "solid"}
_PALE_BACK = "#9cc3e6"


def by_move(motions: Sequence[Motion]) -> list[list[Motion]]:
    return [list(own) for _, own in groupby(motions, lambda one: one.move)]


def panels(count: int, rows_each: int = 1) -> tuple[Figure, list[list[Axes]]]:
    """For each of `count` items, a column of axes. A fixed layout draws in half the time."""
    columns = min(count, COLUMNS)
    rows = rows_each * -(-count // columns)
    figure = Figure(figsize=(PANEL_INCHES * columns, PANEL_INCHES * rows))
    margins = {"left": 0.16 / columns, "right": 1 - 0.05 / columns, "wspace": 0.25}
    cells = figure.add_gridspec(
        rows, columns, bottom=0.1 / rows, top=1 - 0.12 / rows, hspace=0.27, **margins
    )
    places = [(i // columns * rows_each, i % columns) for i in range(count)]
    return figure, [
        [figure.add_subplot(cells[r + k, c]) for k in range(rows_each)] for r, c in places
    ]


def plan_figure(motions: Sequence[Motion]) -> Figure:
    moves = by_move(motions)
    figure, axes = panels(len(moves) + 1)
    for (axis,), move in zip(axes, moves, strict=False):
        draw_move(axis, move)
    draw_sheet(
        axes[-1][0],
        motions[-1].after,
        "The model, before it opens" if motions[-1].openings else "The model",
    )
    return figure


def draw_sheet(axis: Axes, state: FoldedSheet, title: str, also: Floats | None = None) -> None:
    """From above. The view takes in the points `also`."""
    colours = [style.FRONT if facet.face_up else _PALE_BACK for facet in state.facets]
    shapes = [1000 * facet.table for facet in state.facets]
    axis.add_collection(PolyCollection(shapes, facecolors=colours, edgecolors=style.INK, lw=0.7))
    points = 1000 * (state.corners if also is None else np.vstack([state.corners, also]))
    middle, half = (
        (points.min(axis=0) + points.max(axis=0)) / 2,
        0.56 * np.ptp(points, axis=0).max(),
    )
    axis.set(xlim=(middle[0] - half, middle[0] + half), ylim=(middle[1] - half, middle[1] + half))
    axis.set_aspect("equal")
    axis.set_title(title, fontsize=9, y=1.0)
    axis.tick_params(labelsize=7, length=2)
    axis.locator_params(nbins=5)
    axis.grid(color=style.FAINT, alpha=0.2, linewidth=0.5)
    axis.text(0.99, 0.01, "mm", size=7, ha="right", va="bottom", transform=axis.transAxes)


def draw_move(axis: Axes, move: list[Motion]) -> None:
    """The sheet before a move, as its coordinates see it, with the move's line and arrow."""
    seen, made, number = move[0].before, move[len(move) // 2], move[0].move + 1
    if made.kind == "open":
        angles = ", ".join(f"{np.degrees(one.angle):g}°" for one in made.openings)
        draw_sheet(axis, seen, f"Open to {angles}")
        for one in made.openings:
            stations = one.line.station(seen.flap(one.number).corners)
            ends = one.line.point(np.array([stations.min(), stations.max()]), np.zeros(2))
            axis.plot(*1000 * ends.T, color=style.CREASE, linewidth=1.6)
        return
    if made.fold is None:
        draw_sheet(axis, seen, f"{number}. Turn over")
        (left, low), (right, high) = seen.corners.min(axis=0), seen.corners.max(axis=0)
        _arrow(axis, np.array([[left, (low + high) / 2], [right, (low + high) / 2]]), filled=True)
        return
    folded, flat = (made.before, made.after) if made.kind == "unfold" else (made.after, made.before)
    line, spans, flap = made.line, folded.spans(), folded.flap(made.fold)
    centres = np.array([facet.table.mean(axis=0) for facet in flap.facets])
    landed = np.average(centres, axis=0, weights=[facet.footprint.area for facet in flap.facets])
    ends = line.point(np.array([spans.min(), spans.max()]), np.zeros(2))
    points = np.vstack([ends, line.mirror(landed), landed])
    points = move[0].line.mirror(points) if len(move) > 1 else points
    kind = "unfold" if made.kind == "unfold" else "mountain" if len(move) > 1 else "valley"
    beyond = sum(facet.split(line)[1] is not None for facet in flat.facets)
    part = (
        ""
        if kind == "unfold" or beyond == len(flap.facets)
        else f", {'back' if len(move) > 1 else 'top'} layers"
    )
    title = f"{number}. {'Unfold' if kind == 'unfold' else kind.capitalize() + ' fold'}{part}"
    if made.opens and made.after.closed and made.after.closed[-1].page:
        title = f"{number}. Turn the page"
    draw_sheet(axis, seen, title, points)
    axis.plot(*1000 * points[:2].T, color=style.CREASE, linewidth=1.6, linestyle=_DASHES[kind])
    _arrow(axis, points[:1:-1] if kind == "unfold" else points[2:], filled=kind == "valley")


def _arrow(axis: Axes, ends: Floats, *, filled: bool) -> None:
    arrow = FancyArrowPatch(
        *map(tuple, 1000 * ends),
        connectionstyle="arc3,rad=-0.35",
        arrowstyle="-|>",
        mutation_scale=14,
        edgecolor=style.INK,
        facecolor=style.INK if filled else style.PANEL,
        zorder=3,
    )
    axis.add_patch(arrow)


def draw_pattern(axis: Axes, last: Motion) -> None:
    """The creases on the flat sheet, from its front. Those that were unfolded are grey."""
    draw_sheet(axis, FoldedSheet.polygon(last.after.outline), "Valleys are blue, and mountains red")
    seams = Target.after(last).seams
    colours = [
        style.FAINT if not s.angle else style.BACK if s.sense > 0 else style.CREASE for s in seams
    ]
    axis.add_collection(LineCollection([1000 * s.join.flat for s in seams], colors=colours, lw=1.2))
