"""All that is known of earlier formats: what brings their records up to today's."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from foldpress.arrays import Arrays, Floats, Ints, unnest
from foldpress.records.files import FORMAT, Header


def upgrade_checkpoint(header: Header, arrays: Arrays) -> None:
    """Add what a sheet of an earlier format lacks.

    Format 1 has no bands, curl or real creases, and format 2 no membrane that follows its stress.
    """
    if header["format"] == FORMAT:
        return
    header |= {"curl": [0.0, 0], "adaptive": False} | header
    for key in [key for key in arrays if key.endswith("memory/remembered")]:
        memory = key.removesuffix("remembered")
        arrays.setdefault(f"{memory}rest_angles", arrays[key])
        arrays.setdefault(f"{memory}stiffness", np.full(len(arrays[key]), np.inf))
    if "sheet/positions" in arrays:
        arrays["sheet/stiffening"] = np.zeros((len(arrays["mesh/triangles"]), 3))


def upgrade_scene(header: Header, now: dict[str, Any]) -> list[str]:
    """Describe a run's scene as today's program builds it, and name the sheets whose law differs.

    Before format 3 every paper had a linear membrane, and the reference's crease law unless it was
    given another. Format 1 says nothing of its papers or their poses.
    """
    if header["format"] == FORMAT:
        return []
    lawless = [{key: paper[key] for key in paper if key != "crease"} for paper in now["papers"]]
    then = header["scene"] = now | {"papers": lawless} | header["scene"]
    changed = []
    for name, paper, stored in zip(now["meshes"], now["papers"], then["papers"], strict=False):
        stored["slack"] = paper["slack"]
        if "crease" in paper and "crease" not in stored:
            stored["crease"] = paper["crease"]
            changed.append(name)
    return changed


def upgraded_run(
    run: Arrays, fresh: Arrays, parts: Sequence[tuple[int, int]], own_law: Sequence[str]
) -> Arrays:
    """The state of a run of an earlier format, completed from that of its scene at the start.

    Such a run may lack the last sleeves. `parts` are the pieces of the engine's state, each with
    its size and its share for one particle of a sleeve. The sheets `own_law` keep their law.
    """
    lacking = len(fresh["ties/anchors"]) - len(run.get("ties/anchors", ()))
    state = (
        fresh
        | run
        | ({key: fresh[key] for key in fresh if key.startswith("ties/")} if lacking else {})
    )
    for key in ("guard", "engine/multipliers", "engine/contact_ages"):
        state[key] = np.append(run[key], fresh[key][len(run[key]) :])
    state["engine/integration"] = _widened(
        run["engine/integration"], fresh["engine/integration"], parts, lacking
    )
    state["felt"] = state["sensors"]
    for name in {key.rsplit("/", 2)[0] for key in run if key.endswith("/grips/targets")}:
        grips = unnest(f"{name}/grips", run)
        held = (grips["stiffness"] * grips["limits"] > 0)[:, None]
        state[f"{name}/reached"] = np.where(held, grips["targets"], np.inf)
    return state | {f"papers/{name}/episode/reference_law": np.array(True) for name in own_law}


def _widened(old: Floats, new: Floats, parts: Sequence[tuple[int, int]], lacking: int) -> Floats:
    kept = [np.arange(size) < size - lacking * share for size, share in parts]
    widened = new.copy()
    widened[np.concatenate(kept)] = old
    return widened


def motion_numbers(frames: Arrays) -> Ints:
    """In format 1 every motion is a fold, and has no column of its own."""
    return np.asarray(frames.get("motion", frames["fold"]))


def had_clamp(header: Header) -> bool:
    """In format 2, a clamp held the sheet that robots folded."""
    return bool(header.get("format") == 2)
