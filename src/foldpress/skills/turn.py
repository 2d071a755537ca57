"""Carry the whole pile, or an unfolding flap, through a half turn."""

from dataclasses import dataclass, replace

import numpy as np

from foldpress.arrays import Floats
from foldpress.hands.holds import beside_crease, ease
from foldpress.origami.line import FoldLine
from foldpress.skills.skill import Skill, Work
from foldpress.skills.swing import Swing

SWING_S = 2.0
"""The time for the half turn."""
LAID_S = 0.2
"""That for which the sheet is then held where it was laid."""
HEADROOM = 0.01
"""Metres that paper in the air keeps from the table."""
RAISING = 0.15
"""The share of a turn in which the sheet is lifted off the table, and that in which it is laid."""


@dataclass(kw_only=True)
class Turn(Skill):
    def command(self, work: Work, interval: float) -> None:
        jig, made, share = work.jig, work.jig.made, self.elapsed / SWING_S
        if made.motion.kind == "turn":
            jig.shape(_turning(made.motion.line, jig.lying, jig.landed, share))
        else:
            height = jig.lying[beside_crease(made.before.mesh, made.fold.crease), 2].max() / 2
            swing = Swing(made.fold.line, height, made.moving)
            jig.shape(swing.between(jig.lying, jig.landed, ease(share)))
        self.done = self.elapsed >= SWING_S + LAID_S


def _turning(line: FoldLine, start: Floats, end: Floats, share: float) -> Floats:
    """The sheet turns about its own middle, high enough to clear the table, as it travels."""
    offsets = line.offset(start)
    axis = replace(line, origin=line.point(0.0, (offsets.min() + offsets.max()) / 2))
    swing = Swing(axis, start[:, 2].max() / 2, np.ones(len(start), dtype=bool))
    turned = ease((share - RAISING / 2) / (1 - RAISING))
    raised = HEADROOM * ease(min(share, 1 - share) / RAISING)
    lift = raised + np.ptp(offsets) / 2 * np.sin(np.pi * turned)
    return np.asarray(swing.between(start, end, turned) + np.array([0, 0, lift]))
