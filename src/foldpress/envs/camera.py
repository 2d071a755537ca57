"""Pictures of a cell. Unlike `mujoco.Renderer`, this needs no screen and no variable to be set."""

import mujoco
import numpy as np

from foldpress.physics.simulation import Simulation
from foldpress.viz.opengl import gl_context


class Camera:
    def __init__(self, simulation: Simulation, height: int, width: int) -> None:
        self._model, self._data, self._size = simulation.model, simulation.data, (height, width)
        look = self._model.vis.global_
        look.offwidth, look.offheight = width, height
        self._gl = gl_context(width, height)
        self._gl.make_current()
        self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_100)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._scene, self._view = mujoco.MjvScene(self._model, 1000), mujoco.MjvCamera()
        self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0

    def draw(self) -> np.ndarray:
        self._gl.make_current()
        everything, frame = mujoco.mjtCatBit.mjCAT_ALL, mujoco.MjrRect(0, 0, *self._size[::-1])
        mujoco.mjv_updateScene(
            self._model, self._data, mujoco.MjvOption(), None, self._view, everything, self._scene
        )
        pixels = np.empty((*self._size, 3), np.uint8)
        mujoco.mjr_render(frame, self._scene, self._context)
        mujoco.mjr_readPixels(pixels, None, frame, self._context)
        return pixels[::-1].copy()

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()
