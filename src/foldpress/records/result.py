"""A variant's folder under results/, read back."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from foldpress.arrays import Bools, Floats, Ints
from foldpress.errors import RecordError, as_path
from foldpress.origami.blank import flat_sheet
from foldpress.origami.by_hand import by_hand
from foldpress.origami.motion import Motion
from foldpress.origami.sequence import motions_of
from foldpress.records.files import Header, read_summary
from foldpress.records.migrations import had_clamp, motion_numbers
from foldpress.records.tables import Log
from foldpress.sheet.folding import MeshFold, MeshMotion, folds_among, on_mesh
from foldpress.sheet.mesh import Mesh


def mesh_header(mesh: Mesh) -> Header:
    """Frames carry their mesh, so that one file is enough to draw them."""
    header = {"points_m": mesh.points.tolist(), "triangles": mesh.triangles.tolist()}
    return header if mesh.origins is None else header | {"origins_m": mesh.origins.tolist()}


@dataclass(frozen=True, eq=False)
class Film:
    """The frames of a run, or of the part of one that led to a failure."""

    frames: Log

    @classmethod
    def read(cls, path: Path) -> "Film":
        return cls(Log.read(path, "frames"))

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.frames.header["settings"])

    @cached_property
    def mesh(self) -> Mesh:
        stored = self.frames.header["mesh"]
        origins = np.array(stored["origins_m"]) if "origins_m" in stored else None
        triangles = np.array(stored["triangles"], dtype=np.int64)
        return Mesh(np.array(stored["points_m"]), triangles, origins)

    @cached_property
    def planned(self) -> tuple[Motion, ...]:
        """The motions of the moves as they are written."""
        return motions_of(flat_sheet(self.settings["sheet"]), self.settings["folds"])

    @cached_property
    def motions(self) -> list[MeshMotion]:
        """Those that the hands made."""
        robots = self.settings.get("hands", {}).get("kind", "grips") != "grips"
        free = robots and not had_clamp(self.frames.header)
        return on_mesh(self.mesh, by_hand(self.planned) if free else self.planned)

    @cached_property
    def folds(self) -> list[MeshFold]:
        return folds_among(self.motions)

    @cached_property
    def motion_indices(self) -> Ints:
        """For each frame, its place in `motions`."""
        return motion_numbers(self.frames.columns) - 1

    def frames_of(self, fold: int) -> Bools:
        """The frames in which one of `folds` is made."""
        made = [index for index, one in enumerate(self.motions) if one.motion.kind == "fold"]
        return np.asarray(self.motion_indices == made[fold])

    @cached_property
    def positions_m(self) -> Floats:
        """Frames x vertices x 3."""
        return np.asarray(self.frames["positions_m"]).reshape(len(self.frames), -1, 3)

    @cached_property
    def points_m(self) -> Floats:
        """Where each vertex is on the flat sheet: frames x vertices x 2."""
        shape = (len(self.frames), len(self.mesh.points), 2)
        points = self.frames.columns.get("points_m")
        return np.broadcast_to(self.mesh.points, shape) if points is None else points.reshape(shape)

    def index_at(self, time: float) -> int:
        """The frame that is nearest to a time."""
        return int(np.abs(self.frames["time_s"] - time).argmin())


@dataclass(frozen=True, eq=False)
class Result(Film):
    """A finished variant: `summary`, and the columns of `frames` and `steps` as NumPy arrays."""

    steps: Log
    summary: dict[str, Any]
    name: str


def load_result(folder: str | Path) -> Result:
    """Read `results/<variant>`, and check that its files are whole and belong together."""
    folder = as_path("folder", folder)
    summary = read_summary(folder / "summary.json")
    logs = {kind: Log.read(folder / f"{kind}.parquet", kind) for kind in ("frames", "steps")}
    for kind, log in logs.items():
        if log.header.get("state") != summary["state"]:
            raise RecordError(f"{folder / kind}.parquet: is from another run than summary.json")
    return Result(logs["frames"], logs["steps"], summary, folder.resolve().name)
