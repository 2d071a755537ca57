"""The judge: whether a released sheet is the model that some moves make, whoever folded it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from foldpress.analysis.creases import CreaseMatch
from foldpress.analysis.panels import Panels
from foldpress.analysis.resting import Rest, sprung_bulge
from foldpress.analysis.shape import motions_on
from foldpress.arrays import Floats
from foldpress.collision.layer_order import LayerOrder
from foldpress.collision.proximity import Proximity
from foldpress.config.checking import parse
from foldpress.config.sections import Limits
from foldpress.errors import SettingsError
from foldpress.origami.line import place
from foldpress.origami.target import Target
from foldpress.sheet.bands import band_width
from foldpress.sheet.folding import Pile
from foldpress.sheet.hinges import hinge_angles, wrap
from foldpress.sheet.sheet import Sheet, nearest_line

LEAST_BONDED = 0.5
"""The share of a patch of glue, of all that lies against a panel, that must hold."""


@dataclass(frozen=True)
class Verdict:
    """What the judge found. A figure that could not be measured is NaN, and fails."""

    faults: dict[str, str] = field(repr=False)
    """By the name of its check, a clause for each fault."""
    coverage: float = np.nan
    """The share of the wanted creases' length that is creased, on its line and in its sense."""
    stray: float = np.nan
    """The length of all other creases, as a share of the same."""
    shape_error_m: float = np.nan
    """The largest distance of a vertex from the wanted shape that spring-back does not explain."""
    strain: float = np.nan
    """The largest relative change in the length of an edge."""

    @property
    def passed(self) -> bool:
        return not self.faults

    @property
    def reasons(self) -> list[str]:
        return [f"{clause[0].upper()}{clause[1:]}." for clause in self.faults.values()]


class Fault(NamedTuple):
    check: str
    clause: str


def judge(
    sheet: Sheet,
    moves: Sequence[Mapping[str, Any] | str],
    limits: Mapping[str, Any] | None = None,
) -> Verdict:
    """Judge a sheet that everything has let go of, such as `paper.as_sheet()`, in any pose.

    `moves` are as in the settings' `folds`, and `limits` has keys of their `verdict` section.
    """
    motions = motions_on(sheet, moves)
    if not any(motion.kind in ("fold", "step") for motion in motions):
        raise SettingsError("moves: has no fold among them")
    return Inspection(sheet, Target.after(motions[-1]), parse(Limits, limits, "limits.")).verdict


