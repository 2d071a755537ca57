"""The settings of each kind of stage: all that affects it, and nothing else."""

from typing import ClassVar

from foldpress.config import sections
from foldpress.config.hands import HandsKind
from foldpress.config.values import Section


class StageSettings(Section):
    stage_name: ClassVar[str]
    """The stage's name in the records, and in the name of its folder."""
    index: int
    """Which of the plan's motions the stage belongs to, from 0."""


class SceneSettings(StageSettings):
    """What every stage with physics needs to build the sheet."""

    sheet: sections.SheetSize
    mesh: sections.Meshing
    paper: sections.PaperKind
    memory: sections.MemoryRules
    folds: tuple[sections.FoldEntry, ...]
    engine: sections.Engine
    hands: HandsKind
    stage: sections.Stepping


class CarrySettings(SceneSettings):
    stage_name = "fold"
    grips: sections.Gripping
    stage: sections.CarryStage


class TurnSettings(CarrySettings):
    stage_name = "turn"


class OpenSettings(CarrySettings):
    stage_name = "open"


class SealSettings(StageSettings):
    stage_name = "checkpoint"


class ToolSettings(SceneSettings):
    """A stage with the tool in the scene."""

    contact: sections.Contact
    tool: sections.Tool
    load_n: float
    """The load that the tool starts with."""


class PressSettings(ToolSettings):
    stage_name = "press"
    grips: sections.Gripping
    stage: sections.PressStage


class ReleaseSettings(ToolSettings):
    stage_name = "release"
    stage: sections.ReleaseStage
