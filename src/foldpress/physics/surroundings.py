"""The solids around one sheet: how near they come to it, and what its pressers do to it."""

import math
from dataclasses import dataclass

import mujoco

from foldpress.arrays import Floats
from foldpress.physics.contact import CONTACT_RANGE, Approach, LoadedSheet, Push, Touch
from foldpress.physics.fixtures import Fixture, find_support
from foldpress.physics.paper import Paper
from foldpress.physics.pressers import Part, find_presser, part_of
from foldpress.physics.shapes import is_fixed
from foldpress.physics.sleeves import Sleeve


@dataclass(frozen=True, eq=False)
class Nearest:
    """A solid, its distance from the paper's mid-surface, and the paper's nearest point."""

    clearance: float = math.inf
    name: str = ""
    point: Floats | None = None


def nearest_of(found: list[Nearest]) -> Nearest:
    return min(found, key=lambda one: one.clearance, default=Nearest())


@dataclass(frozen=True, eq=False)
class Sighting:
    """One sheet's solids at the end of an attempt."""

    approaches: list[Approach]
    """Those of its pressers."""
    moving: Nearest
    fixture: Nearest
    near: set[int]
    """The flexes of the moving solids that are at the paper."""


def _near(found: dict[Part, Approach]) -> set[int]:
    return {part.flex for part, approach in found.items() if math.isfinite(approach.clearance)}


class Surroundings:
    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        paper: Paper,
        fixtures: list[Fixture],
        sleeves: list[Sleeve],
    ) -> None:
        self._data, self._paper, self._fixtures = data, paper, fixtures
        support = paper.placement.support
        self._support = None if support is None else find_support(model, fixtures, support)
        self.pressers = [find_presser(model, data, n, sleeves) for n in paper.placement.press]
        named = {part.flex for presser in self.pressers for part in presser.parts}
        moving = [part_of(model, sleeve) for sleeve in sleeves if not is_fixed(model, sleeve.geom)]
        self._others = [part for part in moving if part.flex not in named]
        """The moving geoms that are no pressers of this sheet. They make no creases."""
        self._conaffinity = model.flex_conaffinity

    def _parts(self) -> list[Part]:
        """Those of the pressers, and the other geoms whose sleeves are awake."""
        awake = [part for part in self._others if self._conaffinity[part.flex]]
        return [part for presser in self.pressers for part in presser.parts] + awake

    def hulls(self) -> dict[Part, Floats]:
        return {part: part.shape.at(self._data, part.body) for part in self._parts()}

    def beside(self, positions: Floats) -> set[int]:
        """The sleeves at the paper that are of no presser."""
        awake = [part for part in self._others if self._conaffinity[part.flex]]
        hulls = {part: part.shape.at(self._data, part.body) for part in awake}
        return _near({p: self._approach(p, hull, positions, None) for p, hull in hulls.items()})

    def _approach(
        self, part: Part, hull: Floats, end: Floats, since: tuple[Floats, Floats] | None
    ) -> Approach:
        reach = CONTACT_RANGE * self._paper.collision_radius_m + part.slack
        return Approach.measure(hull, part.shape.radius, self._paper.sheet.mesh, end, reach, since)

    def fixture_at(self, positions: Floats) -> Nearest:
        """The nearest fixed geom, which tells whether a sheet may start there."""
        return self._nearest_fixture(None, positions)

    def look(self, end: Floats, since: tuple[dict[Part, Floats], Floats] | None) -> Sighting:
        """Given the hulls and the vertices at the step's start, check the way from there too."""
        found = {
            part: self._approach(part, hull, end, since and (since[0][part], since[1]))
            for part, hull in self.hulls().items()
        }
        return Sighting(
            [Approach.of_all([found[part] for part in one.parts]) for one in self.pressers],
            nearest_of([Nearest(a.clearance, part.name, a.point) for part, a in found.items()]),
            self._nearest_fixture(since[1] if since else None, end),
            _near(found),
        )

    def _nearest_fixture(self, start: Floats | None, end: Floats) -> Nearest:
        mesh, reach = self._paper.sheet.mesh, CONTACT_RANGE * self._paper.collision_radius_m
        fixed = []
        for fixture in self._fixtures:
            clearance, point = fixture.clearance(mesh, start, end, reach)
            fixed.append(Nearest(clearance, fixture.name, point))
        return nearest_of(fixed)

    def touches(self, positions: Floats, seen: Sighting, forces: Floats) -> tuple[Touch, ...]:
        """`forces` are those of the paper's contacts, on every degree of freedom of the scene."""
        paper = self._paper
        radius = paper.collision_radius_m
        fixed_near = seen.fixture.clearance < CONTACT_RANGE * radius
        loaded = LoadedSheet(
            paper.sheet.mesh,
            positions,
            forces[paper.layout.dofs],
            radius,
            self._support,
            fixed_near,
        )
        pushes = [
            Push(presser.name, presser.reaction(forces), approach)
            for presser, approach in zip(self.pressers, seen.approaches, strict=True)
        ]
        return tuple(loaded.touch(push, pushes) for push in pushes)
