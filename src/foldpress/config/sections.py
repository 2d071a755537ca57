"""The sections of the settings, with their defaults and ranges. docs/settings.md explains them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import numpy as np
import shapely
from pydantic import Field, ValidationError, field_validator, model_validator

from foldpress.config.hands import HandsKind
from foldpress.config.paper import MemoryRules, PaperKind
from foldpress.config.presets import (
    MOST_GRIP_FORCE,
    STALL_S,
)
from foldpress.config.values import AnyCase, Auto, Count, Number, Section, Words
from foldpress.origami.named import NAMED

MAX_FOLDS, MAX_LINES = 32, 5000
ARENA_MB, ARENA_MB_PER_VERTEX = 100, 0.4
"""Room for the contacts and the factorisation of a stack of sixteen layers."""
NEEDS_REAL_CREASES = (
    "paper: scores and steps need creases that yield, which the reference's law does not have. "
    "Choose a preset such as kami or carton, or set memory.law: elastoplastic."
)
Solver = Annotated[Literal["auto", "shell", "flex"], AnyCase]
Mode = Annotated[Literal["default", "ipc_retry", "ipc"], AnyCase]
Coordinate = Annotated[Number, Field(ge=-1e5, le=1e5)]
Point = tuple[Coordinate, Coordinate]
Degrees = Annotated[Number, Field(ge=-180, le=180)]
Score = tuple[Coordinate, Coordinate, Coordinate, Coordinate, Degrees]
"""Its two ends, and its pattern's angle: positive for a valley, and 0 if that gives none.

