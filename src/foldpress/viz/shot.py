"""One frame of a film as things to draw, and the camera that looks at it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.records.result import Film
from foldpress.sheet.hinges import hinge_angles
from foldpress.sheet.tools import PARKED, tool_core

FIELD_OF_VIEW = 30.0  # degrees, from top to bottom
_LIGHT = np.array([0.25, 0.35, -1.0])
HAND_LENGTH = 0.08
SHARP = np.radians(50)
"""A hinge that is bent further is drawn as an edge, though it remembers nothing."""


def _sticks(hands: Floats) -> Floats:
    """Each hand's tips and wrist, from the frames' column of their poses."""
    poses = hands.reshape(-1, 13)
    return np.stack([poses[:, :3], poses[:, :3] - HAND_LENGTH * poses[:, 5:12:3]], axis=1)


@dataclass(frozen=True, eq=False)
class Camera:
    """MuJoCo's free camera: it looks along the azimuth and the elevation, in degrees."""

    target: Floats
    distance: float
    azimuth: float
    elevation: float

    @classmethod
    def framing(
        cls, film: Film, video: dict[str, Any], aspect: float, frames: Any = slice(None)
    ) -> "Camera":
        """Keep some frames in view. Unless told otherwise, look obliquely at the first crease."""
        points = film.positions_m[frames].reshape(-1, 3)
        if "hands" in film.frames.columns:  # the pinch's whole way, and a hand over the sheet
            pinch = _sticks(film.frames["hands"][frames])[::2].reshape(-1, 3)
            points = np.vstack([points, pinch, points + np.array([0, 0, HAND_LENGTH / 2])])
        outward = (film.folds[0] if film.folds else film.motions[0].motion).line.outward
        facing = np.degrees(np.arctan2(-outward[1], -outward[0])) - 60
        azimuth = facing if video["azimuth_deg"] is None else video["azimuth_deg"]
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        axes = cls(centre, 1, azimuth, video["elevation_deg"]).axes
        view = (points - centre) @ axes.T
        middle = (view.min(axis=0) + view.max(axis=0)) / 2 * [1, 1, 0]
        view, slope = view - middle, np.tan(np.radians(FIELD_OF_VIEW / 2))
        needed = 1.08 * np.abs(view[:, :2] / [aspect, 1]).max(axis=1) / slope - view[:, 2]
        distance = float(needed.max()) / video["zoom"]
        return cls(centre + middle @ axes, distance, azimuth, video["elevation_deg"])

    @property
    def axes(self) -> Floats:
        """Rows: right, up, forward."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        forward = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
        right = np.array([np.sin(turn), -np.cos(turn), 0])
        return np.array([right, np.cross(right, forward), forward])

    def project(self, points: Floats) -> Floats:
        """Screen coordinates, from -1 at the bottom of the picture to 1 at its top."""
        view = (points - self.target) @ self.axes.T
        depth = np.maximum(view[..., 2:] + self.distance, 1e-3)
        return np.asarray(view[..., :2] / depth / np.tan(np.radians(FIELD_OF_VIEW / 2)))


@dataclass(frozen=True, eq=False)
class Shot:
    layers: Ints
    """Each triangle's rank in the pile that the motion leaves."""
    corners: Floats
    """Triangles x 3 x 3."""
    fans: Ints
    """For each corner, a number that it shares with those that the paper joins it to smoothly."""
    creases: Floats
    """The ends of the remembered edges."""
    outline: Floats
    """Those of the edges that are drawn as fine lines."""
    grips: Floats
    base_grips: Floats
    tool: Floats
    """The points of the tool's core. None are there while it is parked."""
    tool_radius: float
    joints: Floats
    hands: Floats
    """The robots' joints, and each hand as a stick from its tips. Grips have neither."""

    @classmethod
    def of(cls, film: Film, index: int, *, bare: bool = False) -> "Shot":
        """A `bare` one shows the paper alone, with a fine line along its border and creases."""
        frames, mesh, positions = film.frames, film.mesh_at(index), film.positions_at(index)
        made, held = film.motion_at(index), frames["held"][index, : len(positions)] & (not bare)
        robots = "joints" in frames.columns
        centre = frames["tool_position_m"][index]
        core, radius = np.empty((0, 3)), 0.0
        if tuple(centre) != PARKED and not bare:
            tool = film.settings["tool"]
            core, radius = tool_core(
                tool["shape"], tool["radius_mm"] / 1000, made.motion.line.along
            )
        remembers = frames["remembered_deg"][index, : len(mesh.hinges)] != 0
        creases = positions[mesh.hinges[remembers, :2]]
        moving = made.fold.moving if made.motion.fold is not None else np.ones_like(held)
        return cls(
            made.after.facets,
            positions[mesh.triangles],
            mesh.fans(~remembers & (np.abs(hinge_angles(positions, mesh.hinges)) < SHARP)),
            creases[:0] if bare else creases,
            np.vstack([creases, positions[mesh.border]]) if bare else creases[:0],
            positions[held & moving],
            positions[held & ~moving],
            centre + core,
            radius,
            frames["joints"][index] if robots else np.empty(0),
            _sticks(frames["hands"][index]) if robots else np.empty((0, 2, 3)),
        )

    @property
    def normals(self) -> Floats:
        a, b, c = self.corners.transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        return np.asarray(normals / np.linalg.norm(normals, axis=1, keepdims=True))

    @property
    def corner_normals(self) -> Floats:
        """The mean of each corner's fan, by area, so that only creases show as edges."""
        a, b, c = self.corners.transpose(1, 0, 2)
        sums = np.zeros((self.fans.max() + 1, 3))
        np.add.at(sums, self.fans, np.cross(b - a, c - a)[:, None])
        return np.asarray((sums / np.linalg.norm(sums, axis=1, keepdims=True))[self.fans])

    @property
    def shadow(self) -> Floats:
        """The triangles cast onto the table. This costs far less than a shadow map."""
        return np.asarray(self.corners + self.corners[..., 2:] * _LIGHT)
