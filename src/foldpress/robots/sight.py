"""What the expert makes of one observation, and how it turns a wish into an action."""

import numpy as np
from scipy.spatial.transform import Rotation

from foldpress.arrays import Arrays, Floats
from foldpress.origami.line import FoldLine
from foldpress.origami.sequence import Motion
from foldpress.robots.cell import CONTROL_S, STRIDE, TURN
from foldpress.robots.fingertips import TIGHTEST, WIDEST

LEFT, RIGHT = 0, 1
FAST = 0.16
"""A hand's speed through the air, in m/s."""
ARRIVED, ALIGNED = 5e-4, 0.02
"""Metres and radians within which a command is where it was sent."""
EDGE = 0.002
"""Metres. Corners that are this near to the farthest one make an edge with it."""
UP, ORIGIN = np.array([0.0, 0.0, 1.0]), np.zeros(3)


def locate(fold: Motion, seen: Arrays) -> list[float]:
    """Where the sheet's frame is, as x, y and a turn, from the paper that no fold has moved."""
    before, flat = fold.before, seen["flat_m"].astype(float)
    still = np.array([not facet.carried_by for facet in before.facets])[before.facets_at(flat)]
    ideal, actual = flat[still] @ [1, 1j], seen["points_m"][still, :2] @ [1, 1j]
    turn = np.angle(np.vdot(ideal - ideal.mean(), actual - actual.mean()))
    origin = actual.mean() - ideal.mean() * np.exp(1j * turn)
    return [float(origin.real), float(origin.imag), float(turn)]


class Sight:
    """Places are a station along the fold's line, an offset towards the flap, and a height."""

    def __init__(self, fold: Motion, frame: list[float], seen: Arrays) -> None:
        self._fold, self._seen, self.points = fold, seen, seen["points_m"].astype(float)
        self.forces, self.action = seen["forces_n"], np.zeros((2, 7))
        turn, line = Rotation.from_euler("z", frame[2]).as_matrix()[:2, :2], fold.line
        self.line = FoldLine(frame[:2] + turn @ line.origin, turn @ line.along, turn @ line.outward)
        spans = fold.after.spans()
        self.ends, self.layers = (float(spans.min()), float(spans.max())), len(spans)
        corners = fold.after.flap(fold.fold or 0).corners
        reaches = -line.offset(corners)
        farthest = line.station(corners[reaches > reaches.max() - EDGE])
        self.edge = float(farthest.min() + farthest.max()) / 2, float(reaches.max())
        """The station and the offset at which the flap is picked up."""

    def point(self, station: float, offset: float, height: float) -> Floats:
        return np.append(self.line.point(station, offset), height)

    def leaning(self, tilt: float) -> Floats:
        """A hand's axes, with its nail outward and its wrist leaning that way."""
        outward = np.append(self.line.outward, 0)
        along = -np.cos(tilt) * UP - np.sin(tilt) * outward
        across = np.cos(tilt) * outward - np.sin(tilt) * UP
        return np.column_stack([across, np.cross(along, across), along])

    def pose(self, hand: int, key: str = "commands") -> tuple[Floats, Floats]:
        row = self._seen[key][hand].astype(float)
        return row[:3], row[3:12].reshape(3, 3)

    def tip(self, hand: int, tip: Floats = ORIGIN, key: str = "commands") -> Floats:
        position, axes = self.pose(hand, key)
        return position + axes @ tip

    def _lay(self) -> Floats:
        """Where each vertex ideally lay before this fold."""
        before, flat = self._fold.before, self._seen["flat_m"].astype(float)
        return before.on_table(flat, before.facets_at(flat))

    def pinched(self) -> tuple[float, float]:
        """The station and the offset, before folding, of the paper at the left hand's tips."""
        line, table, (position, axes) = self._fold.line, self._lay(), self.pose(LEFT, "hands")
        away = position - self.points
        nearest = np.where(line.offset(table) > 0, np.linalg.norm(away, axis=1), np.inf).argmin()
        station = line.station(table[nearest]) + away[nearest, :2] @ self.line.along
        return float(station), float(line.offset(table[nearest]) - away[nearest] @ axes[:, 2])

    def bite(self) -> float:
        """How far the flap's edge is up the left hand's fingers."""
        line, table, (position, axes) = self._fold.line, self._lay(), self.pose(LEFT, "hands")
        nearest = np.linalg.norm(table - line.point(*self.edge), axis=1).argmin()
        inside = self.edge[1] - line.offset(table[nearest])
        return float((position - self.points[nearest]) @ axes[:, 2] + inside)

    def lip(self, station: float, within: float) -> float:
        """The offset of the outermost paper near a station."""
        near = np.abs(self.line.station(self.points) - station) < within
        return float(self.line.offset(self.points[near]).max(initial=-within))

    def open(self, hand: int, opening: float) -> None:
        self.action[hand, 6] = np.interp(opening, (TIGHTEST, WIDEST), (-1, 1))

    def move(
        self, hand: int, place: Floats, axes: Floats, tip: Floats = ORIGIN, speed: float = FAST
    ) -> bool:
        """Take a point of a hand towards a place, and say whether its command is there."""
        now = self.pose(hand)[1]
        turn = Rotation.from_matrix(axes @ now.T).as_rotvec()
        turned = turn / max(1, np.abs(turn).max() / TURN)
        way = place - self.tip(hand, tip)
        shift = way / max(1, np.linalg.norm(way) / (speed * CONTROL_S))
        shift -= (Rotation.from_rotvec(turned).as_matrix() @ now - now) @ tip
        self.action[hand, :6] = *shift / STRIDE, *turned / TURN
        return bool(np.linalg.norm(way) < ARRIVED and np.linalg.norm(turn) < ALIGNED)
