"""Draw shots with MuJoCo's renderer."""

import os
import sys
from typing import Any

import mujoco
import numpy as np
from PIL import Image

from foldpress.arrays import Ints
from foldpress.records.result import Film
from foldpress.viz import style
from foldpress.viz.display import GRIP_RADIUS, MESHES, aim, decorate, display_model, pose
from foldpress.viz.shot import Camera, Shot


def gl_context(width: int, height: int) -> Any:
    """MuJoCo's default needs a screen. On Linux, EGL works with one and without.

    MuJoCo reads MUJOCO_GL only when it is imported, so it may have missed a later `egl`.
    """
    if sys.platform == "linux" and os.environ.get("MUJOCO_GL", "").lower() in ("", "egl"):
        from mujoco.egl import GLContext

        return GLContext(width, height)
    return mujoco.GLContext(width, height)


def _smoothed(pixels: np.ndarray) -> np.ndarray:
    """Each pixel becomes the mean of four. Done bitwise, that needs no wider type."""
    for one, other in ((pixels[:-1], pixels[1:]), (pixels[:, :-1], pixels[:, 1:])):
        one[:] = (one & other) + ((one ^ other) >> 1)
    return pixels


class Renderer:
    """What both of the painters have that use OpenGL."""

    def __init__(self, film: Film, width: int, height: int) -> None:
        self._gl = gl_context(width, height)
        self._gl.make_current()
        self._model = display_model(film, width, height)
        self._model.vis.quality.offsamples = 0  # each painter smooths its own edges
        self._equip(film)
        self._data = mujoco.MjData(self._model)
        mujoco.mj_forward(self._model, self._data)
        self._render = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._render)
        edges = max(len(mesh.edges) for mesh in film.meshes)
        self._scene = mujoco.MjvScene(self._model, maxgeom=2 * edges + 500)
        self._size = np.array([width, height])

    def _equip(self, film: Film) -> None:
        """Set the model's visual options, which OpenGL takes in only once."""

    def _set_scene(self, shot: Shot, camera: Camera) -> None:
        model, view = self._model, mujoco.MjvCamera()
        self._gl.make_current()
        pose(model, self._data, shot)
        for mesh in range(MESHES):
            mujoco.mjr_uploadMesh(model, self._render, mesh)
        aim(view, camera)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, self._data, mujoco.MjvOption(), None, view, everything, self._scene
        )
        decorate(self._scene, shot)

    def _pixels(self, columns: int, rows: int) -> np.ndarray:
        """From the bottom row up."""
        frame, pixels = mujoco.MjrRect(0, 0, columns, rows), np.empty((rows, columns, 3), np.uint8)
        mujoco.mjr_render(frame, self._scene, self._render)
        mujoco.mjr_readPixels(pixels, None, frame, self._render)
        return pixels

    def close(self) -> None:
        self._gl.make_current()
        self._render.free()
        self._gl.free()


class QuickPainter(Renderer):
    """For videos. It smooths its edges afterwards, for half the cost of sampling them."""

    def __init__(self, film: Film, width: int, height: int) -> None:
        super().__init__(film, width, height)
        self._table = np.asarray(Image.new("RGB", (width, height), style.TABLE))

    def paint(self, shot: Shot, camera: Camera) -> np.ndarray:
        self._set_scene(shot, camera)
        # Without a graphics card every pixel is dear, so the empty margins are not rendered.
        low, high = box = self._box_around(shot, camera)
        for lens in self._scene.camera:
            across, upward = ((box - self._size / 2) * 2 * lens.frustum_top / self._size[1]).T
            lens.frustum_center, lens.frustum_width = across.mean(), np.ptp(across) / 2
            lens.frustum_bottom, lens.frustum_top = upward
        pixels = self._table.copy()
        pixels[::-1][low[1] : high[1], low[0] : high[0]] = _smoothed(self._pixels(*(high - low)))
        return pixels

    def _box_around(self, shot: Shot, camera: Camera) -> Ints:
        """The lower left and the upper right pixel of all that there is to see."""
        if len(shot.joints):
            return np.array([(0, 0), self._size])
        sheet = np.vstack([shot.corners, shot.shadow]).reshape(-1, 3)
        diagonal = 1.5 * (camera.axes[0] + camera.axes[1])
        padded = [
            points + sign * radius * diagonal
            for points, radius in ((sheet, GRIP_RADIUS), (shot.tool, shot.tool_radius))
            for sign in (-1, 1)
        ]
        screen = (camera.project(np.vstack(padded)) * self._size[1] + self._size) / 2
        low = np.clip(screen.min(axis=0) - 2, 0, self._size - 1).astype(int)
        return np.array([low, np.clip(screen.max(axis=0) + 2, low + 1, self._size)], dtype=int)
