"""The paper's stiffness in its own plane, which follows its stress.

A mesh can bend across its edges only if they get shorter, as chords do, so stiff triangles lock a
tight loop. This membrane is soft while it bears nothing. It stiffens in each direction by its
stress there over a limiting strain, so that whatever the load, the strain stays under that limit.
The limit is small where the paper is flat, and has room for the chords where it is bent.

IPC's contact is only as stiff as the triangles that it acts on. So where the paper is squeezed, a
step is also given the paper's full stiffness against any change from the shape at its start.
"""

import mujoco
import numpy as np

from foldpress.arrays import Floats
from foldpress.compiled import kernel
from foldpress.physics.layout import SheetLayout
from foldpress.sheet.material import Material

SOFTEST = 1e6
"""The stiffness with no stress over the plate rigidity, per square metre."""
STIFFEST = 10.0
"""Times the paper's membrane stiffness, which is then about that of real paper."""
FLAT_STRAIN = 0.003
"""The limiting strain of a triangle that is not bent."""
PER_BEND = 0.125
"""What a bend adds to it, per square radian. That is 1 - cos(angle / 2), a chord's shortfall."""
BENT_STRAIN = 0.009
"""The limit of the most bent ones. A step may pass it a little, and the judge allows 0.01."""
BANDED_STRAIN = 0.008
"""The same in a sheet with bands, which slip in jerks, so that steps pass it by more."""
OVERSHOT = 0.005
"""A step that strains a triangle this far beyond its limit is taken again."""
FULL_SQUEEZE = 1.0
"""Newtons on a vertex, from which its triangles have the full stiffness."""


class Membrane:
    def __init__(self, layout: SheetLayout) -> None:
        self._layout = layout
        self.stiffening: Floats = np.zeros((len(layout.sides), 3))
        """For each triangle, the xx, yy and xy parts of what its stress adds, in N/m."""
        self.trial = self.stiffening
        """The same, as the present attempt at a step has changed it."""
        self.braced = False
        """Whether all of it counts as squeezed, as in a halved step, a tangle or a press."""

    def begin(self, *, braced: bool) -> None:
        self.trial, self.braced = self.stiffening, braced

    def matrices(self, material: Material, squeezes: Floats) -> tuple[Floats, Floats]:
        """Each triangle's matrix, and the one that resists a change within the step."""
        layout = self._layout
        if not material.slack:
            return layout.membranes.copy(), np.zeros_like(layout.membranes)
        soft = SOFTEST * material.plate_rigidity / material.membrane_stiffness
        own = layout.membranes * np.minimum(1, soft / layout.shares)[:, None]
        own += _forms(self.trial, layout.to_strains, layout.areas)
        squeezed = np.minimum(1, squeezes[layout.side_ends].max(axis=(1, 2)) / FULL_SQUEEZE)
        firm = np.maximum(squeezed, self.braced) * np.maximum(0, 1 - soft / layout.shares)
        return own, layout.membranes * firm[:, None]

    def follow(self, material: Material, data: mujoco.MjData, step: float, bends: Floats) -> bool:
        """Stiffen by the stress that a step has left, and say whether that step overshot.

        `bends` are the hinges' angles, apart from those of creases.
        """
        layout = self._layout
        strains = np.einsum(
            "tij,tj->ti", layout.to_strains, layout.stretches(data, step)[0][layout.sides]
        )
        strains[layout.shares < 1] = 0  # a band gives way by design
        soft, most = SOFTEST * material.plate_rigidity, STIFFEST * material.membrane_stiffness
        limits = FLAT_STRAIN + PER_BEND * layout.by_side(bends**2, 0).sum(axis=1)
        limits = np.minimum(limits, BANDED_STRAIN if (layout.shares < 1).any() else BENT_STRAIN)
        self.trial, worst = _stiffening(self.trial, strains, limits, soft, most)
        return worst > OVERSHOT


@kernel
def _forms(stiffening: Floats, to_strains: Floats, areas: Floats) -> Floats:
    """The engine's matrices, in which a strain E stores tr(E S E) / 2 per area."""
    forms = np.zeros((len(areas), 6))
    for t in range(len(areas)):
        (xx, yy, xy), e, place = stiffening[t], to_strains[t], 0
        for i in range(3):
            for j in range(i, 3):
                form = (
                    xx * e[0, i] * e[0, j] + yy * e[1, i] * e[1, j] + (xx + yy) * e[2, i] * e[2, j]
                )
                form += xy * (e[2, i] * (e[0, j] + e[1, j]) + e[2, j] * (e[0, i] + e[1, i]))
                forms[t, place], place = 2 * areas[t] * form, place + 1
    return forms


@kernel
def _stiffening(
    before: Floats, strains: Floats, limits: Floats, soft: float, most: float
) -> tuple[Floats, float]:
    """Also the most strain beyond its limit, among the triangles that can still stiffen."""
    after, worst = np.zeros_like(before), 0.0
    for t in range(len(before)):
        (a, b, c), (xx, yy, xy) = before[t], strains[t]
        along, across = (soft + a) * xx + c * xy, (soft + b) * yy + c * xy
        shear = (soft + (a + b) / 2) * xy + c * (xx + yy) / 2
        turn, radius = (
            np.arctan2(shear, (along - across) / 2) / 2,
            np.hypot(shear, (along - across) / 2),
        )
        for sign, x, y in ((1, np.cos(turn), np.sin(turn)), (-1, -np.sin(turn), np.cos(turn))):
            stress = (along + across) / 2 + sign * radius
            added = min(most, max(0.0, abs(stress) / limits[t] - soft))
            after[t, 0] += added * x * x
            after[t, 1] += added * y * y
            after[t, 2] += added * x * y
            had = soft + a * x * x + b * y * y + 2 * c * x * y
            worst = max(worst, limits[t] * ((soft + added) / had - 1))
    return after, worst
