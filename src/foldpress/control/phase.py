"""What the stages need from a controller."""

import math
from abc import ABC, abstractmethod
from typing import Any

from foldpress.physics.simulation import Step


class Controller(ABC):
    """Sets the grips and the tool for each control interval, from what it has measured.

    All that changes lives in `state`, a dataclass of JSON values, so a run can be resumed.
    """

    state: Any
    interval: float
    """The longest control interval, in seconds."""
    strength = 0.0
    """The strength of the folding-side grips, from 0 to 1."""
    travel = 0.0
    """Verified forward travel of the tool, in metres."""
    segments_pressed = 0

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
