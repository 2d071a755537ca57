"""A copy of a scene that runs without foldpress."""

from pathlib import Path

import mujoco
import numpy as np

from foldpress.physics.changes import copy_changes
from foldpress.physics.hooks import compiling
from foldpress.physics.layout import SheetLayout
from foldpress.physics.paper import Paper
from foldpress.physics.simulation import Simulation
from foldpress.physics.sleeves import remove_sleeves

KEYFRAME = "foldpress"


def standalone(simulation: Simulation) -> tuple[mujoco.MjSpec, mujoco.MjModel, list[str]]:
    """The scene with its state as a keyframe, no grips, and IPC in place of the guarded step.

    The model has all that the user has changed since it was compiled. Last come the names of those
    changes that the spec could not take over.
    """
    spec, data = simulation.spec.copy(), simulation.data
    simulation.get_state()  # makes good a reset by MuJoCo
    bare = simulation.bare
    with compiling():
        remove_sleeves(spec)
    folder = Path(spec.modelfiledir).resolve()
    if any(asset.file for asset in (*spec.meshes, *spec.textures, *spec.hfields)):
        spec.meshdir, spec.texturedir = str(folder / spec.meshdir), str(folder / spec.texturedir)
    for name, paper in simulation.papers.items():
        for vertex, origin in enumerate(paper.layout.origins if paper.adapter else ()):
            body = spec.body(f"{name}/{vertex}")
            body.pos, body.mass = (
                origin,
                paper.sheet.mesh.vertex_areas[vertex]
                * paper.placement.sheet.material.areal_density,
            )
        spec.flex(name).ipc, spec.flex(name).radius = True, paper.collision_radius_m
    if (earlier := spec.key(KEYFRAME)) is not None:
        spec.delete(earlier)
    spec.add_key(
        name=KEYFRAME,
        time=data.time,
        qpos=data.qpos[: bare.nq],
        qvel=data.qvel[: bare.nv],
        act=data.act,
        ctrl=data.ctrl,
        mpos=data.mocap_pos.ravel(),
        mquat=data.mocap_quat.ravel(),
    ).plastic = data.plastic
    papers = np.concatenate([paper.layout.bodies for paper in simulation.papers.values()])
    with compiling():
        model = spec.compile()
        for equality in spec.equalities:
            equality.active = bool(data.eq_active[equality.id])
        model.eq_active0[:] = data.eq_active[: model.neq]
        if lost := copy_changes(simulation.model, model, papers):
            spec.copy_back(model)
            model = spec.compile()
            lost = copy_changes(simulation.model, model, papers)
            mujoco.mj_setConst(model, mujoco.MjData(model))
    for name, paper in simulation.papers.items():
        layout = SheetLayout(model, name, paper.sheet.mesh)
        layout.set_material(paper.placement.sheet.material)
        paper.show(layout)
        episode = paper.episode
        layout.vary(episode.stiffness_scale, episode.mass_scale, episode.friction)
        layout.stiffen_contacts()
        paper.write_stiffness(layout)
    return spec, model, lost


def beyond_mjcf(paper: Paper) -> str | None:
    """What a sheet has that only a compiled model can hold."""
    found = {
        "hinge law": paper.sheet.material.law == "hinge",
        "adaptive mesh": paper.sheet.adaptive,
        "grain": paper.sheet.material.grain is not None,
        "soft creases": np.isfinite(paper.memory.creasing.stiffness).any(),
        "soft bands": paper.sheet.mesh.in_band.any(),
        "changed properties": paper.sheet.material != paper.placement.sheet.material,
    }
    return next((what for what, present in found.items() if present), None)
