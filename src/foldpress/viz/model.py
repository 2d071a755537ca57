"""The finished model in 3D: as a glTF file, and as a page in which it can be turned."""

from pathlib import Path

import numpy as np
import trimesh
from trimesh.viewer.notebook import scene_to_html
from trimesh.visual.material import PBRMaterial

from foldpress.records.files import write_text, writing
from foldpress.records.result import Result
from foldpress.viz import style

_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
_GAMMA = 2.2
_IN_THE_PAGE = (0.12, 0.5)
"""The page has one harsh light, which would leave paper either white or black."""


def model_of(result: Result, lit: float = 1.0, glowing: float = 0.0) -> trimesh.Scene:
    """In metres, with y up as glTF wants it. Each side of the paper is drawn from its own side.

    Its colour is in these shares reflected, and its own.
    """
    corners = (result.positions_m[-1] @ _Y_UP)[result.mesh.triangles]
    scene = trimesh.Scene()
    for name, colour, order in (("front", style.FRONT, 1), ("back", style.BACK, -1)):
        side = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners[:, ::order]), process=False)
        linear = np.array(style.rgba(colour)[:3]) ** _GAMMA
        colours = {"baseColorFactor": [*(lit * linear), 1.0], "emissiveFactor": glowing * linear}
        look = PBRMaterial(name, metallicFactor=0, roughnessFactor=1, **colours)
        side.visual = trimesh.visual.TextureVisuals(material=look)
        scene.add_geometry(side, geom_name=name)
    return scene


def write_gltf(result: Result, path: Path) -> None:
    with writing(path) as temporary:
        temporary.write_bytes(model_of(result).export(file_type="glb", include_normals=True))


def write_viewer(result: Result, path: Path) -> None:
    """The page holds the model and three.js, so it needs no network."""
    scene = model_of(result, *_IN_THE_PAGE)
    scene.set_camera(angles=(-0.8, 0.6, 0), distance=1.3 * scene.scale, fov=(45, 35))
    write_text(path, scene_to_html(scene))
