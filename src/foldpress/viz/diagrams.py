"""Origami diagrams of the ideal moves, with axes in millimetres. They need no physics."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, PathPatch
from matplotlib.path import Path
from scipy.spatial.transform import Rotation

from foldpress.arrays import Floats
from foldpress.origami.facet import Facet
from foldpress.origami.motion import Motion
from foldpress.origami.state import FoldedSheet
from foldpress.origami.target import Target
from foldpress.origami.triangles import small_triangles
from foldpress.viz import style

COLUMNS = 4, 5, 3
PANEL_INCHES = 2.9
_DASHES = {"valley": (0, (5, 3)), "mountain": (0, (6, 2, 1, 2, 1, 2)), "unfold": "solid"}
_COLOURS = {"valley": style.VALLEY, "mountain": style.MOUNTAIN, "unfold": style.FAINT}
_PALE_BACK, _GLUE = "#9cc3e6", "#e0a500"
_FROM_ABOVE = Rotation.from_euler("zx", [-25, -58], degrees=True)


def by_move(motions: Sequence[Motion]) -> list[list[Motion]]:
    return [list(own) for _, own in groupby(motions, lambda one: one.move)]


def panels(count: int, rows_each: int = 1) -> tuple[Figure, list[list[Axes]]]:
    """For each of `count` items, a column of axes, or a piece of one row if all fit in that.

    It has the number of columns that leaves fewest empty. A fixed layout draws in half the time.
    """
    if rows_each > 1 and count * rows_each <= COLUMNS[0]:
        figure, axes = panels(count * rows_each)
        return figure, np.reshape(np.array(axes), (count, rows_each)).tolist()
    columns = min(count, min(COLUMNS, key=lambda columns: -count % columns))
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


def plan_figure(flat: FoldedSheet, motions: Sequence[Motion], ignored: Floats | None) -> Figure:
    """A blank comes first, with how each of its lines was read."""
    moves, first = by_move(motions), int(not flat.plain or not motions)
    figure, columns = panels(first + len(moves) + bool(moves))
    axes = [axis for (axis,) in columns]
    if first:
        draw_blank(axes[0], flat, ignored)
    for axis, move in zip(axes[first:], moves, strict=False):
        draw_move(axis, move)
    if motions and motions[-1].after.bends:
        draw_in_space(axes[-1], motions[-1], "The model")
    elif motions:
        draw_sheet(axes[-1], motions[-1].after, "The model")
    return figure


def draw_blank(axis: Axes, flat: FoldedSheet, ignored: Floats | None = None) -> None:
    lines = np.empty((0, 2, 2)) if ignored is None else ignored
    draw_sheet(axis, _whole(flat), "The blank", lines.reshape(-1, 2))
    senses = np.array([np.sign(one.angle) * (2 * one.valley - 1) for one in flat.creases])
    ends = np.reshape([crease.ends for crease in flat.creases], (-1, 2, 2))
    for label, own, colour, dashes in (
        ("cut", flat.cut_edges, style.INK, "solid"),
        ("valley", ends[senses > 0], style.VALLEY, "solid"),
        ("mountain", ends[senses < 0], style.MOUNTAIN, "solid"),
        ("crease", ends[senses == 0], style.EITHER, "solid"),
        ("left out", lines, style.FAINT, "dotted"),
    ):
        if len(own):
            look = {"colors": colour, "linestyles": dashes, "lw": 0.9, "label": label}
            axis.add_collection(LineCollection(list(1000 * own), **look))  # type: ignore[arg-type]
    if len(flat.glue):
        axis.plot(*1000 * flat.glue[:, :2].T, "o", color=_GLUE, markersize=2, label="glue")
    axis.legend(
        fontsize=6,
        ncols=4,
        loc="upper center",
        columnspacing=0.8,
        borderaxespad=0.1,
        frameon=False,
        borderpad=0,
        handlelength=1,
    )


def _whole(state: FoldedSheet) -> FoldedSheet:
    return state.changed(facets=(Facet.of(state.paper),))


def draw_in_space(axis: Axes, last: Motion, title: str) -> None:
    """A model that is not flat, from above and in front."""
    assert last.step
    linkage = last.step.linkage
    corners = linkage.shape(last.step.ends[1])
    corners = corners * ([1, 1, 1] if corners[..., 2].mean() >= 0 else [-1, 1, -1])
    seen = _FROM_ABOVE.apply(1000 * corners.reshape(-1, 3)).reshape(-1, 3, 3)
    normals = np.cross(seen[:, 1] - seen[:, 0], seen[:, 2] - seen[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    layered = (np.abs(last.after.angles) == np.pi).any()  # and so has no one side in view
    colours = np.where(
        (normals[:, 2:] > 0) | layered, style.rgba(style.FRONT), style.rgba(_PALE_BACK)
    )
    colours[:, :3] *= 0.62 + 0.38 * np.abs(normals @ [-0.3, 0.75, 0.59])[:, None]
    cuts = small_triangles(12)
    pieces = (cuts @ seen[:, None]).reshape(-1, 3, 3)  # which sort by depth better than panels do
    order, tints = pieces[..., 2].mean(axis=1).argsort(), colours.repeat(len(cuts), axis=0)
    axis.add_collection(PolyCollection(list(pieces[order, :, :2]), color=tints[order], lw=0.6))
    axis.autoscale()
    axis.set_aspect("equal", "datalim")
    axis.set_title(title, fontsize=9, y=1.0)
    axis.set_axis_off()


def draw_sheet(axis: Axes, state: FoldedSheet, title: str, also: Floats | None = None) -> None:
    """From above. The view takes in the points `also`."""
    colours = [style.FRONT if facet.face_up else _PALE_BACK for facet in state.facets]
    for facet, colour in zip(state.facets, colours, strict=True):
        rings = [facet.table, *map(facet.on_table, facet.holes)]
        shape = Path.make_compound_path(
            *(Path(1000 * r[[*range(len(r)), 0]], closed=True) for r in rings)
        )
        axis.add_artist(PathPatch(shape, facecolor=colour, edgecolor=style.INK, lw=0.7))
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
    if move[-1].kind == "step":
        _draw_step(axis, move[-1], seen)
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
    beyond = sum(bool(facet.parts(line)[1]) for facet in flat.facets)
    part = (
        ""
        if kind == "unfold" or beyond == len(flap.facets)
        else f", {'back' if len(move) > 1 else 'top'} layers"
    )
    title = f"{number}. {'Unfold' if kind == 'unfold' else kind.capitalize() + ' fold'}{part}"
    if made.opens and made.after.closed and made.after.closed[-1].page:
        title = f"{number}. Turn the page"
    draw_sheet(axis, seen, title, points)
    axis.plot(*1000 * points[:2].T, color=_COLOURS[kind], linewidth=1.6, linestyle=_DASHES[kind])
    _arrow(axis, points[:1:-1] if kind == "unfold" else points[2:], filled=kind == "valley")


def _draw_step(axis: Axes, made: Motion, seen: FoldedSheet) -> None:
    """The creases that it turns: on the flat sheet, unless it is given by a line on the model."""
    assert made.step
    step, title = made.step, f"{made.move + 1}. " * (not made.opened) + made.title
    ends, senses = step.linkage.ends[step.changing], np.sign(step.ends[1, step.changing])
    if step.stacked:
        # Each is drawn as it is seen in the layer that it is in, and the upper ones last.
        layers = seen.facets_at(ends.mean(axis=1))
        ends = seen.on_table(ends.reshape(-1, 2), layers.repeat(2)).reshape(-1, 2, 2)
        senses = senses * [2 * seen.facets[layer].face_up - 1 for layer in layers]
        ends, senses = ends[layers.argsort()], senses[layers.argsort()]
    else:
        seen = seen.changed(facets=tuple(replace(one, table=one.flat) for one in seen.facets))
    draw_sheet(axis, seen, title)
    for line, sense in zip(1000 * ends, senses, strict=True):
        kind = "valley" if sense > 0 else "mountain" if sense else "unfold"
        axis.plot(*line.T, color=style.FRONT, linewidth=1.6)
        axis.plot(*line.T, color=_COLOURS[kind], linewidth=1.6, linestyle=_DASHES[kind])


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
    draw_sheet(axis, _whole(last.after), "Valleys are blue, and mountains red")
    axis.add_collection(LineCollection(list(1000 * last.after.slits), colors=style.INK, lw=0.7))
    seams = Target.after(last).seams
    colours = [
        style.FAINT if not s.angle else style.VALLEY if s.sense > 0 else style.MOUNTAIN
        for s in seams
    ]
    axis.add_collection(LineCollection([1000 * s.join.flat for s in seams], colors=colours, lw=1.2))
