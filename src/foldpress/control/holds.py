"""Where the grips and the supports hold the paper during one fold, and the way they carry it."""

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.config.sections import Gripping
from foldpress.physics.paper import Paper
from foldpress.sheet.cross_section import CrossSection
from foldpress.sheet.folding import MeshFold, Pile

FREE_LENGTH = 0.045
"""Metres of paper that are left free on each side of the line, to form the loop."""
FREE_SHARE = 0.7
"""On a narrow flap or base, the share of its depth that is left free instead."""
GRIP_SPACING, SUPPORT_SPACING = 0.03, 0.04  # m
SHARP_FLAP, SHARP_BASE = 0.9, 1.2
"""The tangent of the angle below which the end of a flap or a base is a sharp wedge. A square's
diagonal has such a base at both ends, whose tips would slip out from under the tool."""
HOVER = 0.12
"""The gripped part waits for the tool this share of the free length above the base."""


def ease(share: float) -> float:
    """Rise from 0 to 1 with no jump in speed, and stay within those bounds."""
    share = min(1.0, max(0.0, share))
    return share * share * (3 - 2 * share)


class Holds:
    """The held vertices of one fold, chosen from its geometry, and their targets."""

    def __init__(self, fold: MeshFold, paper: Paper, settings: Gripping) -> None:
        self._fold, self._paper, self._settings = fold, paper, settings
        offsets, self.force = fold.offsets, settings.force_n or 0.0
        flap_free = min(FREE_LENGTH, FREE_SHARE * offsets.max())
        base_free = min(flap_free, -FREE_SHARE * offsets.min())
        self.grips = _spread(fold, offsets, flap_free, GRIP_SPACING)
        self.supports = _spread(fold, -offsets, base_free, SUPPORT_SPACING)
        # A wedge of base that lifted with the flap could not be tucked under again.
        self.supports = np.union1d(self.supports, _along_wedges(fold, flap=False))
        self.supports = np.union1d(self.supports, _loose_edges(fold))
        clamps = np.union1d(_near_earlier_creases(fold), _along_wedges(fold, flap=True))
        self.clamps = np.setdiff1d(clamps, self.supports)
        """Further holds on the base, which close as pressing begins."""
        self._arc = 1.6 * base_free
        self._hover = HOVER * flap_free
        self._radius = paper.sheet.material.collision_radius
        self.base = self._resting(fold.before, self.supports)
        self.clamped = self._resting(fold.before, self.clamps)
        self._lying = self._resting(fold.before, self.grips)
        self._landed = self._resting(fold.after, self.grips)

    def _resting(self, pile: Pile, vertices: Ints) -> Floats:
        """Where vertices lie in a pile. Layers get twice their standoff, so none is squeezed."""
        heights = self._radius * (1 + 2 * pile.layers_below[vertices])
        return np.column_stack([pile.table[vertices], heights])

    def carried(self, turn: float, lowered: float) -> Floats:
        """The grips' targets, with the flap turned by `turn` radians and lowered from 0 to 1.

        The paper around the line is thought of as a circular arc of fixed length, so the targets
        never stretch it, and after a half turn they are straight above their folded places.
        """
        line, half = self._fold.line, self._arc / 2
        beyond, lift = self._fold.offsets[self.grips] - half, self._lying[:, 2] - self._radius
        offset = -half + self._arc * np.sinc(turn / np.pi)
        height = self._radius + self._arc * np.sin(turn / 2) * np.sinc(turn / (2 * np.pi))
        offsets = offset + beyond * np.cos(turn) - lift * np.sin(turn)
        heights = height + beyond * np.sin(turn) + lift * np.cos(turn)
        heights += lowered * (self.waiting(0)[:, 2] - (self._radius + 2 * self._arc / np.pi - lift))
        return np.column_stack([line.point(self._fold.stations[self.grips], offsets), heights])

    def waiting(self, down: float) -> Floats:
        """The grips' targets while the tool works: from hovering (0) to down on the base (1)."""
        return np.asarray(self._landed + np.array([0, 0, (1 - down) * self._hover]))


def _beside_crease(fold: MeshFold) -> Ints:
    """The vertices of the crease and of the base's first row."""
    hinges = fold.mesh.hinges[fold.crease]
    return np.unique(hinges[fold.offsets[hinges] <= 0])


def _near_earlier_creases(fold: MeshFold) -> Ints:
    """The base around an earlier crease, which would make the sheet kink beside the line.

    On the line itself only the bottom layer is held. Those inside it have to draw back.
    """
    near, points = _beside_crease(fold), fold.before.table
    meetings = near[fold.on_earlier_crease[near] & (fold.offsets[near] == 0)]
    distances = np.linalg.norm(points[near, None] - points[meetings], axis=2)
    close = distances.min(axis=1, initial=np.inf) < FREE_LENGTH
    lowest = fold.before.layers_below[near] == 0
    return np.asarray(near[close & ((fold.offsets[near] < 0) | lowest)])


def _loose_edges(fold: MeshFold) -> Ints:
    """The edge of an earlier flap that ends beside the line. It would prop the loop open."""
    ends = fold.mesh.border
    offsets, stations = fold.offsets[ends], fold.stations[ends]
    beside = ((offsets <= 0) & (offsets > -FREE_LENGTH / 3)).all(axis=1)
    edge = np.unique(ends[beside & (np.ptp(stations, axis=1) > 3 * np.ptp(offsets, axis=1))])
    return np.asarray(edge[fold.before.layers_below[edge] > 0])


def _along_wedges(fold: MeshFold, *, flap: bool) -> Ints:
    """The base up to the line, where the flap or the base ends in a wedge too narrow to loop."""
    near = _beside_crease(fold)
    wanted = np.zeros(len(near), dtype=bool)
    for end, inward in zip(fold.extent, (1, -1), strict=True):
        slope = CrossSection(fold, end + inward * 0.005).widths[flap] / 0.005
        if slope < (SHARP_FLAP if flap else SHARP_BASE):
            wanted |= slope * np.abs(fold.stations[near] - end) < FREE_LENGTH / 3
    return np.asarray(near[wanted])


def _spread(fold: MeshFold, depths: Floats, free: float, spacing: float) -> Ints:
    """Vertices at least `free` deep, or else the four deepest, spread about `spacing` apart."""
    candidates = np.flatnonzero((depths > min(free, np.sort(depths)[-4]) - 1e-9) & (depths > 0))
    points = fold.mesh.points[candidates]
    chosen = [int(depths[candidates].argmax())]
    distances = np.linalg.norm(points - points[chosen[0]], axis=1)
    while distances.max() > (spacing if len(chosen) >= 4 else 0):
        chosen.append(int(distances.round(9).argmax()))
        distances = np.minimum(distances, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return candidates[chosen]
