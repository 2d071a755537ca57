"""A MuJoCo model that is built for display alone, and a shot put into it."""

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from foldpress.arrays import Floats
from foldpress.config.hands import HandsKind
from foldpress.physics.hooks import compiling
from foldpress.records.migrations import had_clamp
from foldpress.records.result import Film
from foldpress.viz import style
from foldpress.viz.shot import FIELD_OF_VIEW, Camera, Shot

_GEOM = mujoco.mjtGeom
_TOOL_FACES = 32
GRIP_RADIUS, _LINE_PIXELS = 2e-3, 2
MESHES = 4
"""The first so many meshes and geoms of a display model change in every frame."""


def add_robots(spec: mujoco.MjSpec, film: Film) -> None:
    """The hands and any clamp, if robots folded. The hands' joints are as in the frames."""
    if "joints" in film.frames.columns:
        from foldpress.hands.layout import Layout
        from foldpress.hands.pair import add_clamp, add_hands

        layout = Layout.of([made.motion for made in film.motions], had_clamp(film.frames.header))
        add_hands(spec, HandsKind(**film.settings["hands"]), layout)
        if layout.clamped:
            add_clamp(spec, layout, 2 * film.positions_m[0, :, 2].min())


def display_model(film: Film, width: int, height: int) -> mujoco.MjModel:
    """A table, and loose triangles for the paper's front, its back, its shadow and a flat tool.

    OpenGL draws a triangle from one side only, so the two sides can lie in the same place.
    """
    spec = mujoco.MjSpec()
    look = spec.visual
    look.global_.offwidth, look.global_.offheight, look.global_.fovy = width, height, FIELD_OF_VIEW
    look.quality.offsamples, look.quality.shadowsize = 4, 0
    look.quality.numslices, look.quality.numstacks, look.quality.numquads = 14, 8, 1
    look.headlight.ambient, look.headlight.diffuse = [0.6] * 3, [0.27] * 3
    look.headlight.specular = [0] * 3
    look.map.znear, look.map.zfar, spec.stat.extent = 0.03, 20, 1
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=[0.25, 0.35, -1],
        diffuse=[0.22] * 3,
        specular=[0] * 3,
        castshadow=False,
    )
    spec.add_texture(
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_FLAT,
        rgb1=style.rgba(style.TABLE)[:3],
        rgb2=style.rgba(style.TABLE)[:3],
        width=4,
        height=24,
    )
    parts = {"front": style.FRONT, "back": style.BACK, "shadow": style.SHADOW, "tool": style.TOOL}
    for name, colour in parts.items():
        count = 3 * (_TOOL_FACES if name == "tool" else max(len(m.triangles) for m in film.meshes))
        spec.add_mesh(
            name=name,
            uservert=np.random.default_rng(0).random(3 * count),  # replaced in every frame
            userface=np.arange(count),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        spec.worldbody.add_geom(
            name=name,
            type=_GEOM.mjGEOM_MESH,
            meshname=name,
            rgba=style.rgba(colour),
            contype=0,
            conaffinity=0,
        )
    add_robots(spec, film)
    with compiling():
        model = spec.compile()
    model.geom_pos[:MESHES], model.geom_quat[:MESHES] = 0, [1, 0, 0, 0]
    return model


def pose(model: mujoco.MjModel, data: mujoco.MjData, shot: Shot) -> None:
    """Put a shot's triangles into the display model's meshes, and its robots in their places."""
    data.qpos[: len(shot.joints)] = shot.joints
    mujoco.mj_kinematics(model, data)
    data.geom_xpos[:MESHES], data.geom_xmat[:MESHES] = 0, np.eye(3).ravel()
    tool, tool_normals = np.zeros((_TOOL_FACES, 3, 3)), np.zeros((_TOOL_FACES, 3))
    if len(shot.tool) and not shot.tool_radius:
        hull = ConvexHull(shot.tool)
        faces, outward = shot.tool[hull.simplices], hull.equations[:, :3]
        tool[: len(faces)], tool_normals[: len(faces)] = _facing(faces, outward), outward
    up, smooth = np.broadcast_to([0.0, 0.0, 1.0], shot.corners.shape), shot.corner_normals
    meshes = (
        (shot.corners, smooth),
        (shot.corners[:, ::-1], -smooth[:, ::-1]),
        (_facing(shot.shadow, up[:, 0]) - [0, 0, 2e-4], up),
        (tool, tool_normals.repeat(3, axis=0)),
    )
    for mesh, (corners, normals) in enumerate(meshes):
        for array, start, values in (
            (model.mesh_vert, model.mesh_vertadr[mesh], corners.reshape(-1, 3)),
            (model.mesh_normal, model.mesh_normaladr[mesh], normals.reshape(-1, 3)),
        ):
            array[start : start + len(values)] = values
        first = model.mesh_vertadr[mesh]  # a smaller mesh of an adaptive sheet leaves some over
        model.mesh_vert[first + 3 * len(corners) : first + model.mesh_vertnum[mesh]] = 0


def _facing(corners: Floats, directions: Floats) -> Floats:
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    away = (normals * directions).sum(axis=1) < 0
    return np.where(away[:, None, None], corners[:, ::-1], corners)


def decorate(scene: mujoco.MjvScene, shot: Shot) -> None:
    """Add the remembered edges, the grips and a round tool to a scene."""
    rods = [(ends, 6e-4, style.CREASE) for ends in shot.creases]
    rods += [(ends, 0.0, style.INK) for ends in shot.outline]
    if shot.tool_radius:
        rods.append((shot.tool, shot.tool_radius, style.TOOL))
    balls = [(point, GRIP_RADIUS, style.GRIP) for point in shot.grips]
    balls += [(point, 1.3e-3, style.BASE_GRIP) for point in shot.base_grips]
    for place, radius, colour in (rods + balls)[: scene.maxgeom - scene.ngeom]:
        geom, centre = scene.geoms[scene.ngeom], place.reshape(-1, 3)[0]
        size, tint = np.full(3, radius), np.array(style.rgba(colour), dtype=np.float32)
        mujoco.mjv_initGeom(geom, _GEOM.mjGEOM_SPHERE, size, centre, np.eye(3).ravel(), tint)
        if place.ndim == 2:
            kind = _GEOM.mjGEOM_CAPSULE if radius else _GEOM.mjGEOM_LINE
            mujoco.mjv_connector(geom, kind, radius or _LINE_PIXELS, place[0], place[1])
        scene.ngeom += 1


def aim(view: mujoco.MjvCamera, camera: Camera) -> None:
    view.lookat[:], view.distance = camera.target, camera.distance
    view.azimuth, view.elevation = camera.azimuth, camera.elevation
