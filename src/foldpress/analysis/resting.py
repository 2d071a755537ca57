"""Where its crease law lets a released crease rest, and how far that may bend the paper."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.config.presets import GRAVITY
from foldpress.config.sections import Limits
from foldpress.origami.target import Seam, Target
from foldpress.sheet.crease import left_after
from foldpress.sheet.sheet import Sheet

LYING_DOWN = 2
"""Bending lengths, (D / w)^(1/3). Paper that a crease lifts is down again within this many."""


@dataclass(frozen=True, eq=False)
class Rest:
    """One seam of a released sheet. Angles are radians in the seam's own sense."""

    seam: Seam
    angle: float
    remembered: float
    """The medians of its segments."""
    shallowest: float
    """The least that any of them remembers, or under the reference's rule their median."""
    must_remember: float
    """The least that the law leaves of a fold that was pressed shut."""
    least: float
    most: float
    """The range in which it may rest."""
    shut: float
    """The most at which it may rest if something holds it shut."""
    sag: float
    """The most that the paper's weight can turn it."""
    curvature: float
    """The most that its moment gives the paper beside it, in 1/m."""
    twist: float
    """How much its angle differs from one segment to another."""

    @classmethod
    def of(
        cls,
        seam: Seam,
        segments: Ints,
        angles: Floats,
        sheet: Sheet,
        target: Target,
        limits: Limits,
    ) -> "Rest":
        """`segments` make the seam, and `angles` are those of all the sheet's."""
        material, crease = sheet.material, sheet.material.crease
        remembered = seam.sense * sheet.remembered[segments]
        angle, rest = float(np.median(seam.sense * angles[segments])), float(np.median(remembered))
        compliance = material.hinge_compliance(sheet.mesh.sharp)[segments]
        if crease:
            compliance = compliance + 1 / sheet.state["memory/stiffness"][segments]
        turning = float(np.median(compliance))
        sag = material.areal_density * GRAVITY * target.lever(seam) * turning
        error, pressed = np.radians(
            [limits.max_rest_error_deg, limits.min_closed_angle_deg]
        ).tolist()
        stacked, must_remember = bool(target.stacked_with(seam) or len(target.state.bonds)), -np.inf
        if seam.stepped and crease and not seam.closed:
            # Whatever holds it against its spring bows the panels, whose planes are judged too.
            error += crease.spring_back
            least, most = seam.angle - error, seam.angle + error
        elif not seam.closed:
            # The layers inside an opened fold spring away from the outermost, which sets its angle.
            error = float(np.radians(limits.max_opening_error_deg))
            error += crease.spring_back if crease and target.is_inner(seam) else 0
            least, most = seam.angle - error, seam.angle + error
        elif crease:
            age = sheet.state["memory/age"][segments].max()
            must_remember = (pressed - crease.spring_back) * float(
                left_after(crease.ageing, 0, age)
            )
            # A flap that springs up inside it meets it as one spring meets another: halfway.
            pushed = crease.spring_back * (1 if seam.shared else target.encloses(seam) / 2)
            least = max(rest, must_remember) - pushed - error
            most = (np.pi if stacked else min(np.pi, rest + sag)) + error
        else:
            must_remember = material.retention * pressed
            least = np.radians(limits.min_layered_angle_deg if stacked else limits.min_angle_deg)
            least, most = least - np.pi * (1 - material.retention), 2 * np.pi - least
        curvature = (
            float(np.max(np.abs(angles - sheet.remembered)[segments] / compliance))
            / material.plate_rigidity
        )
        shallowest = float(remembered.min()) if crease else rest
        return cls(
            seam,
            angle,
            rest,
            shallowest,
            must_remember,
            least,
            most,
            max(most, np.pi + error),
            sag,
            curvature,
            float(np.ptp(angles[segments])),
        )


def sprung_bulge(sheet: Sheet, rests: Sequence[Rest], depth: float) -> float:
    """The metres by which spring-back and the sheet's own curl may bulge a facet of some depth.

    An arc of curvature k and length l rises k l^2 / 8 from its chord. No facet is bent more than
    the most strained crease bends it, and its ends turn by no more than the creases have sprung.
    A lone crease also twists its facets, if it is more closed at one end.
    """
    material = sheet.material
    bending_length = (material.plate_rigidity / material.areal_density / GRAVITY) ** (1 / 3)
    length = min(depth, LYING_DOWN * bending_length)
    sprung = max((abs(rest.seam.angle - rest.remembered) for rest in rests), default=0.0)
    curvature = min(max((rest.curvature for rest in rests), default=0.0), 2 * sprung / length)
    twist = min(max((rest.twist for rest in rests), default=0.0), sprung)
    return float(
        (curvature + abs(sheet.curl)) * length**2 / 8 + (len(rests) == 1) * twist * length / 2
    )
