"""What a user has changed in a compiled model since it was compiled."""

import mujoco
import numpy as np

from foldpress.physics.sleeves import PAPER_BIT, PREFIX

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
    """Give a model the settings of another, which may have sleeves too. Name those that differed.

    `papers` are the bodies of the sheets, which are left as they are.
    """
    changed, ours = [], np.isin(np.arange(target.nbody), papers)
    skipped = {"body": ours, "dof": ours[target.dof_bodyid], "jnt": ours[target.jnt_bodyid]}
    sites = [i for i in range(source.nsite) if not source.site(i).name.startswith(PREFIX)]
    for name in _OPTIONS:
        if not np.array_equal(value := getattr(source.opt, name), getattr(target.opt, name)):
            setattr(target.opt, name, value)
            changed.append(f"opt.{name}")
    for name in dir(target):
        old = getattr(target, name) if name.startswith(_KINDS) else None
        if not isinstance(old, np.ndarray) or name.endswith((*_DERIVED, "dof_length")):
            continue
        if old.dtype.kind == "f" or name.endswith(_SWITCHES) or name == "tex_data":
            new = getattr(source, name)[
                sites if name.startswith("site_") else slice(len(old))
            ].copy()
            new = new & ~PAPER_BIT if name.endswith("conaffinity") else new
            kept = skipped.get(name.partition("_")[0], [])
            new[kept] = old[kept]
            if not np.allclose(new, old, rtol=1e-6, atol=1e-12, equal_nan=True):
                old[:] = new
                changed.append(name)
    return changed
