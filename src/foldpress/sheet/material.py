"""The properties of a paper."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from foldpress.arrays import Floats
from foldpress.sheet.crease import CreaseProperties
from foldpress.sheet.mesh import Mesh

RADIUS_PER_THICKNESS = 1.1
"""IPC holds layers nearly one collision radius apart, and so this keeps them a sheet apart."""
LEAST_STANDOFF = 1e-3
"""Metres. Board meets a solid at its face, which is half a collision radius from its mid-surface.
Thin paper keeps a whole radius up to this, since the flex solver has only one distance."""
HINGE_LAW_FACTOR = 6
"""The published hinge stiffness over that of plate theory."""
COMPRESSION_INDEX = 20e3
"""The compression strength over the areal density, in N m / kg. It is an estimate for any paper."""
CREASED_BAND, UNPRESSED_BAND = 700.0, 7e5
"""A band's in-plane stiffness over the plate rigidity, per square metre.

Layers slide by a band's width when they are folded together. At ten times the first, a creased
band's pull buckles the inner layer and opens the fold. Until it is pressed a band is far stiffer,
or it would flutter, but at the full stiffness of the membrane its slivers lock the engine's step.
"""


def standoff(radius: float) -> float:
    """The distance from a solid to the mid-surface of paper that has this collision `radius`."""
    return min(radius, max(radius / 2, LEAST_STANDOFF))


def to_strains(sides: Floats) -> Floats:
    """For each triangle, its xx, yy and xy strains per change of its squared sides (T x 3 x 3)."""
    x, y = sides[..., 0], sides[..., 1]
    return np.asarray(np.linalg.inv(2 * np.stack([x * x, y * y, 2 * x * y], axis=2)), np.float64)


@dataclass(frozen=True)
class Material:
    """The properties of a paper, in SI units."""

    thickness: float
    areal_density: float
    rigidity: float
    """Bending rigidity D per width, N m."""
    membrane_stiffness: float
    """In-plane stiffness E t, N/m."""
    poisson: float
    friction: float
    damping: float
    """Rayleigh coefficient, s: the damping matrix over the stiffness matrix."""
    law: Literal["plate", "hinge"]
    forces: Literal["engine", "external"] = "engine"
    deep_press: bool = True
    retention: float = 1.0
    yield_curvature: float | None = None
    creases_anywhere: bool = True
    """Whether any squeeze makes a crease, and not only a supported one."""
    crease: CreaseProperties | None = None
    """If given, creases follow the elastoplastic law, and not the reference's rule."""
    grain: tuple[float, float] | None = None
    """The stiff direction in radians from x, and the rigidity along it over that across it.
    `rigidity` is the geometric mean of the two."""

    slack: bool = False
    """Whether its membrane follows its stress, and is not linear."""
    glue: float = 3e5
    """The stress in Pa at which a bond of glue comes apart."""
    strength: float | None = None
    """The compression in N/m that crushes a slack membrane, if it is not the usual one."""

    def stored(self) -> dict[str, Any]:
        """As JSON. What format 1 lacks is left out while it is not in use."""
        values = asdict(self) | {"grain": self.grain and list(self.grain)}
        unused = {"crease": None, "grain": None, "glue": Material.glue, "strength": None}
        return {k: v for k, v in values.items() if k not in unused or v != unused[k]}

    @classmethod
    def restored(cls, values: dict[str, Any]) -> "Material":
        crease, grain = values.get("crease"), values.get("grain")
        nested: dict[str, Any] = {
            "crease": crease and CreaseProperties(**crease),
            "grain": grain and tuple(grain),
        }
        return cls(**values | nested)

    @property
    def collision_radius(self) -> float:
        """The default, which a stage or a user may change."""
        return RADIUS_PER_THICKNESS * self.thickness

    @property
    def spring_back(self) -> float:
        """Radians by which a crease opens at once, when it has been pressed shut."""
        return self.crease.spring_back if self.crease else np.pi * (1 - self.retention)

    @property
    def plate_rigidity(self) -> float:
        """The rigidity of a plate that bends as this paper does under its law."""
        return self.rigidity * (HINGE_LAW_FACTOR if self.law == "hinge" else 1)

    @property
    def band_shares(self) -> tuple[float, float]:
        """The in-plane stiffness of a creased and of an unpressed band, over the membrane's."""
        ratio = self.plate_rigidity / self.membrane_stiffness
        return min(1.0, CREASED_BAND * ratio), min(1.0, UNPRESSED_BAND * ratio)

    def strengths(self, mesh: Mesh) -> Floats:
        """The compression in N/m at which each triangle of a `mesh` gives way.

        Paper buckles within a wide triangle, which the mesh cannot show. It then bears its strength
        S on an effective width of 2 pi sqrt(D / S) alone (von Karman, Sechler and Donnell, 1932).
        """
        strength = self.strength or COMPRESSION_INDEX * self.areal_density
        effective = 2 * np.pi * np.sqrt(self.plate_rigidity / strength)
        sides = np.sqrt(4 / np.sqrt(3) * mesh.areas)
        return np.asarray(strength * np.minimum(1, effective / sides))

    def hinge_stiffness(self, mesh: Mesh) -> Floats:
        """The hinge law's k = 12 D L^2 / (2 A1 + 2 A2), in N m per radian."""
        stiffness = HINGE_LAW_FACTOR * self.rigidity * mesh.hinge_lengths / mesh.hinge_widths
        return stiffness * self._across_hinges(mesh) if self.grain else stiffness

    def hinge_compliance(self, mesh: Mesh) -> Floats:
        """The angle by which the paper within each hinge turns, per moment per length."""
        return np.asarray(mesh.hinge_widths / self.plate_rigidity / self._across_hinges(mesh))

    def plate_matrices(self, sides: Floats, areas: Floats, widths: Floats) -> Floats:
        """For each triangle, the moments on its three sides per angle of each (T x 3 x 3).

        `sides` are their vectors, and `widths` those of their hinges, or infinite on the border.
        A side with normal n adds the curvature n n' angle / width. A curvature K stores
        D (v tr(K)^2 + (1 - v) tr(K^2)) / 2 per area, measured in the grain's own lengths.
        """
        normals = self._normals(sides)
        dots = normals @ normals.transpose(0, 2, 1)
        traces = (normals**2).sum(axis=2)
        form = self.poisson * traces[:, :, None] * traces[:, None] + (1 - self.poisson) * dots**2
        scales = np.sqrt(self.plate_rigidity * areas[:, None]) / widths
        return np.asarray(form * scales[:, :, None] * scales[:, None])

    def membrane_matrices(self, sides: Floats, areas: Floats) -> Floats:
        """For each triangle, four times its energy, as a form in the changes of its squared sides.

        Those changes are 2 s' E s for a strain E and a side s. A strain stores
        E t (v tr(E)^2 + (1 - v) tr(E^2)) / (2 - 2 v^2) per area.
        """
        strains = to_strains(sides)
        v = self.poisson if self.forces == "engine" else 0.0
        moduli = np.array([[1, v, 0], [v, 1, 0], [0, 0, 2 - 2 * v]]) / (1 - v * v)
        forms = strains.transpose(0, 2, 1) @ moduli @ strains
        return np.asarray(2 * self.membrane_stiffness * areas[:, None, None] * forms)

    def _across_hinges(self, mesh: Mesh) -> Floats:
        """The rigidity for bending about each hinge, over the mean."""
        a, b = mesh.points[mesh.hinges[:, :2].T]
        return np.asarray((self._normals(b - a) ** 2).sum(axis=-1) ** 2)

    def _normals(self, edges: Floats) -> Floats:
        """Unit normals, stretched along the grain. That makes Huber's orthotropic plate of an
        isotropic one: its rigidities against twisting and coupling are those of the mean."""
        turn, ratio = self.grain or (0.0, 1.0)
        angles = np.arctan2(edges[..., 1], edges[..., 0]) + np.pi / 2 - turn
        return np.stack([np.cos(angles) * ratio**0.125, np.sin(angles) / ratio**0.125], axis=-1)
