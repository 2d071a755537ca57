"""How a sheet looks in the user's own renderer: two sides, sharp creases and a visible edge.

MuJoCo draws a flex alike from both sides, and rounds the light over a crease. So two one-sided
skins ride on the vertices' bodies, with separate corners for each triangle.
"""

from collections.abc import Sequence
from pathlib import Path

import mujoco
import numpy as np
import shapely
from PIL import Image, ImageColor
from scipy.spatial import KDTree

from foldpress.arrays import Floats, Ints
from foldpress.errors import SettingsError
from foldpress.origami.triangles import small_triangles
from foldpress.sheet.mesh import Mesh
from foldpress.sheet.sheet import Sheet

Look = str | Path | Sequence[float] | np.ndarray
"""A colour, by name or as red, green and blue from 0 to 1; or a picture, as a file or an array."""
PLAIN = (0.95, 0.93, 0.86)
EDGE_COLOUR, EDGE_WIDTH = (0.3, 0.3, 0.32, 1.0), 6e-4
"""A line of this many metres runs round the sheet, which is a pixel or two for a close camera."""
CANVAS_CUTS = 4
"""A picture on an adaptive mesh has faces this many times smaller than its triangles."""
EDGE_LIFT = 0.8
"""Of the thickness. The sides are at a half, and the next layer's begin at 0.6."""


def read_look(look: Look, key: str) -> Floats:
    """Four numbers for a colour, or rows x columns x 3 bytes for a picture."""
    try:
        if isinstance(look, str | Path) and Path(look).suffix:
            with Image.open(look) as picture:
                return np.asarray(picture.convert("RGB"))
        if isinstance(look, str):
            return np.divide(ImageColor.getcolor(look, "RGBA"), 255)
        if np.asarray(look).ndim > 1:
            return np.asarray(Image.fromarray(np.asarray(look)).convert("RGB"))
        colour = np.array(look, dtype=float)
    except (OSError, TypeError, ValueError) as error:
        raise SettingsError(f"{key}: is neither a colour nor a picture: {error}") from None
    if colour.shape not in ((3,), (4,)) or not ((colour >= 0) & (colour <= 1)).all():
        raise SettingsError(f"{key}: a colour needs three or four numbers from 0 to 1")
    return np.append(colour, 1)[:4]


