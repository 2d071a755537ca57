"""`foldpress demos`: episodes as a LeRobot data set, in its format v3.0.

Each episode has files of its own, and its row of metadata is written last. So a run that is cut
short keeps all the episodes that it has finished. The next one records the rest.
"""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldpress.arrays import Arrays
from foldpress.envs.running import Setup, factory, in_parallel
from foldpress.errors import SettingsError
from foldpress.records.files import write_text, writing
from foldpress.records.tables import FRAME_RATE
from foldpress.viz.video import video_writer

CHUNK = 1000
DATA = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
VIDEO = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
OURS = Path("meta/foldpress")
ROBOT = ("hands", "commands", "joints", "forces_n", "sensors")
SHEET = ("keypoints_m", "own_keypoints_m", "sheet_frame")
"""The observations that are joined into `observation.state`, and into `environment_state`."""
_PIXELS_APART = 8


def record(setup: Setup, seeds: Sequence[int], jobs: int, folder: Path) -> str:
    factory(setup.policy)
    for key, space in setup.env().observation_space.items():
        if key.endswith(("_depth", "_segmentation")) or (
            _is_picture(space) and np.gcd(2, space.shape[:2]).min() < 2
        ):
            raise SettingsError(
                f"cameras: {key} cannot be a video, which needs colour and even sides"
            )
    recipe = json.dumps(asdict(setup) | {"first_seed": seeds[0]}, indent=2)
    if (stored := folder / OURS / "recipe.json").exists():
        if stored.read_text(encoding="utf-8") != recipe:
            raise SettingsError(
                f"--out {folder}: was recorded with other settings, as {stored} says"
            )
    elif folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise SettingsError(f"--out {folder}: is not empty, and was left as it is")
    write_text(stored, recipe)
    missing = [index for index in range(len(seeds)) if not _row_path(folder, index).exists()]
    in_parallel(partial(_record, setup, folder, seeds[0]), missing, jobs)
    rows: list[dict[str, Any]] = []
    while (path := _row_path(folder, len(rows))).exists():
        rows.append(json.loads(path.read_bytes()))
    _finish(setup, folder, rows)
    won = sum(row["success"] for row in rows)
    return f"{folder} has {len(rows)} episodes, of which {won} succeed. {len(missing)} are new."


def _is_picture(values: Any) -> bool:
    return bool(values.dtype == np.uint8)


def _row_path(folder: Path, episode: int) -> Path:
    return folder / OURS / f"episode-{episode:06d}.json"


def _place(episode: int) -> dict[str, int]:
    return {"chunk_index": episode // CHUNK, "file_index": episode % CHUNK}


def _record(setup: Setup, folder: Path, first_seed: int, episode: int) -> None:
    rows: list[Arrays] = []
    feeds, samples = dict[str, Any](), dict[str, list[np.ndarray]]()
    with ExitStack() as stack:
        for seen, action, reward, last, info in setup.episode(first_seed + episode):
            for name, picture in ((k, v) for k, v in seen.items() if _is_picture(v)):
                key = f"observation.images.{name.removesuffix('_colour')}"
                if key not in feeds:
                    path = folder / VIDEO.format(video_key=key, **_place(episode))
                    feeds[key], samples[key] = (
                        stack.enter_context(video_writer(path, seekable=True)),
                        [],
                    )
                feeds[key](picture)
                samples[key].append(picture[::_PIXELS_APART, ::_PIXELS_APART].reshape(-1, 3) / 255)
            parts = {"observation.state": ROBOT, "observation.environment_state": SHEET}
            row = {k: [seen[n].ravel() for n in names if n in seen] for k, names in parts.items()}
            rows.append(
                {key: np.concatenate(values) for key, values in row.items() if values}
                | {
                    "action": np.asarray(action, np.float32),
                    "next.reward": np.array(reward, np.float32),
                }
                | {"next.done": np.array(last), "next.success": np.array(info["is_success"])}
            )
    frames = np.arange(len(rows))
    columns = {key: np.array([row[key] for row in rows]) for key in rows[0]}
    columns |= {"timestamp": (frames / FRAME_RATE).astype(np.float32), "frame_index": frames}
    columns |= {"episode_index": 0 * frames + episode, "task_index": 0 * frames}
    _write(
        folder / DATA.format(**_place(episode)),
        pa.table({k: _column(v) for k, v in columns.items()}),
    )
    stats = {
        key: _stats(np.vstack(pixels)[:, :, None, None], len(rows))
        for key, pixels in samples.items()
    }
    stats |= {
        key: _stats(values.reshape(len(rows), -1), len(rows)) for key, values in columns.items()
    }
    summary = {"seed": first_seed + episode, "success": bool(rows[-1]["next.success"])}
    write_text(
        _row_path(folder, episode), json.dumps(summary | {"length": len(rows), "stats": stats})
    )


def _column(values: np.ndarray) -> Any:
    flat = pa.array(values.ravel())
    return flat if values.ndim == 1 else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])


