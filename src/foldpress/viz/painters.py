"""Choose a renderer. Matplotlib stands in where there is no OpenGL."""

import logging
from typing import Any, Protocol

import numpy as np

from foldpress.errors import FoldpressError
from foldpress.records.result import Film
from foldpress.viz import style
from foldpress.viz.shot import Camera, Shot

_ADVICE = "On Debian or Ubuntu, `apt install libegl1 libgl1` gives MuJoCo's better renderer."


class Painter(Protocol):
    def paint(self, shot: Shot, camera: Camera) -> np.ndarray: ...
    def close(self) -> None: ...


def make_painter(
    renderer: str, film: Film, width: int, height: int, *, quick: bool = False
) -> Painter:
    if renderer != "matplotlib":
        try:
            from foldpress.viz.opengl import QuickPainter
            from foldpress.viz.studio import StudioPainter

            return (QuickPainter if quick else StudioPainter)(film, width, height)
        except Exception as error:  # a missing driver shows up as any of several kinds
            if renderer == "mujoco":
                raise FoldpressError(f"video.renderer: no OpenGL ({error}). {_ADVICE}") from None
            message = "There is no OpenGL here, so Matplotlib draws the video. %s"
            logging.getLogger("foldpress").warning(message, _ADVICE)
    return MatplotlibPainter(width, height)


class MatplotlibPainter:
    """Paints triangles from the bottom of the pile up, as a camera above the table sees them."""

    def __init__(self, width: int, height: int) -> None:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.collections import LineCollection, PolyCollection
        from matplotlib.figure import Figure

        figure = Figure(figsize=((width + 0.1) / 72, (height + 0.1) / 72), dpi=72)
        figure.set_facecolor(style.TABLE)
        self._canvas: Any = FigureCanvasAgg(figure)
        self._height = height
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-width / height, width / height), ylim=(-1, 1))
        axes.set_axis_off()
        self._shadow = PolyCollection([], color=style.SHADOW, linewidths=0.5, zorder=0)
        self._paper = PolyCollection([], linewidths=0.5, zorder=1)
        self._creases = LineCollection([], colors=style.CREASE, linewidths=2, zorder=2)
        self._outline = LineCollection([], colors=style.INK, linewidths=0.5, zorder=2)
        self._hands = LineCollection([], colors=style.TOOL, linewidths=5, zorder=3)
        for collection in (self._shadow, self._paper, self._creases, self._outline, self._hands):
            axes.add_collection(collection)
        (self._base_grips,) = axes.plot([], [], "o", color=style.BASE_GRIP, markersize=3)
        (self._grips,) = axes.plot([], [], "o", color=style.GRIP, markersize=6)
        (self._tool,) = axes.plot([], [], "-o", color=style.TOOL, solid_capstyle="round")

    def paint(self, shot: Shot, camera: Camera) -> np.ndarray:
        screen, heights = camera.project(shot.corners), shot.corners[..., 2].mean(axis=1)
        order = np.lexsort((shot.layers, np.where(heights > 3e-3, heights, 0)))
        eye = camera.target - camera.distance * camera.axes[2]
        front = ((eye - shot.corners[:, 0]) * shot.normals).sum(axis=1) > 0
        colours = np.where(front[:, None], style.rgba(style.FRONT), style.rgba(style.BACK))
        colours[:, :3] *= 0.7 + 0.3 * np.abs(shot.normals[:, 2:])
        self._shadow.set_verts(list(camera.project(shot.shadow)))
        self._paper.set_verts(list(screen[order]))
        self._paper.set_color(colours[order].tolist())
        self._creases.set_segments(list(camera.project(shot.creases)))
        self._outline.set_segments(list(camera.project(shot.outline)))
        self._hands.set_segments(list(camera.project(shot.hands)))
        self._base_grips.set_data(*camera.project(shot.base_grips).T)
        self._grips.set_data(*camera.project(shot.grips).T)
        self._tool.set_data(*camera.project(shot.tool).T)
        edge = camera.project(camera.target + camera.axes[0] * max(shot.tool_radius, 1.5e-3))
        self._tool.set(markersize=edge[0] * self._height, linewidth=edge[0] * self._height)
        self._canvas.draw()
        return np.asarray(self._canvas.buffer_rgba())[..., :3].copy()

    def close(self) -> None:
        self._canvas.figure.clear()
