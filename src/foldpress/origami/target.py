"""What some moves ask of the sheet: an angle and a sense for each side that two facets share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from foldpress.arrays import Floats
from foldpress.origami.line import TOLERANCE, place
from foldpress.origami.opening import Opening
from foldpress.origami.sequence import Motion
from foldpress.origami.state import FoldedSheet, Join, last_on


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
    stepped: bool = False
    """Whether the model has had a step, after which a crease goes by its place."""
    shared: bool = False
    """Whether it is in a loop of panels, around a vertex or through glue, and such loops have
    closed creases. It cannot turn alone, and so must follow their spring-back."""

    @property
    def name(self) -> str:
        at = place(self.join.flat.mean(axis=0))
        return f"the crease at {at}" if self.stepped or self.fold < 0 else f"fold {self.fold + 1}"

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
    openings: tuple[Opening, ...]

    @classmethod
    def after(cls, last: Motion) -> "Target":
        state, seams = last.after, []
        middles = np.reshape([join.flat.mean(axis=0) for join in state.joins], (-1, 2))
        made = last_on(np.array([crease.ends for crease in state.creases]), middles)
        looped = np.zeros(len(middles), dtype=bool)
        if last.step:
            from foldpress.origami.linkage import Linkage  # SciPy is slow to import

            linkage = Linkage(state, 0)
            looped = last_on(linkage.ends[linkage.looped], middles) >= 0
        springs = bool((np.abs(state.angles[looped]) == np.pi).any())
        for join, own, angle, loop in zip(state.joins, made, state.angles, looped, strict=True):
            crease = state.creases[own]
            opened = [
                o.angle for o in last.openings if len(o.facets.intersection(join.facets)) == 1
            ]
            sense = int(np.sign(angle)) or 2 * crease.valley - 1
            size = min(opened, default=abs(float(angle))) if angle else 0.0
            seams.append(
                Seam(join, crease.fold, sense, size, bool(last.step), bool(loop and springs))
            )
        return cls(state, tuple(seams), last.openings)

    def at(self, points: Floats) -> list[Seam]:
        """The seam that is nearest to each point of the flat sheet."""
        tree = shapely.STRtree([seam.line for seam in self.seams])
        return [self.seams[index] for index in tree.nearest(shapely.points(points))]

    def encloses(self, seam: Seam) -> bool:
        """Whether any layer lies between a folded seam's two facets."""
        lower, upper = seam.join.facets
        return any(lower < index < upper for index in self.stacked_with(seam))

    def is_inner(self, seam: Seam) -> bool:
        """Whether another layer of the same fold is wrapped around a seam."""
        (lower, upper), stacked = seam.join.facets, set(self.stacked_with(seam))
        return any(
            other.join.facets[0] < lower and upper < other.join.facets[1]
            for other in self.seams
            if other.fold == seam.fold and stacked.issuperset(other.join.facets)
        )

    def stacked_with(self, seam: Seam) -> list[int]:
        """The other facets that lie on, between or under both of a seam's."""
        footprints = [facet.footprint for facet in self.state.facets]
        shared = shapely.intersection(*(footprints[index] for index in seam.join.facets))
        found = shapely.intersects(footprints, shared.buffer(-3 * TOLERANCE, quad_segs=1))
        return [index for index in np.flatnonzero(found).tolist() if index not in seam.join.facets]

    def lever(self, seam: Seam) -> float:
        """The first moment of all the paper about a seam's line, over that line's creased length.

        Times the weight per area, it bounds the moment per length of any weight that hangs on it.
        """
        (start, end), facets = seam.join.table, self.state.facets
        across = (end - start)[::-1] * [-1, 1] / seam.length
        centres: Floats = shapely.get_coordinates(shapely.centroid([f.footprint for f in facets]))
        moments = np.abs((centres - start) @ across) * [facet.footprint.area for facet in facets]
        own = [s for s in self.seams if s.fold == seam.fold and (s is seam or s.fold >= 0)]
        return float(moments.sum()) / sum(s.length for s in own)
