"""Paper that swings about a line as a whole, as it does when it is turned over or opened."""

from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Bools, Floats
from foldpress.origami.line import FoldLine


@dataclass(frozen=True, eq=False)
class Swing:
    """About a level axis at some height above a line."""

    line: FoldLine
    height: float
    moving: Bools

    def turned(self, points: Floats, angle: float) -> Floats:
        """A positive angle takes paper from behind the line up and over it."""
        offsets, heights = self.line.offset(points), points[:, 2] - self.height
        cos, sin = np.cos(angle), np.sin(angle)
        level = self.line.point(self.line.station(points), cos * offsets + sin * heights)
        swung = np.column_stack([level, self.height + cos * heights - sin * offsets])
        return np.where(self.moving[:, None], swung, points)

    def between(self, start: Floats, end: Floats, share: float) -> Floats:
        """A half turn, during which the layers also settle from one pile's steps to the other's."""
        return self.turned(start, share * np.pi) + share * (end - self.turned(start, np.pi))
