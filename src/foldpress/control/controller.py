"""What the stages need from a controller."""

import math
from abc import ABC, abstractmethod
from typing import Any

from foldpress.physics.step import Step
from foldpress.records.stage_end import PressOutcome


class Controller(ABC):
    """Tells the hands what to do in each control interval, from what it has measured.

    All that changes lives in `state`, a dataclass of JSON values, so a run can be resumed.
    """

    state: Any
    interval: float
    """The longest control interval, in seconds."""

    @property
    def strength(self) -> float:
        """The strength of the grips on the flap, from 0 to 1."""
        return 0.0

    @property
    def outcome(self) -> PressOutcome | None:
        """What this move's press has achieved, once it has begun."""
        return None

    @property
    def done(self) -> bool:
        return bool(self.state.phase == "done")

    def intervals(self, duration: float) -> int:
        """How many control intervals to divide the coming `duration` into."""
        return math.ceil(duration / self.interval - 1e-6)

    @property
    @abstractmethod
    def progress(self) -> float:
        """From 0 to 1, for a progress bar."""

    @abstractmethod
    def command(self, interval: float) -> None:
        """Set the commands for the next `interval` seconds."""

    @abstractmethod
    def observe(self, step: Step) -> None:
        """Take in one accepted step."""