A mountain that is folded by nothing has -0.0.
"""


class Lines(Section):
    """What the lines of a drawing are, by a colour, a .class, or the name of a group or layer."""

    cut: Words = ()
    mountain: Words = ()
    valley: Words = ()
    unassigned: Words = ()
    glue: Words = ()
    ignore: Words = ()

    @model_validator(mode="after")
    def _once_each(self) -> Self:
        words = [word.casefold() for _, listed in self for word in set(listed)]
        if twice := [word for word in words if words.count(word) > 1]:
            raise ValueError(f"{twice[0]!r} is listed under two kinds of line")
        return self


class SheetSize(Section):
    width_mm: Number = Field(180, ge=20, le=2000)
    height_mm: Number = Field(220, ge=20, le=2000)
    outline_mm: tuple[Point, ...] | None = Field(None, min_length=3, max_length=MAX_LINES)
    cuts_mm: tuple[Annotated[tuple[Point, ...], Field(min_length=2)], ...] = Field(
        (), max_length=MAX_LINES
    )
    scores_mm: tuple[Score, ...] = Field((), max_length=MAX_LINES)
    glue_mm: tuple[Annotated[tuple[Point, ...], Field(min_length=3)], ...] = Field(
        (), max_length=64
    )
    glue_side: Annotated[Literal["auto", "front", "back"], AnyCase] = "auto"
    scored: bool = False
    pattern: str | None = None
    """A file. Reading it gives the keys above, and takes this one away."""
    lines: Lines = Lines()
    join_mm: Number = Field(1, ge=0.5, le=10)

    @field_validator("outline_mm")
    @classmethod
    def _simple(cls, corners: tuple[Point, ...] | None) -> tuple[Point, ...] | None:
        if corners is not None:
            if not ((polygon := shapely.Polygon(corners)).is_valid and polygon.area > 0):
                raise ValueError("needs the corners of a polygon, in order around it")
            sides = np.ptp(corners, axis=0)
            if not 20 <= sides.min() <= sides.max() <= 2000:
                raise ValueError("must span 20 to 2000 mm each way. Is it in mm?")
        return corners

    @property
    def extent_mm(self) -> tuple[float, float]:
        width, height = np.ptp(self.outline_mm or [(0, 0), (self.width_mm, self.height_mm)], axis=0)
        return float(width), float(height)


class Meshing(Section):
    kind: Annotated[Literal["auto", "grid", "graded", "adaptive"], AnyCase] = "auto"
    spacing_mm: Number = Field(10, ge=0.5, le=100)
    creases: Annotated[Literal["auto", "sharp", "banded"], AnyCase] = "auto"
    coarsening: Number | None = Field(None, ge=1, le=6)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.kind == "grid" and self.coarsening:
            raise ValueError("coarsening has no effect on a grid")
        return self

    def banded(self, folds: int) -> bool:
        """A lone crease has nothing to wrap around, so it needs no width."""
        return folds > 1 if self.creases == "auto" else self.creases == "banded"


MoveKind = Literal[
    "valley",
    "mountain",
    "turn_over",
    "unfold",
    "step",
    "collapse",
    "inside_reverse",
    "outside_reverse",
    "squash",
    "petal",
]


class FoldEntry(Section):
    """One move. A word such as `turn_over` stands for a move of that kind."""

    line_mm: tuple[Point, Point] | None = None
    move_mm: Point | None = None
    bring_mm: Point | None = None
    to_mm: Point | None = None
    creases_mm: tuple[Point, ...] | None = Field(None, min_length=1, max_length=MAX_LINES)
    to_deg: Degrees | tuple[Degrees, ...] | None = None
    hold: bool | None = None
    kind: Annotated[MoveKind, AnyCase] = "valley"
    layers: Count | None = Field(None, ge=1, le=1024)
    angle_deg: Auto = Field(None, gt=0, le=180)
    load_n: Auto = Field(None, ge=0.001, le=200)

    @model_validator(mode="before")
    @classmethod
    def _word(cls, values: Any) -> Any:
        values = {"kind": values} if isinstance(values, str) else values
        if isinstance(values, dict) and isinstance(kind := values.get("kind"), str):
            return values | {"kind": "_".join(kind.replace("-", " ").split())}
        if isinstance(values, dict) and {"to_deg", "creases_mm"} & set(values):
            return {"kind": "step"} | values
        return values

    @field_validator("to_deg", mode="wrap")
    @classmethod
    def _angles(cls, value: Any, check: Callable[[Any], Any]) -> Any:
        try:
            return check(value)
        except ValidationError:
            raise ValueError(
                f"needs an angle from -180 to 180, or one for each crease, not {value!r:.40}"
            ) from None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = {key for key, value in self if value is not None} - {"kind"}
        places = given & {"line_mm", "move_mm", "bring_mm", "to_mm"}
        known = {"step": {"creases_mm", "to_deg", "hold"}, "unfold": {"load_n"}}.get(
            self.kind, set()
        )
        known |= {*places, "layers", "load_n", "angle_deg"} if self.is_fold else set()
        known |= {*places, *["layers"] * ("reverse" in self.kind)} if self.kind in NAMED else set()
        if given - known:
            raise ValueError(f"{self.kind} takes no {min(given - known)}")
        if self.kind == "step" and self.to_deg is None:
            raise ValueError("needs to_deg, the angle at which its creases are to rest")
        if isinstance(self.to_deg, tuple) and len(self.to_deg) != len(self.creases_mm or ()):
            raise ValueError("a list in to_deg needs one angle for each point of creases_mm")
        lined = self.is_fold or self.kind in NAMED
        if lined and places not in ({"line_mm", "move_mm"}, {"bring_mm", "to_mm"}):
            raise ValueError(
                "needs line_mm and move_mm, as in {line_mm: [[0, 130], [90, 220]], move_mm: "
                "[0, 220]}, or else bring_mm and to_mm"
            )
        return self

    @property
    def is_fold(self) -> bool:
        return self.kind in ("valley", "mountain")

    @property
    def creases(self) -> bool:
        """Whether it folds anything."""
        return self.kind not in ("turn_over", "unfold")

    @property
    def opens(self) -> bool:
        return self.kind == "unfold" or self.angle_deg not in (None, 180)


class Gripping(Section):
    stiffness_n_m: Auto = Field(None, ge=1, le=1e6)
    force_n: Auto = Field(None, ge=0.001, le=MOST_GRIP_FORCE)
    guides: Annotated[Literal["auto", True, False], AnyCase] = "auto"
    let_go: Annotated[Literal["travel", "timer"], AnyCase] = "travel"
    timer_start_s: Number = Field(4, ge=0, le=60)
    timer_length_s: Number = Field(1, gt=0, le=60)


class Tool(Section):
    shape: Annotated[Literal["sphere", "roller", "folder"], AnyCase] = "sphere"
    radius_mm: Number = Field(6, ge=1, le=30)
    load_n: Auto = Field(None, ge=0.001, le=200)
    patience_s: Auto = Field(None, ge=0.05, le=STALL_S)
    speed_mm_s: Number = Field(60, ge=5, le=300)
    friction: Number = Field(0, ge=0, le=2)


class Contact(Section):
    mode: Mode = "ipc_retry"
    stiffened: bool = True


class Stepping(Section):
    step_s: Number = Field(1 / 60, ge=1e-5, le=1 / 30)
    collision_radius_mm: Auto = Field(None, ge=0.005, le=1)


class CarryStage(Stepping):
    step_s: Number = Field(1 / 30, ge=1e-5, le=1 / 30)
    contact_mode: Mode = "ipc"
    solver: Solver = "auto"


class PressStage(Stepping):
    control_s: Auto = Field(None, ge=1e-5, le=1 / 30)
    radius_ramp_s: Number = Field(0.5, gt=0, le=60)


class ReleaseStage(Stepping):
    step_s: Number = Field(1 / 30, ge=1e-5, le=1 / 30)
    free_s: Number = Field(3, ge=0.1, le=600)
    between_s: Number = Field(0.5, ge=0.1, le=600)
    settle_s: Number = Field(40, ge=0, le=600)


class Stages(Section):
    fold: CarryStage = CarryStage()
    press: PressStage = PressStage()
    release: ReleaseStage = ReleaseStage()


class Engine(Section):
    solver: Solver = "auto"
    max_halvings: Count = Field(10, ge=0, le=16)
    memory_mb: Auto = Field(None, ge=1, le=64_000)

    def arena_mb(self, vertices: float) -> float:
        """Address space for the engine's arena. Only the part in use takes up memory."""
        return self.memory_mb or ARENA_MB + ARENA_MB_PER_VERTEX * vertices


