"""An adaptive sheet slides its vertices over its own surface, so that edges lie where it folds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Arrays, Bools, Floats, Ints
from foldpress.physics.laws import DEEP
from foldpress.sheet.mesh import Mesh
from foldpress.sheet.tracks import Track, Tracker

LARGEST_CHANGE = 1.8e-4
"""Metres by which one change of the mesh may move the surface, as sampled at its vertices and at
the middles of its edges."""
CLOSE_ENOUGH = 1e-4
"""Metres. A track that is this near to its line is left alone."""
STRIDE = 0.2
"""Sides of a triangle that a vertex may slide at once. It then stays within its own triangles."""
LEAST_AREA = 0.01
"""No triangle shrinks below this share of the mean."""
FAR, QUICK_STEP = 5e-4, 1 / 120
"""While a sharp fold's track is more metres than the first from its line, no step is longer than
the second. The mesh changes before each, and so keeps up with the fold."""
TRIES = 3


@dataclass(frozen=True, eq=False)
class Change:
    """The sheet as it is, on another mesh."""

    mesh: Mesh
    positions: Floats
    velocities: Floats
    urgent: bool
    """Whether the fold is so sharp that its track would take long to reach its line."""


class Adapter:
    def __init__(self, mesh: Mesh) -> None:
        self.home = mesh.points
        self.tracks: Ints = np.full(len(mesh.hinges), -1)
        """For each hinge, the number of the fold whose track it is on, or -1."""
        self.made = 0
        """The folds with a lower number have been creased, and their tracks stay."""

    def get_state(self) -> Arrays:
        return {"home": self.home, "tracks": self.tracks, "made": np.array(self.made)}

    def set_state(self, state: Arrays) -> None:
        self.home, self.tracks, self.made = state["home"], state["tracks"], int(state["made"])

    @property
    def hinges(self) -> tuple[Ints, ...]:
        """Those of each track."""
        return tuple(
            np.flatnonzero(self.tracks == number) for number in range(self.tracks.max() + 1)
        )

    def crushed(self, mesh: Mesh, remembers: Bools) -> Bools:
        """The triangles beside the finished creases that a fold is being made across.

        They stand in for a band, and let the layers that the crease joins slide on each other.
        """
        finished = [remembers[hinges].all() for hinges in self.hinges]
        vertices = [np.unique(mesh.hinges[hinges, :2]) for hinges in self.hinges]
        crossing, chosen = np.zeros((2, len(mesh.points)), dtype=bool)
        for own, done in zip(vertices, finished, strict=True):
            crossing[own] |= not done
        crossing[mesh.border] = False  # creases that only meet there do not cross
        for own, done in zip(vertices, finished, strict=True):
            chosen[own] |= done and crossing[own].any()
        return np.asarray(chosen[mesh.triangles].any(axis=1))

    def changes(
        self,
        mesh: Mesh,
        positions: Floats,
        velocities: Floats,
        angles: Floats,
        remembers: Bools,
        held: Ints,
    ) -> Iterator[Change]:
        """Ever smaller steps towards the mesh that suits this shape. None if it has that mesh."""
        if remembers[self.tracks == self.made].any():
            self.home, self.made = mesh.points, self.made + 1
        last, folded = self.tracks == max(self.made - 1, 0), np.abs(angles) > DEEP
        shape = positions, velocities
        if self.made and not remembers[last].all():
            earlier = (self.tracks >= 0) & (self.tracks < self.made - 1)
            tracker = Tracker(mesh, self.home, remembers | earlier, folded, held, last)
            if kinked := tracker.kinked(earlier, FAR):
                return _towards(tracker, kinked, *shape)
            if folded[last].mean() > 0.5:
                return iter(())  # the rest of its loop would be taken for a new fold
        creased = remembers | ((self.tracks >= 0) & (self.tracks < self.made))
        tracker = Tracker(mesh, self.home, creased, folded, held, self.tracks == self.made)
        tracks = tracker.tracks(positions)
        self.tracks = np.where(
            _along(mesh, tracks), self.made, np.where(self.tracks < self.made, self.tracks, -1)
        )
        return _towards(tracker, tracks, *shape)


def _towards(
    tracker: Tracker, tracks: list[Track], positions: Floats, velocities: Floats
) -> Iterator[Change]:
    mesh = tracker.mesh
    sliding = [(t.line, t.vertices[tracker.freedom[t.vertices] > 0]) for t in tracks]
    off = [np.abs(line.offset(mesh.points[own])).max(initial=0) for line, own in sliding]
    if max(off, default=0) < CLOSE_ENOUGH:
        return
    moves = tracker.layout(tracks) - mesh.points
    share, tries = min(1.0, STRIDE * tracker.side / np.abs(moves).max()), 0
    while tries < TRIES and share * np.abs(moves).max() > CLOSE_ENOUGH / 10:
        moved = mesh.moved(mesh.points + share * moves)
        if (moved.areas < np.minimum(mesh.areas, LEAST_AREA * mesh.areas.mean())).any():
            share /= 2
            continue
        corners, weights = mesh.locate(moved.points, mesh.stars)
        carried = [
            np.einsum("vc,vcx->vx", weights, values[corners]) for values in (positions, velocities)
        ]
        if (change := surface_change(mesh, positions, moved, carried[0])) > LARGEST_CHANGE:
            share *= 0.95 * LARGEST_CHANGE / change
            continue
        slid = share * np.abs(moves).max()
        yield Change(moved, carried[0], carried[1], max(off) > FAR and slid < 2 * LARGEST_CHANGE)
        share, tries = share / 3, tries + 1


def surface_change(old: Mesh, before: Floats, new: Mesh, after: Floats) -> float:
    """How far a point of the paper is from where it was, at the vertices and the edges' middles."""
    ends = np.vstack([np.arange(len(before)).repeat(2).reshape(-1, 2), old.edges])
    ends = ends[(old.points != new.points)[ends].any(axis=(1, 2))]
    largest = 0.0
    for (one, here), (other, there) in (
        ((old, before), (new, after)),
        ((new, after), (old, before)),
    ):
        corners, weights = other.locate(one.points[ends].mean(axis=1), other.stars[ends[:, 0]])
        offsets = np.einsum("vc,vcx->vx", weights, there[corners]) - here[ends].mean(axis=1)
        largest = max(largest, float(np.linalg.norm(offsets, axis=1).max(initial=0)))
    return largest


def _along(mesh: Mesh, tracks: list[Track]) -> Bools:
    pairs = [np.sort([t.vertices[:-1], t.vertices[1:]], axis=0).T for t in tracks]
    keys = np.array([len(mesh.points), 1])
    return np.isin(mesh.hinges[:, :2] @ keys, np.vstack([np.empty((0, 2)), *pairs]) @ keys)
