"""What the judge allows. It follows from the paper and the wanted model, and from no fold of it."""

from dataclasses import dataclass

import numpy as np

from foldpress.config.sections import Limits
from foldpress.origami.target import Seam, Target
from foldpress.sheet.crease import left_after
from foldpress.sheet.material import Material

PROPPED = 1.5
"""Spring-backs by which a closed crease may open: its own, and half that of a flap inside it, since
two springs meet halfway."""


@dataclass(frozen=True, eq=False)
class Tolerances:
    """Angles are radians in a seam's own sense, and lengths are metres."""

    paper: Material
    target: Target
    limits: Limits

    def _springs(self, seam: Seam) -> bool:
        """Whether spring-back has a say in where a seam rests."""
        return self.target.lies_flat or self.target.is_beside_a_closed_one(seam)

    def memory(self, seam: Seam, age: float) -> tuple[float, float]:
        """The range of what a seam remembers, `age` seconds after it was pressed."""
        if seam.closed:
            pressed = np.radians(self.limits.min_closed_angle_deg)
            if not (crease := self.paper.crease):
                return self.paper.retention * pressed, np.inf
            return (pressed - crease.spring_back) * float(left_after(crease.ageing, 0, age)), np.inf
        if seam.stands or (
            self.target.is_scored(seam) and self.target.is_beside_a_closed_one(seam)
        ):
            return -np.inf, np.inf  # glue, a tuck or the other creases may hold it
        return -self.opening, self.opening

    def angle(self, seam: Seam) -> tuple[float, float]:
        """The range of the turn between the planes of a seam's two facets."""
        limits, spring_back = self.limits, self.paper.spring_back
        if seam.closed:
            layered = self.target.is_among_layers(seam)
            least = np.radians(limits.min_layered_angle_deg if layered else limits.min_angle_deg)
            return least - PROPPED * spring_back, 2 * np.pi - least
        error = np.radians(limits.max_rest_error_deg) if seam.angle else self.opening
        error += spring_back * self._springs(seam)
        return seam.angle - error, seam.angle + error

    @property
    def opening(self) -> float:
        return float(np.radians(self.limits.max_opening_error_deg))

    def bulge(self, facet: int, width: float, curl: float) -> float:
        """That of a facet of some `width`, in a sheet that was made with a `curl` in 1/m.

        An arc whose ends each turn by an angle rises by a quarter of that times its width.
        """
        springs = any(self._springs(s) for s in self.target.seams if facet in s.join.facets)
        turn = self.paper.spring_back * springs + abs(curl) * width / 2
        return self.limits.max_bulge_mm / 1000 + turn * width / 4
