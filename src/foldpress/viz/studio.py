"""Pictures with soft shadows: the mean of several, each with hard shadows from other lights."""

import mujoco
import numpy as np

from foldpress.arrays import Floats
from foldpress.records.result import Film
from foldpress.viz import style
from foldpress.viz.opengl import Renderer
from foldpress.viz.shot import Camera, Shot

SAMPLES = 6
"""Along each side of a pixel."""
PASSES = SAMPLES**2
AMBIENT, HEADLIGHT = 0.42, 0.2
"""The brightness of the light that casts no shadow."""
LAMP, LAMP_SPREAD = 0.3, 0.14
SKY, SKY_SPREAD = 0.24, 0.8
"""That of each other light, and the sine of the angle at which its rim is seen."""
SHADOW_PIXELS = 1024


def _spread(middle: Floats, spread: float) -> Floats:
    """A direction for each pass, around a `middle` one, in a sunflower's pattern."""
    numbers = np.arange(PASSES) + 0.5
    disc = spread * np.sqrt(numbers / PASSES) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * numbers)
    axes = np.linalg.svd(middle[None])[2][1:]
    ways = np.column_stack([disc.real, disc.imag]) @ axes
    return np.asarray(ways + np.outer(np.sqrt(1 - abs(disc) ** 2), middle / np.linalg.norm(middle)))


class StudioPainter(Renderer):
    """The sky lights the table from all around, and a lamp from the camera's left."""

    def _equip(self, film: Film) -> None:
        look = self._model.vis
        look.quality.shadowsize = SHADOW_PIXELS
        look.map.shadowclip = 1.2 * np.linalg.norm(np.ptp(film.mesh.points, axis=0))
        self._model.geom("shadow").rgba[3] = 0

    def paint(self, shot: Shot, camera: Camera) -> np.ndarray:
        self._set_scene(shot, camera)
        scene, total = self._scene, np.zeros((*self._size[::-1], 3))
        colour, place = np.array(style.rgba(style.TABLE), np.float32), camera.target * [1, 1, 0]
        table = mujoco.mjtGeom.mjGEOM_PLANE, np.array([20, 20, 1.0]), place, np.eye(3).ravel()
        mujoco.mjv_initGeom(scene.geoms[scene.ngeom], *table, colour)
        scene.geoms[scene.ngeom].specular, scene.ngeom = 0, scene.ngeom + 1
        right, down = camera.axes[0], np.array([0, 0, -1.0])
        lamps = _spread(0.65 * right + 0.25 * np.cross(right, down) + down, LAMP_SPREAD)
        scene.nlight, (head, *others) = 3, [scene.lights[number] for number in range(3)]
        head.ambient[:], head.diffuse[:] = AMBIENT, HEADLIGHT
        for light, brightness in zip(others, (LAMP, SKY), strict=True):
            light.type, light.castshadow = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, True
            light.diffuse[:], light.ambient[:], light.specular[:] = brightness, 0, 0
        lenses = [(lens, lens.frustum_bottom, lens.frustum_top) for lens in scene.camera]
        for number, ways in enumerate(zip(lamps, _spread(down, SKY_SPREAD), strict=True)):
            for light, way in zip(others, ways, strict=True):
                light.dir[:], light.pos[:] = way, camera.target - self._render.shadowClip * 2 * way
            for lens, bottom, top in lenses:  # each pass is shifted within a pixel
                x, y = (
                    (np.add(divmod(number, SAMPLES), 0.5) / SAMPLES - 0.5)
                    * (top - bottom)
                    / self._size[1]
                )
                lens.frustum_center, lens.frustum_bottom, lens.frustum_top = x, bottom + y, top + y
            total += self._pixels(*self._size)
        return (total[::-1] / PASSES).round().astype(np.uint8)
