"""How far apart the study's runs are, from their records alone."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from foldpress.arrays import Floats
from foldpress.errors import RecordError
from foldpress.records.result import Film
from foldpress.records.tables import Log
from foldpress.sheet.cross_section import CrossSection
from foldpress.sheet.folding import MeshFold

TOLERANCE_MM = 1.0
"""VBD has converged if its last refinement moves the section less than this, in every frame."""


def section_distance(fold: MeshFold, first: Floats, second: Floats) -> tuple[float, float]:
    """The largest and the root-mean-square distance between the flap's sections in two shapes.

    Each point of the paper is compared with itself, so sliding along the curve counts too. The
    offset is linear along a segment, from a to b, so its mean square is (a.a + a.b + b.b) / 3.
    """
    section = CrossSection(fold)
    flat = section.segments(fold.mesh.flat)[section.flap]
    lengths = np.linalg.norm(flat[:, 1] - flat[:, 0], axis=1)
    one, other = (section.segments(shape, in_place=True) for shape in (first, second))
    offsets = (one - other)[section.flap]
    a, b = offsets[:, 0], offsets[:, 1]
    square = np.average((a * a + a * b + b * b).sum(axis=1) / 3, weights=lengths)
    return float(np.linalg.norm(offsets, axis=2).max()), float(np.sqrt(square))


def compare(mujoco: Path, refinements: Sequence[Path], target: Path) -> None:
    """Log the distance of each VBD run from the next finer one, and of the finest from MuJoCo."""
    films = [Film.read(path) for path in (*refinements, mujoco)]
    if any(film.settings != films[-1].settings for film in films):
        raise RecordError(f"{mujoco.parent}: has runs of different settings. Delete it and rerun.")
    times, fold = films[-1].frames["time_s"], films[-1].folds[0]
    held = int(np.abs(times - films[-1].settings["release_s"]).argmin())
    pairs, columns = [], []
    for first, second in pairwise(films):
        shapes = zip(first.positions_m, second.positions_m, strict=True)
        largest, rms = 1000 * np.array([section_distance(fold, a, b) for a, b in shapes]).T
        columns.append(largest)
        pairs.append(
            {
                "labels": [film.frames.header["label"] for film in (first, second)],
                "held_mm": largest[held],
                "end_mm": largest[-1],
                "end_rms_mm": rms[-1],
                "worst_mm": largest.max(),
            }
        )
    changes = [pair["worst_mm"] for pair in pairs[:-1]]
    header = {
        "runs": [_facts(film) for film in films],
        "pairs": pairs,
        "tolerance_mm": TOLERANCE_MM,
        "converged": bool(changes and changes[-1] < TOLERANCE_MM),
    }
    Log(header, {"time_s": times, "largest_mm": np.transpose(columns)}).write(target, "distances")


def _facts(film: Film) -> dict[str, Any]:
    frames = film.frames
    return {key: frames.header[key] for key in ("label", "engine", "wall_s")} | {
        "strain": max(film.mesh.strain(positions) for positions in film.positions_m),
        "angle_deg": np.degrees(CrossSection(film.folds[0]).measure(film.positions_m[-1]).angle),
        "remembered_deg": np.abs(frames["remembered_deg"][-1]).max(),
        "frames_intersecting": int(np.count_nonzero(frames["intersections"])),
    }
