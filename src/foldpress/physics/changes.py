"""What a user has changed in a compiled model since it was compiled."""

import mujoco
import numpy as np

_KINDS = (
    *("body_", "jnt_", "dof_", "geom_", "site_", "cam_", "light_", "mat_", "pair_", "eq_"),
    *("tendon_", "wrap_", "actuator_", "sensor_", "hfield_", "numeric_", "tex_", "qpos"),
)
_SWITCHES = ("contype", "conaffinity", "condim", "priority", "group", "limited", "active", "matid")
"""The endings of the arrays of whole numbers that are settings, and not the model's structure."""
_DERIVED = (
    "invweight0",
    "subtreemass",
    "M0",
    "acc0",
    "length0",
    "pos0",
    "com0",
    "mat0",
    "dir0",
    "rbound",
    "aabb",
)
_OPTIONS = [name for name in dir(mujoco.MjOption) if not name.startswith("_")]


def copy_changes(source: mujoco.MjModel, target: mujoco.MjModel, papers: np.ndarray) -> list[str]:
    """Give a model the settings of another of the same scene, and name those that differed.

    `papers` are the bodies of the sheets. All that belongs to them is left as it is.
    """
    changed, rows = [], [_users_rows(model, papers) for model in (source, target)]
    for name in _OPTIONS:
        if not np.array_equal(value := getattr(source.opt, name), getattr(target.opt, name)):
            setattr(target.opt, name, value)
            changed.append(f"opt.{name}")
    for name in dir(target):
        old = getattr(target, name) if name.startswith(_KINDS) else None
        if not isinstance(old, np.ndarray) or name.endswith((*_DERIVED, "dof_length")):
            continue
        if old.dtype.kind == "f" or name.endswith(_SWITCHES) or name == "tex_data":
            kind = name.partition("_")[0].removesuffix("0")
            theirs, ours = (one.get(kind, slice(None)) for one in rows)
            new = getattr(source, name)[theirs]
            if not np.allclose(new, old[ours], rtol=1e-6, atol=1e-12, equal_nan=True):
                old[ours] = new
                changed.append(name)
    return changed


def _users_rows(model: mujoco.MjModel, papers: np.ndarray) -> dict[str, np.ndarray]:
    """For each kind of element of which paper has some, which are not the paper's."""
    bodies = ~np.isin(np.arange(model.nbody), papers)
    joints, wraps = bodies[model.jnt_bodyid], model.wrap_type != mujoco.mjtWrap.mjWRAP_JOINT
    wraps[~wraps] = joints[model.wrap_objid[~wraps]]
    return {
        "body": bodies,
        "jnt": joints,
        "dof": bodies[model.dof_bodyid],
        "qpos": joints.repeat(np.diff(model.jnt_qposadr, append=model.nq)),
        "wrap": wraps,
        "tendon": wraps[model.tendon_adr],
    }
