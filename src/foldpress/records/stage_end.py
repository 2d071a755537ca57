"""What a stage's checkpoint says of the stage, for those that follow it and for the metrics."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from foldpress.records.checkpoint import Checkpoint
from foldpress.records.files import Header


@dataclass(frozen=True)
class PressOutcome:
    load_n: float
    """The highest load that the tool was given."""
    travel_m: float
    segments_pressed: int
    events_s: dict[str, float] = field(default_factory=dict)
    stall: str | None = None
    closed: float = 0.0
    """The angle that every segment has reached under the tool, in radians."""


@dataclass(frozen=True)
class StageEnd:
    stage: str
    move: int
    """The motion's place in the plan, from 0."""
    frame: int
    """The number of the last frame so far."""
    move_started_s: float
    collision_radius_m: float
    source: str | None
    """The digest of the checkpoint that the stage started from."""
    press: PressOutcome | None = None

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "StageEnd":
        return _ADAPTER.validate_python(checkpoint.header)

    def header(self) -> Header:
        return dict(_ADAPTER.dump_python(self, mode="json"))


_ADAPTER = TypeAdapter(StageEnd)
