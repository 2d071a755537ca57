"""The report's figures of a model: each move beside what the paper did, and the creases."""

from contextlib import closing

import numpy as np
from matplotlib.figure import Figure

from foldpress.records.result import Result
from foldpress.viz.diagrams import by_move, draw_move, draw_pattern, panels
from foldpress.viz.painters import make_painter
from foldpress.viz.shot import Camera, Shot

_PIXELS = 320
_FROM_THE_FRONT = {"azimuth_deg": 90, "elevation_deg": -55, "zoom": 1}


def moves_figure(result: Result) -> Figure:
    moves, made = by_move(result.planned), [one.motion.move for one in result.motions]
    figure, axes = panels(len(moves), rows_each=2)
    ends = np.searchsorted(made, [move[0].move for move in moves], side="right")
    with closing(make_painter("auto", result, _PIXELS, _PIXELS)) as painter:
        for (above, below), move, end in zip(axes, moves, ends, strict=True):
            draw_move(above, move)
            index = max(0, int(np.searchsorted(result.motion_indices, end)) - 1)
            camera = Camera.framing(result, _FROM_THE_FRONT, 1, [index])
            below.imshow(painter.paint(Shot.of(result, index, bare=True), camera))
            below.set_title(
                f"The paper after it, at {result.frames['time_s'][index]:.1f} s", fontsize=9
            )
            below.set_axis_off()
    return figure


def pattern_figure(result: Result) -> Figure:
    figure, ((axis,),) = panels(1)
    figure.set_size_inches(3.8, 3.8)
    draw_pattern(axis, result.planned[-1])
    return figure
