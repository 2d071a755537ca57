"""A copy of a scene that runs without foldpress."""

from pathlib import Path

import mujoco

from foldpress.physics.hooks import compiling
from foldpress.physics.layout import SheetLayout
from foldpress.physics.simulation import Simulation

KEYFRAME = "foldpress"


def standalone(simulation: Simulation) -> tuple[mujoco.MjSpec, mujoco.MjModel]:
    """The scene with its state as a keyframe, no grips, and IPC in place of the guarded step."""
    spec, data = simulation.spec.copy(), simulation.data
    folder = Path(spec.modelfiledir).resolve()
    if any(asset.file for asset in (*spec.meshes, *spec.textures, *spec.hfields)):
        spec.meshdir, spec.texturedir = str(folder / spec.meshdir), str(folder / spec.texturedir)
    spec.option.timestep = simulation.model.opt.timestep
    for name, paper in simulation.papers.items():
        spec.flex(name).ipc, spec.flex(name).radius = True, paper.collision_radius_m
    if (earlier := spec.key(KEYFRAME)) is not None:
        spec.delete(earlier)
    spec.add_key(
        name=KEYFRAME,
        time=data.time,
        qpos=data.qpos,
        qvel=data.qvel,
        act=data.act,
        ctrl=data.ctrl,
        mpos=data.mocap_pos.ravel(),
        mquat=data.mocap_quat.ravel(),
    ).plastic = data.plastic
    with compiling():
        model = spec.compile()
    for name, paper in simulation.papers.items():
        layout = SheetLayout(model, name, paper.sheet.mesh)
        layout.set_material(paper.sheet.material)
        layout.set_creasing(paper.memory.creasing)
    return spec, model
