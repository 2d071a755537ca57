"""The settings' `paper` and `memory` sections, and the material and forces that follow."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from foldpress.config.presets import (
    AGEING_FROM_DEG,
    BOARD_DENSITIES,
    BOARD_MODULI_GPA,
    GRIP_PER_RIGIDITY,
    GRIP_PER_SCORE,
    LEAST_FORCE,
    LOAD_PER_RIGIDITY,
    LOAD_PER_SCORE,
    MEMBRANE_PER_RIGIDITY,
    MOST_GRIP_FORCE,
    ORIGAMI_THICKNESSES,
    PRESETS,
    SETTING_SHARE,
    STIFFEST,
    THICKEST_MM,
    Preset,
)
from foldpress.config.values import AnyCase, Auto, Number, Section
from foldpress.errors import SettingsError
from foldpress.sheet.crease import SHORTEST_BEARING, SPRING_BACKS_DEG, CreaseProperties
from foldpress.sheet.material import HINGE_LAW_FACTOR, Material

PresetName = Literal["reference", "copy", "kami", "card", "carton", "e_flute", "b_flute", "c_flute"]


class PaperKind(Section):
    preset: Annotated[PresetName, AnyCase] = "reference"
    grammage_gsm: Auto = Field(None, ge=5, le=8000)
    thickness_mm: Auto = Field(None, ge=0.01, le=8)
    bending_rigidity_n_m: Auto = Field(None, ge=1e-7, le=20)
    youngs_modulus_gpa: Auto = Field(None, ge=0.01, le=300)
    membrane_stiffness_n_m: Auto = Field(None, ge=100, le=1e7)
    compression_strength_n_m: Auto = Field(None, ge=50, le=1e6)
    bending_law: Annotated[Literal["auto", "plate", "hinge"], AnyCase] = "auto"
    forces: Annotated[Literal["engine", "external"], AnyCase] = "engine"
    poisson: Number = Field(0.29, ge=0, lt=0.5)
    friction: Number = Field(0.4, ge=0, le=2)
    damping_s: Number = Field(0.005, ge=0, le=0.1)
    grain_deg: Auto = Field(None, ge=-360, le=360)
    grain_ratio: Auto = Field(None, ge=1, le=10)
    crease_retention: Number = Field(1, gt=0, le=1)
    origami_length_mm: Auto = Field(None, ge=0.5, le=500)
    score_ratio: Auto = Field(None, ge=0.05, le=20)
    score_moment_n: Auto = Field(None, ge=1e-4, le=100)
    spring_back_deg: Number = Field(36, ge=SPRING_BACKS_DEG[0], le=SPRING_BACKS_DEG[1])
    yield_deg: Auto = Field(None, ge=1, le=85)
    setting_force_n_m: Auto = Field(None, ge=0.1, le=1e5)
    ageing_deg: Number = Field(5.7, ge=0, le=30)
    creep: Auto = Field(None, ge=0, le=1)
    fatigue: Number = Field(0.25, ge=0, lt=1)
    fatigue_floor: Number = Field(1 / 3, ge=0.05, le=1)
    glue_kpa: Number = Field(300, ge=0.1, le=1e4)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.bending_rigidity_n_m and self.youngs_modulus_gpa:
            raise ValueError("give bending_rigidity_n_m or youngs_modulus_gpa, not both")
        keys = "score_ratio", "score_moment_n", "origami_length_mm"
        if len(given := [key for key in keys if getattr(self, key)]) > 1:
            raise ValueError(f"give {given[0]} or {given[1]}, not both")
        if self._value("thickness_mm") > THICKEST_MM or (self.bending_rigidity_n_m or 0) > STIFFEST:
            self._check_units()
        if self.forces == "external" and self.law != "hinge":
            raise ValueError("forces: external has only the hinge law, so set bending_law: hinge")
        return self

    def _check_units(self) -> None:
        """Those of thick board, whose ranges alone are too wide to catch a slip."""
        thickness, grammage = self._value("thickness_mm"), self._value("grammage_gsm")
        density, modulus = grammage / thickness, 12 * self._rigidity / thickness**3
        if not BOARD_DENSITIES[0] <= density <= BOARD_DENSITIES[1]:
            raise ValueError(
                f"thickness_mm: {thickness:g} with grammage_gsm: {grammage:g} is {density:.0f} "
                "kg/m³, which no board is. Give both, in mm and in g/m²."
            )
        if not BOARD_MODULI_GPA[0] <= modulus <= BOARD_MODULI_GPA[1]:
            raise ValueError(
                f"thickness_mm: {thickness:g} with bending_rigidity_n_m: {self._rigidity:.3g} is a "
                f"modulus of {modulus:.3g} GPa, which no board has. Give both, in mm and in N m."
            )

    @property
    def thick(self) -> bool:
        """Whether it is thick board."""
        corrugated = PRESETS[self.preset].score_moment_n is not None
        return corrugated or self._value("thickness_mm") > THICKEST_MM

    @property
    def grain(self) -> float | None:
        """The stiff direction in degrees, if it has one."""
        return PRESETS[self.preset].grain_deg if self.grain_deg is None else self.grain_deg

    def crease_law(self, memory: "MemoryRules") -> str:
        """`auto` is the preset's own law, unless a key is given that only the reference's has."""
        only_reference = {
            "paper.forces: external": self.forces == "external",
            "paper.crease_retention": self.crease_retention != 1,
            "memory.deep_press: false": not memory.deep_press,
            "memory.yield_curvature_per_m": memory.yield_curvature_per_m,
        }
        given = next(filter(only_reference.get, only_reference), None)
        if given and memory.law == "elastoplastic":
            raise SettingsError(
                f"{given} goes with the reference's rule, and cannot be used with memory.law: "
                "elastoplastic"
            )
        if memory.law != "auto":
            return memory.law
        usual = "elastoplastic" if self.thick else PRESETS[self.preset].crease_law
        return "reference" if given else usual

    def without_creases(self) -> "PaperKind":
        """The same paper, for a stage in which it has no crease and gets none."""
        keys = list(PaperKind.model_fields)
        return self.model_copy(
            update={
                key: getattr(PaperKind(), key) for key in keys[keys.index("crease_retention") :]
            }
        )

    @property
    def own_stiffness(self) -> bool:
        return bool(self.bending_rigidity_n_m or self.youngs_modulus_gpa)

    @property
    def law(self) -> Literal["plate", "hinge"]:
        """A stiffness that the user gives means what it does in a data sheet, if it can."""
        if self.bending_law != "auto":
            return self.bending_law
        if self.own_stiffness and self.forces == "engine":
            return "plate"
        return "hinge" if self.preset == "reference" else "plate"

    @property
    def slack(self) -> bool:
        """Whether its membrane is soft up to a limit, and is not linear."""
        return self.law == "plate" and not self.membrane_stiffness_n_m

    @property
    def notice(self) -> str | None:
        """What to tell a user whose own paper has the hinge law without their asking for it."""
        own = self.own_stiffness or self.grammage_gsm or self.thickness_mm
        if not (own and self.bending_law == "auto" and self.law == "hinge"):
            return None
        return (
            "paper: has the reference's hinge law, which is six times as stiff as its rigidity "
            "says. Choose another preset, give a stiffness, or set bending_law."
        )

    def _value(self, key: str) -> float:
        """A property as given, or else the preset's."""
        return float(getattr(self, key) or PRESETS[self.preset].paper[key])

    @property
    def _rigidity(self) -> float:
        if self.youngs_modulus_gpa:
            cube = (self._value("thickness_mm") / 1000) ** 3
            return self.youngs_modulus_gpa * 1e9 * cube / (12 * (1 - self.poisson**2))
        return self._value("bending_rigidity_n_m")

    def _suited(self, preset: float, per_rigidity: float) -> float:
        """The preset's value, or else one that goes with the paper's own stiffness."""
        if not self.own_stiffness:
            return preset
        return per_rigidity * self._rigidity * (HINGE_LAW_FACTOR if self.law == "hinge" else 1)

    @property
    def _rigid(self) -> bool:
        """Whether the jig bends only its scores."""
        return self.thick or GRIP_PER_RIGIDITY * self._plate_rigidity > MOST_GRIP_FORCE

    @property
    def load(self) -> float:
        """Where `load_n: auto` starts."""
        if self._rigid:
            return LOAD_PER_SCORE * self._score_stiffness
        return max(LEAST_FORCE, self._suited(PRESETS[self.preset].load_n, LOAD_PER_RIGIDITY))

    @property
    def pressing(self) -> Preset:
        """The preset whose guides and patience suit it."""
        return PRESETS["copy" if self.own_stiffness else self.preset]

    @property
    def grip_force(self) -> float:
        if self._rigid:
            return min(MOST_GRIP_FORCE, GRIP_PER_SCORE * self._score_stiffness)
        return max(LEAST_FORCE, self._suited(PRESETS[self.preset].grip_force_n, GRIP_PER_RIGIDITY))

    @property
    def _score_stiffness(self) -> float:
        """Its moment per length and radian."""
        return self._plate_rigidity / self._creasing(0).origami_length

    @property
    def _plate_rigidity(self) -> float:
        return self._rigidity * (HINGE_LAW_FACTOR if self.law == "hinge" else 1)

    def _creasing(self, load: float) -> CreaseProperties:
        """Its creases, if a press with this `load` sets them."""
        length = self.origami_length_mm or ORIGAMI_THICKNESSES * self._value("thickness_mm")
        preset = PRESETS[self.preset]
        crease = CreaseProperties(
            origami_length=length / 1000,
            spring_back=math.radians(self.spring_back_deg),
            yield_angle=math.radians(self.yield_deg or preset.yield_deg),
            setting_force=self.setting_force_n_m or SETTING_SHARE * load / SHORTEST_BEARING,
            ageing=-math.log10(1 - self.ageing_deg / AGEING_FROM_DEG),
            creep=preset.creep if self.creep is None else self.creep,
            fatigue=self.fatigue,
            floor=self.fatigue_floor,
        )
        if self.origami_length_mm:
            return crease
        if moment := None if self.score_ratio else self.score_moment_n or preset.score_moment_n:
            return crease.with_moment(moment, self._plate_rigidity)
        thinness = preset.paper["thickness_mm"] / self._value("thickness_mm")  # as L* goes with it
        ratio = self.score_ratio or (preset.score_ratio or 0) * (thinness if self.thick else 1)
        return crease.with_score_ratio(ratio) if ratio else crease

    def material(self, memory: "MemoryRules") -> Material:
        membrane = self._suited(self._value("membrane_stiffness_n_m"), MEMBRANE_PER_RIGIDITY)
        if self.thick:  # a sandwich's
            membrane = 4 * self._rigidity / (self._value("thickness_mm") / 1000) ** 2
        return Material(
            thickness=self._value("thickness_mm") / 1000,
            areal_density=self._value("grammage_gsm") / 1000,
            rigidity=self._rigidity,
            membrane_stiffness=self.membrane_stiffness_n_m or membrane,
            poisson=self.poisson,
            friction=self.friction,
            damping=self.damping_s,
            law=self.law,
            forces=self.forces,
            deep_press=memory.deep_press,
            creases_anywhere=bool(memory.anywhere),
            retention=self.crease_retention,
            yield_curvature=memory.yield_curvature_per_m,
            crease=self._creasing(self.load)
            if self.crease_law(memory) == "elastoplastic"
            else None,
            glue=1000 * self.glue_kpa,
            slack=self.slack,
            strength=self.compression_strength_n_m,
            grain=None
            if self.grain is None
            else (math.radians(self.grain), self._value("grain_ratio")),
        )


class MemoryRules(Section):
    law: Annotated[Literal["auto", "reference", "elastoplastic"], AnyCase] = "auto"
    deep_press: bool = True
    anywhere: Annotated[Literal["auto", True, False], AnyCase] = True
    yield_curvature_per_m: Auto = Field(None, ge=1, le=1e4)
