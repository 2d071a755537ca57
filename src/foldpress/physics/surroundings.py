"""The solids around one sheet: how near they come to it, and what its pressers do to it."""

import math
from dataclasses import dataclass

import mujoco

from foldpress.arrays import Floats
from foldpress.physics.contact import CONTACT_RANGE, Approach, LoadedSheet, Push, Touch
from foldpress.physics.fixtures import Fixture, find_support
from foldpress.physics.paper import Paper
from foldpress.physics.pressers import find_presser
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
    presser: Nearest
    fixture: Nearest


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

    def hulls(self) -> list[list[Floats]]:
        """Where the parts of each presser are."""
        return [[p.shape.at(self._data, p.body) for p in one.parts] for one in self.pressers]

    def look(self, end: Floats, since: tuple[list[list[Floats]], Floats] | None) -> Sighting:
        """Given the hulls and the vertices at the step's start, check the way from there too."""
        mesh, reach = self._paper.sheet.mesh, CONTACT_RANGE * self._paper.collision_radius_m
        approaches, nearest = [], []
        for i, (presser, hulls) in enumerate(zip(self.pressers, self.hulls(), strict=True)):
            found = []
            for j, (part, hull) in enumerate(zip(presser.parts, hulls, strict=True)):
                start = (since[0][i][j], since[1]) if since else None
                one = Approach.measure(
                    hull, part.shape.radius, mesh, end, reach + part.slack, start
                )
                nearest.append(Nearest(one.clearance, part.name, one.point))
                found.append(one)
            approaches.append(Approach.of_all(found))
        fixed = []
        for fixture in self._fixtures:
            clearance, point = fixture.clearance(mesh, since[1] if since else None, end, reach)
            fixed.append(Nearest(clearance, fixture.name, point))
        return Sighting(approaches, nearest_of(nearest), nearest_of(fixed))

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
