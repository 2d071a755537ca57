"""What some moves ask of the sheet: an angle and a sense for each side that two facets share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from foldpress.arrays import Floats
from foldpress.origami.line import TOLERANCE, place
from foldpress.origami.motion import Motion
from foldpress.origami.state import SCORE, FoldedSheet, Join, last_on


@dataclass(frozen=True, eq=False)
class Seam:
    """The straight piece of a wanted crease between two facets."""

    join: Join
    fold: int
    """The number of the latest fold that is made along it, from 0."""
    sense: int
    """+1 for a valley seen from the front, and -1 for a mountain."""
    angle: float
    """Radians in its own sense: pi if closed, 0 if unfolded, or else that it is opened to."""
    name: str
    """For messages."""

    @property
    def stands(self) -> bool:
        return 0 < self.angle < np.pi

    @property
    def closed(self) -> bool:
        return self.angle == np.pi

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.join.flat[1] - self.join.flat[0]))

    @cached_property
    def line(self) -> shapely.LineString:
        """In the flat sheet."""
        return shapely.LineString(self.join.flat)


@dataclass(frozen=True, eq=False)
class Target:
    state: FoldedSheet
    seams: tuple[Seam, ...]

    @classmethod
    def after(cls, last: Motion) -> "Target":
        """In a model with steps a crease goes by its place, and in any other by its fold."""
        state, seams = last.after, []
        middles = np.reshape([join.flat.mean(axis=0) for join in state.joins], (-1, 2))
        made = last_on(np.array([crease.ends for crease in state.creases]), middles)
        stepped = last.step.previous if last.step and last.opened else last.step
        for join, own, angle in zip(state.joins, made, state.angles, strict=True):
            fold, at = state.creases[own].fold, place(join.flat.mean(axis=0))
            name = f"the crease at {at}" if stepped or fold == SCORE else f"fold {fold + 1}"
            sense = int(np.sign(angle)) or 2 * state.creases[own].valley - 1
            seams.append(Seam(join, fold, sense, abs(float(angle)), name))
        return cls(state, tuple(seams))

    @cached_property
    def lies_flat(self) -> bool:
        return not any(seam.stands for seam in self.seams)

    def at(self, points: Floats) -> list[Seam]:
        """The seam that is nearest to each point of the flat sheet."""
        tree = shapely.STRtree([seam.line for seam in self.seams])
        return [self.seams[index] for index in tree.nearest(shapely.points(points))]

    def is_beside_a_closed_one(self, seam: Seam) -> bool:
        """Whether either of a seam's facets has a closed crease."""
        return not self._shut_facets.isdisjoint(seam.join.facets)

    @cached_property
    def _shut_facets(self) -> set[int]:
        return {facet for seam in self.seams if seam.closed for facet in seam.join.facets}

    def layers_of(self, seam: Seam) -> list[Seam]:
        """The seams that were folded with one, through all the layers, and have its angle."""
        same = [one for one in self.seams if (one.fold, one.angle) == (seam.fold, seam.angle)]
        return [seam] if seam.fold == SCORE else same

    def bears_a_flap(self, seam: Seam) -> bool:
        """Whether paper hangs on a seam and its other layers alone, and so can turn about them."""
        own = self.layers_of(seam)
        regions = self.state.regions(np.array([one not in own for one in self.seams]))
        return bool(np.ptp(regions[list(seam.join.facets)]))

    def is_scored(self, seam: Seam) -> bool:
        return bool(last_on(self.state.scores, seam.join.flat.mean(axis=0, keepdims=True)) >= 0)

    def is_among_layers(self, seam: Seam) -> bool:
        """Whether other facets lie on, between or under both of a seam's."""
        footprints = [facet.footprint for facet in self.state.facets]
        shared = shapely.intersection(*(footprints[index] for index in seam.join.facets))
        found = shapely.intersects(footprints, shared.buffer(-3 * TOLERANCE, quad_segs=1))
        return bool(found.sum() > 2)