def add_appearance(
    spec: mujoco.MjSpec, name: str, sheet: Sheet, bodies: list[mujoco.MjsBody], looks: list[Floats]
) -> None:
    """`bodies` carry the vertices, and `looks` are those of the front and of the back."""
    mesh, thickness = sheet.mesh, sheet.material.thickness
    own = np.tile(np.eye(3), (len(mesh.triangles), 1, 1))
    for side, look, order in zip(("front", "back"), looks, ([0, 1, 2], [2, 1, 0]), strict=True):
        title = f"{name}/{side}"
        faces = _canvas(mesh) if sheet.adaptive and look.ndim > 1 else own
        triangles = mesh.triangles.repeat(len(faces) // len(own), axis=0)
        skin = _add_skin(spec, title, bodies, triangles, faces[:, order], thickness / 2)
        skin.material = title
        material = spec.add_material(name=title, specular=0, shininess=0, rgba=[1, 1, 1, 1])
        if look.ndim == 1:
            material.rgba = look
            continue
        texture = spec.add_texture(
            name=title, type=mujoco.mjtTexture.mjTEXTURE_2D, height=len(look), width=look.shape[1]
        )
        texture.nchannel, texture.data = 3, look.tobytes()
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = title
        # Each picture is upright and unmirrored for someone who looks at its side.
        whole = mesh.sharp.points
        places = (faces[:, order] @ mesh.points[triangles] - whole.min(axis=0)) / np.ptp(
            whole, axis=0
        )
        skin.texcoord = np.abs([side == "back", 1] - places).ravel()
    triangles, weights = _edge_ribbon(mesh)
    both = np.vstack([triangles, triangles]), np.vstack([weights, weights[:, ::-1]])
    _add_skin(spec, f"{name}/edge", bodies, *both, EDGE_LIFT * thickness).rgba = EDGE_COLOUR


def _canvas(mesh: Mesh) -> Floats:
    """Each triangle cut into faces, as weights. None is 0, so each corner has three bones."""
    weights = small_triangles(CANVAS_CUTS)
    return np.tile(weights * (1 - 3e-6) + 1e-6, (len(mesh.triangles), 1, 1))


class Canvas:
    """Keeps a picture in its place on the paper, while an adaptive mesh slides under it.

    A renderer keeps a skin's texture coordinates for good. So the skin's corners stay in place
    on the paper, and are bound anew to the vertices around them. Those near a crease are drawn
    onto it, or the faces across it would cut off its edge.
    """

    def __init__(self, model: mujoco.MjModel, name: str, first: Mesh) -> None:
        skins = [model.skin(f"{name}/{side}").id for side in ("front", "back")]
        self._skins = [skin for skin in skins if model.skin_texcoordadr[skin] >= 0]
        corners = _canvas(first) @ first.points[first.triangles.repeat(CANVAS_CUTS**2, axis=0)]
        self._corners = {
            skins[0]: corners.reshape(-1, 2),
            skins[1]: corners[:, ::-1].reshape(-1, 2),
        }
        self._reach = float(first.hinge_lengths.mean()) / CANVAS_CUTS / 2

    def draw(self, model: mujoco.MjModel, mesh: Mesh, creases: Sequence[Ints]) -> None:
        hinges = mesh.hinges[np.concatenate([[], *creases]).astype(int), :2]
        for skin in self._skins:
            places, where = np.unique(self._corners[skin].round(6), axis=0, return_inverse=True)
            lines = (
                shapely.line_merge(shapely.multilinestrings(mesh.points[hinges]))
                if len(hinges)
                else None
            )
            near = shapely.dwithin(lines, points := shapely.points(places), self._reach)
            places[near] = shapely.get_coordinates(shapely.shortest_line(points[near], lines))[1::2]
            nearest = KDTree(mesh.points).query(places, k=3)[1]
            vertices, weights = mesh.locate(places, mesh.stars[nearest].reshape(len(places), -1))
            _bind_skin(model, skin, vertices[where.ravel()], weights[where.ravel()])


def _bind_skin(model: mujoco.MjModel, skin: int, vertices: Ints, weights: Floats) -> None:
    """Make each corner of a skin a blend of three vertices. It has one bone for each vertex."""
    order, count = np.argsort(vertices.ravel(), kind="stable"), model.skin_bonenum[skin]
    bones = model.skin_boneadr[skin] + np.arange(count)
    first, counts = model.skin_bonevertadr[bones[0]], np.bincount(vertices.ravel(), None, count)
    model.skin_bonevertadr[bones] = first + np.cumsum(counts) - counts
    model.skin_bonevertnum[bones] = counts
    model.skin_bonevertid[first:][: len(order)] = order // 3
    model.skin_bonevertweight[first:][: len(order)] = weights.ravel()[order]
    model.skin_bonebindpos[bones] = model.skin_vert[model.skin_vertadr[skin] :][: len(vertices)] = 0


def _edge_ribbon(mesh: Mesh) -> tuple[Ints, Floats]:
    """Two thin faces along each edge of the border, each inside a triangle of the sheet."""
    triangles = mesh.triangles[~mesh.in_band]
    turned = np.vstack([np.roll(triangles, shift, axis=1) for shift in range(3)])
    border = set(map(tuple, mesh.border.tolist()))
    turned = turned[[(a, b) in border for a, b, _ in turned.tolist()]]
    lengths = np.linalg.norm(mesh.points[turned[:, 0]] - mesh.points[turned[:, 1]], axis=1)
    inward = np.minimum(1, EDGE_WIDTH * lengths / (2 * Mesh(mesh.points, turned).areas))[:, None]
    a, b, c = np.eye(3)[:, None, :] * np.ones_like(inward)
    inner_a, inner_b = a + inward * (c - a), b + inward * (c - b)
    faces = np.vstack([np.stack([a, b, inner_b], axis=1), np.stack([a, inner_b, inner_a], axis=1)])
    return np.vstack([turned, turned]), faces


def _add_skin(
    spec: mujoco.MjSpec,
    name: str,
    bodies: list[mujoco.MjsBody],
    triangles: Ints,
    weights: Floats,
    lift: float,
) -> mujoco.MjsSkin:
    """One face for each triangle, whose corners have these weights on the triangle's vertices."""
    rest = np.array([body.pos for body in bodies])
    owners, shares = triangles.repeat(3, axis=0), weights.reshape(-1, 3)
    corners, slots = np.nonzero(shares)
    order = np.argsort(owners[corners, slots], kind="stable")
    bones, starts = np.unique(owners[corners, slots][order], return_index=True)
    skin = spec.add_skin(name=name, inflate=lift)
    skin.vert = (weights @ rest[triangles]).ravel()
    skin.face = np.arange(3 * len(triangles))
    skin.bodyname = [bodies[bone].name for bone in bones]
    skin.bindpos, skin.bindquat = rest[bones].ravel(), np.tile([1.0, 0, 0, 0], len(bones))
    skin.vertid = [part.tolist() for part in np.split(corners[order], starts[1:])]
    skin.vertweight = [
        part.tolist() for part in np.split(shares[corners, slots][order], starts[1:])
    ]
    return skin