class Limits(Section):
    """What the judge allows a released sheet."""

    min_angle_deg: Number = Field(170, ge=0, le=180)
    min_layered_angle_deg: Number = Field(160, ge=0, le=180)
    min_closed_angle_deg: Number = Field(160, ge=0, le=180)
    max_rest_error_deg: Number = Field(5, ge=0)
    max_opening_error_deg: Number = Field(10, ge=0)
    max_bulge_mm: Number = Field(2, ge=0)
    max_misplacement_mm: Number = Field(3, ge=0)
    max_strain: Number = Field(0.01, ge=0)


class RunLimits(Limits):
    """With those on what happened during a run."""

    min_gap_share: Number = Field(0.9, ge=0, le=1)
    max_final_speed_mm_s: Number = Field(1, ge=0)


class Video(Section):
    width_px: Count = Field(960, ge=320, le=3840, multiple_of=2)
    height_px: Count = Field(540, ge=240, le=2160, multiple_of=2)
    azimuth_deg: Auto = Field(None, ge=-360, le=360)
    elevation_deg: Number = Field(-32, ge=-90, le=0)
    zoom: Number = Field(1, ge=0.1, le=20)
    renderer: Annotated[Literal["auto", "mujoco", "matplotlib"], AnyCase] = "auto"


class Settings(Section):
    """Everything that one variant can set."""

    sheet: SheetSize = SheetSize()
    mesh: Meshing = Meshing()
    paper: PaperKind = PaperKind()
    memory: MemoryRules = MemoryRules()
    folds: tuple[FoldEntry, ...] = Field(
        (FoldEntry(line_mm=((0, 130), (90, 220)), move_mm=(0, 220)),),
        min_length=1,
        max_length=MAX_FOLDS,
    )
    hands: HandsKind = HandsKind()
    grips: Gripping = Gripping()
    tool: Tool = Tool()
    contact: Contact = Contact()
    stages: Stages = Stages()
    engine: Engine = Engine()
    verdict: RunLimits = RunLimits()
    video: Video = Video()
    control: bool = False
