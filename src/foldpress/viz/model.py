"""The finished model in 3D: as a glTF file, and as a page in which it can be turned."""

from pathlib import Path

import numpy as np
import trimesh
from trimesh.viewer.notebook import scene_to_html
from trimesh.visual.material import PBRMaterial

from foldpress.records.files import write_text, writing
from foldpress.records.result import Result
from foldpress.viz import style
from foldpress.viz.shot import FIELD_OF_VIEW, Shot

_Y_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
_GAMMA = 2.2
_IN_THE_PAGE = (0.2, 0.66, 1.0)
"""The page has one harsh light, which would leave paper either white or black, and no gamma."""


def model_of(
    result: Result, lit: float = 1.0, glowing: float = 0.0, gamma: float = _GAMMA
) -> trimesh.Scene:
    """In metres, with y up as glTF wants it. Each side of the paper is drawn from its own side.

    Its colour is in these shares reflected, and its own.
    """
    corners = (result.positions_m[-1] @ _Y_UP)[result.mesh.triangles]
    scene = trimesh.Scene()
    for name, colour, order in (("front", style.FRONT, 1), ("back", style.BACK, -1)):
        side = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners[:, ::order]), process=False)
        linear = np.array(style.rgba(colour)[:3]) ** gamma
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
    outline = trimesh.load_path(Shot.of(result, -1, bare=True).outline @ _Y_UP)
    outline.colors = np.tile(style.rgba(style.INK), (len(outline.entities), 1))
    scene.add_geometry(outline)
    scene.apply_translation(-scene.centroid)  # the light shines from the camera to the origin
    whole = scene.scale / 2 / np.sin(np.radians(FIELD_OF_VIEW / 2))
    scene.set_camera(angles=(-0.8, 0.6, 0), distance=whole, fov=(45, FIELD_OF_VIEW))
    write_text(path, scene_to_html(scene))
