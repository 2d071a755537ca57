"""The files of a LeRobot data set, in its format v3.0, with one episode in each."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldpress.arrays import Arrays
from foldpress.envs.features import Features
from foldpress.records.files import write_text, writing
from foldpress.records.tables import FRAME_RATE

CHUNK = 1000
DATA = "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet"
VIDEO = "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4"
QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
MOST_FRAMES = 200_000
"""The quantiles of a larger set are those of this many frames, drawn at random."""
Stats = dict[str, Any]


@dataclass(frozen=True)
class Episode:
    table: Path
    """Where its rows are now."""
    length: int
    histograms: dict[str, list[list[int]]]
    """For each video and each colour, how many of its sampled pixels have each value."""
    extras: dict[str, Any]
    """Its own columns in `meta/episodes`."""


def data_path(folder: Path, episode: int) -> Path:
    return folder / DATA.format(**_place(episode))


def video_path(folder: Path, camera: str, episode: int) -> Path:
    return folder / VIDEO.format(video_key=camera, **_place(episode))


def write_rows(path: Path, columns: Arrays) -> None:
    """A feature of one number is a scalar, as LeRobot stores it."""
    arrays = {
        key: pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
        if values.size > len(values)
        else pa.array(values.ravel())
        for key, values in columns.items()
    }
    _write(path, pa.table(arrays))


def read_rows(path: Path) -> Arrays:
    """Each column as frames x parts."""
    table = pq.ParquetFile(pa.BufferReader(path.read_bytes())).read().combine_chunks()
    flat = {
        name: getattr(table[name].chunk(0), "values", table[name]) for name in table.column_names
    }
    return {name: np.asarray(values).reshape(len(table), -1) for name, values in flat.items()}


def write_set(folder: Path, episodes: Sequence[Episode], features: Features, task: str) -> None:
    """Put the `episodes` in their places, number their frames through, and write the metadata."""
    total, start, rows, stats = sum(one.length for one in episodes), 0, [], []
    sample, random = list[Arrays](), np.random.default_rng(0)
    for number, episode in enumerate(episodes):
        columns, index = read_rows(episode.table), start + np.arange(episode.length)[:, None]
        if not np.array_equal(columns.get("index", ()), index):
            write_rows(data_path(folder, number), columns := columns | {"index": index})
        if episode.table != data_path(folder, number):
            episode.table.unlink()
        stats.append({key: _stats(values) for key, values in columns.items()})
        stats[-1] |= _picture_stats([episode], features)
        rows.append(_episode_row(number, start, episode, stats[-1], task))
        kept, start = random.random(episode.length) < MOST_FRAMES / total, start + episode.length
        sample.append({key: values[kept] for key, values in columns.items()})
    pooled = {
        key: _stats(np.vstack([one[key] for one in sample])) | _pooled([one[key] for one in stats])
        for key in columns
    }
    write_text(folder / "meta/stats.json", json.dumps(pooled | _picture_stats(episodes, features)))
    _write(folder / "meta/episodes/chunk-000/file-000.parquet", pa.Table.from_pylist(rows))
    _write(folder / "meta/tasks.parquet", _tasks(task))
    info = {"codebase_version": "v3.0", "robot_type": "foldpress", "fps": FRAME_RATE}
    info |= {"total_episodes": len(rows), "total_frames": total, "total_tasks": 1}
    info |= {"chunks_size": CHUNK, "data_files_size_in_mb": 100, "video_files_size_in_mb": 200}
    info |= {"splits": {"train": f"0:{len(rows)}"}, "data_path": DATA, "video_path": VIDEO}
    info |= {"features": _described(columns, features)}
    write_text(folder / "meta/info.json", json.dumps(info, indent=2))


def _place(episode: int) -> dict[str, int]:
    return {"chunk_index": episode // CHUNK, "file_index": episode % CHUNK}


def _write(path: Path, table: Any) -> None:
    with writing(path) as temporary, temporary.open("wb") as file:
        pq.write_table(table, file)


def _episode_row(
    number: int, start: int, episode: Episode, stats: dict[str, Stats], task: str
) -> dict[str, Any]:
    row = {"episode_index": number, "tasks": [task], "length": episode.length}
    row |= {"dataset_from_index": start, "dataset_to_index": start + episode.length}
    row |= {f"data/{key}": value for key, value in _place(number).items()}
    span = _place(number) | {"from_timestamp": 0.0, "to_timestamp": episode.length / FRAME_RATE}
    row |= {f"videos/{camera}/{key}": span[key] for camera in episode.histograms for key in span}
    row |= {f"stats/{key}/{name}": own[name] for key, own in stats.items() for name in own}
    return row | {"meta/episodes/chunk_index": 0, "meta/episodes/file_index": 0} | episode.extras


def _stats(values: np.ndarray) -> Stats:
    values = values.astype(float)
    found = {name: getattr(values, name)(axis=0) for name in ("min", "max", "mean", "std")}
    found |= dict(zip(QUANTILES, np.quantile(values, [*QUANTILES.values()], axis=0), strict=True))
    return {name: one.tolist() for name, one in found.items()} | {"count": [len(values)]}


def _pooled(parts: list[Stats]) -> Stats:
    """All but the quantiles, which do not follow from those of the parts."""
    names = "min", "max", "mean", "std", "count"
    low, high, means, stds, counts = (np.array([part[name] for part in parts]) for name in names)
    mean = np.average(means, 0, counts[:, 0])
    std = np.sqrt(np.average(stds**2 + (means - mean) ** 2, 0, counts[:, 0]))
    values = low.min(axis=0), high.max(axis=0), mean, std, counts.sum(axis=0)
    return {name: one.tolist() for name, one in zip(names, values, strict=True)}


def _picture_stats(episodes: Sequence[Episode], features: Features) -> dict[str, Stats]:
    """For each colour, from 0 to 1."""
    stats = {}
    for camera in features.cameras:
        counts = np.sum([episode.histograms[camera] for episode in episodes], axis=0)
        levels = np.broadcast_to(np.arange(256) / 255, counts.shape)
        shares = {"min": 0, "max": 1} | QUANTILES
        values = np.quantile(levels, [*shares.values()], 1, method="inverted_cdf", weights=counts)
        mean = np.average(levels, 1, counts)
        std = np.sqrt(np.average((levels - mean[:, None]) ** 2, 1, counts))
        found = dict(zip(shares, values, strict=True)) | {"mean": mean, "std": std}
        stats[camera] = {name: one.reshape(3, 1, 1).tolist() for name, one in found.items()}
        stats[camera]["count"] = [sum(episode.length for episode in episodes)]
    return stats


def _tasks(task: str) -> Any:
    """LeRobot reads this with pandas, and takes the task from the index."""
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
    return pa.table({"task_index": [0], "task": [task]}, metadata={"pandas": json.dumps(pandas)})


def _described(columns: Arrays, features: Features) -> dict[str, Any]:
    described: dict[str, Any] = {
        key: {
            "dtype": values.dtype.name,
            "shape": values.shape[1:],
            "names": features.names.get(key),
        }
        for key, values in columns.items()
    }
    for camera, (_, shape) in features.cameras.items():
        sides = ("height", "width", "channels")
        video: dict[str, Any] = dict(zip(sides, shape, strict=True)) | {"fps": FRAME_RATE}
        video |= {"codec": "h264", "pix_fmt": "yuv420p", "is_depth_map": False}
        info = {f"video.{key}": value for key, value in video.items()} | {"has_audio": False}
        described[camera] = {"dtype": "video", "shape": shape, "names": sides, "info": info}
    return described
