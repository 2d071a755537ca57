"""`foldpress demos`: record episodes, and go on with a set that is not finished.

Each episode has files of its own, and a note of them in `meta/foldpress` that is written last. So
a run that is cut short keeps all the episodes that it has finished, and the next records the rest.
"""

import hashlib
import inspect
import json
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import pyarrow as pa

from foldpress.envs import lerobot
from foldpress.envs.features import STATE, Features
from foldpress.envs.running import Setup
from foldpress.errors import SettingsError
from foldpress.pipeline.pool import in_parallel
from foldpress.pipeline.provenance import code_digest
from foldpress.records.files import write_text
from foldpress.records.tables import FRAME_RATE
from foldpress.viz.video import video_writer

OURS = Path("meta/foldpress")
PI0_STATE = 32
"""The most numbers that LeRobot's pi0 and SmolVLA take as a state."""
_PIXELS_APART = 8
Note = dict[str, Any]


def record(
    setup: Setup, seeds: Sequence[int], jobs: int, folder: Path, state: Sequence[str]
) -> str:
    """Fill `folder` with an episode for each of the `seeds`, and say what it then holds.

    `state` chooses what is in `observation.state`.
    """
    setup.source()
    features = Features(setup.env().unwrapped, state)
    _claim(folder, setup, _recipe(setup, seeds[0], features))
    begun = [int(path.stem.rpartition("-")[2]) + 1 for path in _note_paths(folder)]
    numbers = range(max([len(seeds), *begun]))
    missing = [number for number in numbers if not _finished(folder, number)]
    try:
        in_parallel(partial(_record, setup, features, folder, seeds[0]), missing, jobs)
    finally:
        for path in [*folder.rglob(".*.part.*")]:  # LeRobot would read these too
            path.unlink(missing_ok=True)
    episodes = [one for number in numbers if (one := _finished(folder, number))]
    _check_policy(folder, setup)
    lerobot.write_set(folder, episodes, features, setup.env().unwrapped.task.description)
    won, width = sum(one.extras["success"] for one in episodes), len(features.names[STATE])
    hint = f"\nIts state has {width} numbers, and pi0 takes {PI0_STATE}. Choose them with --state."
    counts = f"{len(episodes)} episodes, of which {won} succeed. {len(missing)} are new."
    return f"{folder} has {counts}" + hint * (width > PI0_STATE)


def _recipe(setup: Setup, first_seed: int, features: Features) -> dict[str, Any]:
    """All that the episodes of one set share, apart from the policy's files."""
    env = setup.env().unwrapped
    model, methods = env.simulation.model, inspect.getmembers(type(env.task), inspect.isfunction)
    files = {Path(inspect.getfile(one)) for _, one in methods}
    task = b"".join(sorted(file.read_bytes() for file in files if file.is_file()))
    mujoco.mj_saveModel(model, None, binary := np.empty(mujoco.mj_sizeModel(model), np.uint8))
    return {
        "version of foldpress": code_digest("foldpress.envs.folding"),
        "environment": setup.name,
        "--set": setup.options,
        "task": hashlib.sha256(task).hexdigest(),
        "--policy": Path(setup.policy).name,
        "--first-seed": first_seed,
        "--state": features.names[STATE],
        "scene": hashlib.sha256(binary.tobytes()).hexdigest(),
    }


def _claim(folder: Path, setup: Setup, recipe: dict[str, Any]) -> None:
    """Refuse a folder that has anything but episodes of the same recipe and policy."""
    stored = folder / OURS / "recipe.json"
    if folder.exists() and not stored.exists() and (folder.is_file() or any(folder.iterdir())):
        raise SettingsError(f"--out {folder}: is not empty, and was left as it is")
    if _note_paths(folder):
        before = _read(stored) or {}
        for key in (key for key in recipe if before.get(key) != recipe[key]):
            raise _mixed(folder, f"another {key}, as {stored} says")
        _check_policy(folder, setup)
    else:
        for path in [*folder.glob("videos/*/*/*.mp4")]:  # of an episode that was never finished
            path.unlink()
    write_text(stored, json.dumps(recipe, indent=2))


def _check_policy(folder: Path, setup: Setup) -> None:
    for note in filter(None, map(_read, _note_paths(folder))):
        for name in setup.source().changed(note["policy_files"]):
            raise _mixed(folder, f"another policy, since {name} has changed")


def _mixed(folder: Path, what: str) -> SettingsError:
    return SettingsError(f"--out {folder}: was recorded with {what}. Record into another folder.")


def _note_paths(folder: Path) -> list[Path]:
    return [*(folder / OURS).glob("episode-" + "[0-9]" * 6 + ".json")]


def _own(folder: Path, episode: int, suffix: str) -> Path:
    return folder / OURS / f"episode-{episode:06d}{suffix}"


def _read(path: Path) -> Note | None:
    with suppress(OSError, ValueError):
        return dict(json.loads(path.read_bytes()))
    return None


def _finished(folder: Path, number: int) -> lerobot.Episode | None:
    """None if any of its files is missing or cut short."""
    if not (note := _read(_own(folder, number, ".json"))):
        return None
    table = _own(folder, number, ".parquet")
    table = table if table.exists() else lerobot.data_path(folder, number)
    with suppress(OSError, pa.ArrowException):
        sizes = {
            key: lerobot.video_path(folder, key, number).stat().st_size for key in note["sizes"]
        }
        if sizes == note["sizes"] and len(lerobot.read_rows(table)["action"]) == note["length"]:
            return lerobot.Episode(table, note["length"], note["histograms"], note["extras"])
    return None


def _record(setup: Setup, features: Features, folder: Path, first_seed: int, number: int) -> None:
    """Its rows wait outside `data` until they are numbered, so that the set can always be read."""
    rows, histograms = [], {key: np.zeros((3, 256), np.int64) for key in features.cameras}
    videos = {key: lerobot.video_path(folder, key, number) for key in features.cameras}
    with ExitStack() as stack:
        feeds = {
            key: stack.enter_context(video_writer(path, seekable=True))
            for key, path in videos.items()
        }
        for seen, action, reward, last, info in setup.episode(first_seed + number):
            for key, (name, _) in features.cameras.items():
                feeds[key](seen[name])
                sample = seen[name][::_PIXELS_APART, ::_PIXELS_APART].reshape(-1, 3)
                histograms[key] += [np.bincount(colour, minlength=256) for colour in sample.T]
            outcome = {"reward": np.float32(reward), "done": last, "success": info["is_success"]}
            outcome = {f"next.{key}": value for key, value in outcome.items()}
            rows.append(features.numbers(seen) | {"action": action} | outcome)
        _own(folder, number, ".json").unlink(missing_ok=True)
    frames = np.arange(len(rows))
    columns = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    columns |= {"timestamp": (frames / FRAME_RATE).astype(np.float32), "frame_index": frames}
    columns |= {"episode_index": 0 * frames + number, "task_index": 0 * frames}
    lerobot.write_rows(_own(folder, number, ".parquet"), columns)
    note = {
        "length": len(rows),
        "extras": {
            "seed": first_seed + number,
            "success": info["is_success"],
            "fault": info["fault"],
        },
        "sizes": {key: path.stat().st_size for key, path in videos.items()},
        "histograms": {key: counts.tolist() for key, counts in histograms.items()},
        "policy_files": setup.source().files,
    }
    write_text(_own(folder, number, ".json"), json.dumps(note))