@dataclass(frozen=True, eq=False)
class Inspection:
    sheet: Sheet
    target: Target
    limits: Limits
    held: bool = False
    """Whether grips are meant to hold the sheet flat, as they do between two motions."""

    @cached_property
    def verdict(self) -> Verdict:
        state, mesh = self.sheet.state, self.sheet.mesh
        if broken := [key for key, values in state.items() if _unusable(key, values)]:
            return Verdict({"numbers": f"the sheet's {broken[0]} are not all numbers"})
        strain = mesh.strain(self._positions)
        checks = [*self._let_go(), *self._creased(), *self._resting(), *self._stacked()]
        checks += self._glued()
        faults: dict[str, str] = {}
        for fault in (*checks, *self._unstrained(strain), *self._shaped()):
            faults.setdefault(*fault)
        return Verdict(faults, self.creases.coverage, self.creases.stray, self._error, strain)

    @cached_property
    def _positions(self) -> Floats:
        return self.sheet.positions if self.sheet.state else self.sheet.lying

    @cached_property
    def creases(self) -> CreaseMatch:
        sheet, tolerance = self.sheet, self.limits.max_misplacement_mm / 1000
        remembered = sheet.remembered if sheet.state else np.zeros(len(sheet.mesh.sharp.hinges))
        if sheet.state and self.target.seams and remembered.any():
            # A crease that is pressed flat may end a hair past flat, and has not been reversed.
            flat = np.abs(remembered) < np.radians(self.limits.max_opening_error_deg)
            past = flat & (remembered * sheet.state["memory/pressed"] < 0)
            middles = sheet.mesh.sharp.points[sheet.mesh.sharp.hinges[past, :2]].mean(axis=1)
            remembered = remembered.copy()
            remembered[past] = np.abs(remembered[past]) * [s.sense for s in self.target.at(middles)]
        if len(sheet.scores) or any(seam.stepped for seam in self.target.seams):
            remembered = self._with_scores(remembered)
        return CreaseMatch(sheet.mesh, remembered, self.target, tolerance)

    def _with_scores(self, remembered: Floats) -> Floats:
        """A score, or a crease that a step has turned, need remember nothing to lie flat or to
        bend within its elastic range. Its angle is judged all the same."""
        sharp, seams, crease = self.sheet.mesh.sharp, self.target.seams, self.sheet.material.crease
        lines = np.reshape([seam.join.flat for seam in seams], (-1, 2, 2))
        own, found = nearest_line(sharp.points[sharp.hinges[:, :2]], lines), remembered.copy()
        scored = np.isin(np.arange(len(own)), self.sheet.scores)
        found[scored & (own < 0)] = 0
        for index in np.flatnonzero((scored | (remembered != 0)) & (own >= 0)):
            seam = seams[own[index]]
            if crease and seam.angle <= crease.yield_angle:
                found[index] = seam.sense
        return found

    def _glued(self) -> Iterator[Fault]:
        state = self.target.state
        wanted = (state.glue[:, None, :2] == state.bonds[:, 0]).all(axis=2).any(axis=1)
        held = self.sheet.state.get("glue/partners", np.full(len(wanted), -1)) >= 0
        for patch in np.unique(state.glue[wanted, 4]):
            if (share := held[own := wanted & (state.glue[:, 4] == patch)].mean()) < LEAST_BONDED:
                at = place(state.glue[own, :2].mean(axis=0))
                yield Fault(f"glue {patch}", f"only {share:.0%} of the glue at {at} holds")

    @cached_property
    def rests(self) -> list[Rest]:
        """Of the seams that have any crease, from the longest."""
        sheet, seams = self.sheet, sorted(self.target.seams, key=lambda seam: -seam.length)
        if not (len(self.creases.made) and sheet.state):
            return []
        last = sheet.state["memory/angles"]  # which knows the sign of a hinge at 180 degrees
        turned = wrap(hinge_angles(self._positions, sheet.mesh.hinges) - last)
        angles = sheet.mesh.by_segment(last + turned)
        return [
            Rest.of(seam, segments, angles, sheet, self.target, self.limits)
            for seam in seams
            if len(segments := self.creases.segments(seam))
        ]

    @cached_property
    def _panels(self) -> Panels:
        return Panels(self.sheet.mesh, self._positions, self.creases.facets, self.target)

    @cached_property
    def _sprung(self) -> dict[int, float]:
        panels = self._panels
        return {f: sprung_bulge(self.sheet, self.rests, panels.depth(f)) for f in panels.of}

    @cached_property
    def _bends(self) -> dict[int, float]:
        """The part of each facet's bulge that spring-back explains."""
        return {
            facet: min(one.bulge, self._sprung[facet]) for facet, one in self._panels.of.items()
        }

    def _flap_range(self, rest: Rest) -> tuple[float, float]:
        """That of the turn between two facets' planes. An arc's end leans 4 rises in a length."""
        facets = self._bends.keys() & rest.seam.join.facets
        lean = sum(4 * self._bends[facet] / self._panels.depth(facet) for facet in facets)
        if rest.seam.closed:  # its own weight can bend a flap down to its base
            return rest.least - lean, rest.shut + lean
        if rest.seam.stepped and not (rest.seam.shared or self.target.is_inner(rest.seam)):
            error = float(np.radians(self.limits.max_rest_error_deg))
            return rest.seam.angle - error, rest.seam.angle + error
        return rest.least, rest.most

    @cached_property
    def _error(self) -> float:
        ranges = {seam: (seam.angle, seam.angle) for seam in self.target.seams}
        ranges |= {rest.seam: self._flap_range(rest) for rest in self.rests}
        below = Pile(self.sheet.mesh, self.target.state).layers_below.max()
        thickness = float(band_width(below, self.sheet.material.collision_radius))
        return max(0.0, self._panels.error(ranges, self._bends) - thickness)

    def _let_go(self) -> Iterator[Fault]:
        count = np.count_nonzero(self.sheet.state.get("grips/stiffness", 0))
        if count and not self.held:
            yield Fault("grips", f"grips still hold {count} of the sheet's vertices")

    def _creased(self) -> Iterator[Fault]:
        creases, seams = self.creases, self.target.seams
        for seam in filter(creases.broken, seams):
            name, own = seam.name, [one.name == seam.name for one in seams]
            if (creases.inverted & creases.near(seam)).any():
                made, wanted = ("mountain", "valley")[:: seam.sense]
                yield Fault(f"sense of {name}", f"{name} is a {made} where a {wanted} is wanted")
                continue
            missing, whole = creases.missing[own].sum(), np.dot(own, [s.length for s in seams])
            part = f"{1000 * missing:.0f}" if missing >= 1e-3 else "a little"
            clause = f"{name} has no crease along {part} of its line's {1000 * whole:.0f} mm"
            yield Fault(f"length of {name}", clause)
        if (others := ~creases.right & ~creases.inverted).any():
            x, y, distance = 1000 * np.append(*creases.furthest(others))
            length = 1000 * self.sheet.mesh.sharp.hinge_lengths[creases.made[others]].sum()
            yield Fault(
                "other creases",
                f"{length:.0f} mm of crease is on no wanted line, as at ({x:.0f}, {y:.0f}) mm of "
                f"the flat sheet, which is {distance:.1f} mm from one",
            )
        elif creases.inverted.any() and not any(map(creases.broken, seams)):
            yield Fault("other creases", "a crease of the wrong sense lies beside a wanted one")

    def _resting(self) -> Iterator[Fault]:
        for rest in self.rests:
            seam, name = rest.seam, rest.seam.name
            if not rest.shallowest >= rest.must_remember:
                yield Fault(
                    f"depth of {name}",
                    f"{name} remembers only {_degrees(rest.shallowest)}, and a crease that "
                    f"was pressed shut remembers {_degrees(rest.must_remember)} or more",
                )
            flap = self._panels.angle(seam) if seam in self._panels.seams else rest.angle
            most = rest.shut if self.held and seam.closed else rest.most
            for what, angle, (low, high) in (
                (name, rest.angle, (rest.least, most)),
                (f"the flap of {name}", flap, self._flap_range(rest)),
            ):
                if not low <= angle <= high:
                    yield Fault(f"angle of {name}", f"{what} rests at {_amiss(rest, angle)}")

    def _stacked(self) -> Iterator[Fault]:
        mesh, positions = self.sheet.mesh, self._positions
        if Proximity(mesh.triangles, mesh.flat).measure(positions, positions).intersections:
            yield Fault("crossing", "layers of paper pass through each other")
        order = LayerOrder(mesh, self.target.state, self.creases.facets, self.target.openings)
        if len(wrong := order.reversed(positions)):
            x, y = 1000 * mesh.points[wrong[0]]
            at = f"({x:.0f}, {y:.0f}) mm of the flat sheet"
            yield Fault("order", f"the layers are in the wrong order, as at {at}")

    def _unstrained(self, strain: float) -> Iterator[Fault]:
        if not (strain <= (most := self.limits.max_strain) or self.held):
            yield Fault("strain", f"the paper is strained by {strain:.1%}, over {most:.1%}")
        panels, limit = self._panels.of, self.limits.max_bulge_mm / 1000
        facet = max(panels, key=lambda facet: panels[facet].bulge - self._sprung[facet])
        if not (bulge := panels[facet].bulge) <= (most := limit + self._sprung[facet]):
            x, y = 1000 * panels[facet].flat[:, :2].mean(axis=0)
            heavy = any(
                not rest.seam.closed and rest.sag * self._panels.depth(facet) > bulge
                for rest in self.rests
                if facet in rest.seam.join.facets and rest.seam.angle
            )
            yield Fault(
                "bulge",
                f"the facet around ({x:.0f}, {y:.0f}) mm of the flat sheet bulges by "
                f"{1000 * bulge:.1f} mm, over {1000 * most:.1f} mm"
                + (": the paper is too soft to bear its own weight there" if heavy else ""),
            )

    def _shaped(self) -> Iterator[Fault]:
        if not (error := 1000 * self._error) <= (most := self.limits.max_misplacement_mm):
            clause = f"a vertex lies {error:.1f} mm from the wanted shape, over {most:g} mm"
            yield Fault("shape", clause)


def _unusable(key: str, values: np.ndarray) -> bool:
    """Paper that has no crease is infinitely stiff there."""
    return bool((np.isnan(values) if key == "memory/stiffness" else ~np.isfinite(values)).any())


def _degrees(angle: float) -> str:
    return f"{np.degrees(angle):z.1f}°"


def _amiss(rest: Rest, angle: float) -> str:
    """An angle that is out of its range, what is wanted, and the cause if that is known."""
    seam, remembers = rest.seam, f"it remembers {_degrees(rest.remembered)}"
    if seam.closed:
        wanted = f"and its law says {_degrees(rest.least)} to {_degrees(min(rest.most, np.pi))}"
        cause = "something holds it " + ("open" if angle < rest.remembered else "shut")
        cause = "the flap points through its base" if angle > np.pi else cause
    else:
        wanted = f"not at {np.degrees(seam.angle):g}°"
        heavy = abs(angle - rest.remembered) <= rest.sag
        cause = "the flap's weight bends it" if heavy else "something holds it there"
    explained = rest.least <= rest.remembered <= rest.most and not seam.stepped
    return f"{_degrees(angle)}, {wanted}: {remembers}" + (f", but {cause}" if explained else "")
