"""Replay stored frames in MuJoCo's web viewer, which needs no screen."""

import itertools
import time

import mujoco
import numpy as np
from mujoco.studio import app, launch_web, viewer_protocol

from foldpress.config.paper import MemoryRules, PaperKind
from foldpress.physics.hooks import compiling
from foldpress.physics.scene import add_sheet
from foldpress.records.result import Film
from foldpress.records.tables import FRAME_RATE
from foldpress.sheet.sheet import Sheet
from foldpress.viz import style
from foldpress.viz.display import add_robots
from foldpress.viz.shot import Camera, Shot


def replay_model(film: Film, camera: Camera) -> mujoco.MjModel:
    """The browser is sent only a state, so the paper is a real sheet here, and the tool a ball."""
    spec = mujoco.MjSpec()
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    spec.stat.center, spec.stat.extent = camera.target, camera.distance / 1.5
    spec.visual.global_.azimuth, spec.visual.global_.elevation = camera.azimuth, camera.elevation
    world, geoms = spec.worldbody, mujoco.mjtGeom
    world.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, dir=[0.25, 0.35, -1], castshadow=False
    )
    world.add_geom(
        type=geoms.mjGEOM_PLANE, size=[2, 2, 0.1], pos=[0, 0, -2e-4], rgba=style.rgba(style.TABLE)
    )
    radius = film.settings.get("tool", {}).get("radius_mm", 1) / 1000
    world.add_body(mocap=True).add_geom(size=[radius, 0, 0], rgba=style.rgba(style.TOOL))
    material = PaperKind(**film.settings["paper"]).material(MemoryRules())
    add_sheet(spec, Sheet(film.mesh, material), support=None, front=style.FRONT, back=style.BACK)
    add_robots(spec, film)
    with compiling():
        return spec.compile()


def serve(film: Film, camera: Camera) -> None:
    """Only this machine can connect, so a remote user forwards the port."""
    model = replay_model(film, camera)
    data = mujoco.MjData(model)
    config = viewer_protocol.ViewerConfig(title="foldpress", gfx="web", private=True)
    print("Open the address below. From another machine, forward its port with ssh -L.", flush=True)
    with launch_web.launch(config, plugins=[app.App()]) as viewer:
        for index in itertools.cycle(range(len(film.frames))):
            if not viewer.is_running():
                return
            joints = Shot.of(film, index).joints
            places = np.vstack([film.frames["tool_position_m"][index], film.positions_m[index]])
            data.qpos[: len(joints)], data.mocap_pos[: len(places)] = joints, places
            data.time = film.frames["time_s"][index]
            viewer.sync(model, data)
            time.sleep(1 / FRAME_RATE)