def _stats(values: np.ndarray, count: int) -> dict[str, Any]:
    found = {
        name: getattr(values.astype(float), name)(axis=0) for name in ("min", "max", "mean", "std")
    }
    return {name: one.tolist() for name, one in found.items()} | {"count": [count]}


def _pooled(parts: list[dict[str, Any]]) -> dict[str, Any]:
    low, high, means, stds, counts = (np.array([part[key] for part in parts]) for key in parts[0])
    mean = np.average(means, 0, counts[:, 0])
    std = np.sqrt(np.average(stds**2 + (means - mean) ** 2, 0, counts[:, 0]))
    values = low.min(axis=0), high.max(axis=0), mean, std, counts.sum(axis=0)
    return {key: one.tolist() for key, one in zip(parts[0], values, strict=True)}


def _write(path: Path, table: Any) -> None:
    with writing(path) as temporary, temporary.open("wb") as file:
        pq.write_table(table, file)


def _finish(setup: Setup, folder: Path, rows: list[dict[str, Any]]) -> None:
    """Number the frames through all the episodes, and write the metadata."""
    task, total, episodes = (
        f"Fold the paper: {setup.name.rpartition('/')[2].partition('-')[0]}",
        0,
        [],
    )
    cameras = [key for key in rows[0]["stats"] if key.startswith("observation.images.")]
    for index, row in enumerate(rows):
        path, length, place = folder / DATA.format(**_place(index)), row["length"], _place(index)
        table = pq.ParquetFile(pa.BufferReader(path.read_bytes())).read()
        if "index" not in table.column_names:
            _write(path, table := table.append_column("index", pa.array(total + np.arange(length))))
        episode = {"episode_index": index, "tasks": [task], "length": length}
        episode |= {"dataset_from_index": total, "dataset_to_index": (total := total + length)}
        episode |= {f"data/{key}": value for key, value in place.items()}
        span = place | {"from_timestamp": 0.0, "to_timestamp": length / FRAME_RATE}
        episode |= {f"videos/{camera}/{key}": span[key] for camera in cameras for key in span}
        episode |= {
            f"stats/{k}/{name}": v for k, one in row["stats"].items() for name, v in one.items()
        }
        episode |= {"meta/episodes/chunk_index": 0, "meta/episodes/file_index": 0}
        episodes.append(episode | {"seed": row["seed"], "success": row["success"]})
    _write(folder / "meta/episodes/chunk-000/file-000.parquet", pa.Table.from_pylist(episodes))
    # LeRobot reads this with pandas, and takes the task from the index.
    columns = [
        {
            "name": name,
            "field_name": name,
            "pandas_type": kind,
            "numpy_type": held,
            "metadata": None,
        }
        for name, kind, held in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ]
    pandas = {"index_columns": ["task"], "column_indexes": [], "columns": columns}
    tasks = pa.table({"task_index": [0], "task": [task]}, metadata={"pandas": json.dumps(pandas)})
    _write(folder / "meta/tasks.parquet", tasks)
    stats = {key: _pooled([row["stats"][key] for row in rows]) for key in rows[0]["stats"]}
    write_text(folder / "meta/stats.json", json.dumps(stats))
    info = {"codebase_version": "v3.0", "robot_type": "foldpress", "fps": FRAME_RATE}
    info |= {"total_episodes": len(rows), "total_frames": total, "total_tasks": 1}
    info |= {"chunks_size": CHUNK, "data_files_size_in_mb": 100, "video_files_size_in_mb": 200}
    info |= {"splits": {"train": f"0:{len(rows)}"}, "data_path": DATA, "video_path": VIDEO}
    write_text(
        folder / "meta/info.json",
        json.dumps(info | {"features": _features(setup, table)}, indent=2),
    )


def _features(setup: Setup, table: Any) -> dict[str, Any]:
    features = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        width = getattr(column.type, "list_size", 1)
        kind = np.dtype(getattr(column.type, "value_type", column.type).to_pandas_dtype()).name
        features[name] = {"dtype": kind, "shape": [width], "names": None}
    for name, space in setup.env().observation_space.items():
        if _is_picture(space):
            height, width, channels = space.shape
            video = {"height": height, "width": width, "channels": channels, "fps": FRAME_RATE}
            video |= {"codec": "h264", "pix_fmt": "yuv420p", "is_depth_map": False}
            features[f"observation.images.{name.removesuffix('_colour')}"] = {
                "dtype": "video",
                "shape": space.shape,
                "names": ["height", "width", "channels"],
                "info": {f"video.{key}": value for key, value in video.items()}
                | {"has_audio": False},
            }
    return features
