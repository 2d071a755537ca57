"""What skills can see of the paper, and what they can ask of whoever handles it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.origami.motion import Motion
from foldpress.physics.contact import Touch
from foldpress.physics.step import Step
from foldpress.sheet.hinges import hinge_angles, wrap
from foldpress.sheet.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Sight:
    """All that skills know: points that a camera tracks on the paper, and the tool's force."""

    mesh: Mesh
    """Where those points are on the flat sheet."""
    points: Floats
    speed: float
    """That of the fastest."""
    tip: Floats
    """The lowest point of the tool."""
    reaction: float
    """The upward force on the tool, from the paper or else from the table."""
    touch: Touch
    """Where the tool meets the paper, and the layers under it there."""
    tangle: str | None = None
    """What has passed through the paper, if anything has."""
    squeeze: Floats | None = None
    """That on each segment, for hands that can feel it."""

    def under_tool(self, share: float) -> set[int]:
        """The segments that bear over a `share` of the most squeeze. For a share of 0, or hands
        that cannot feel it, those that are seen under the tool count."""
        seen = set(self.mesh.segments[self.touch.hinges].tolist())
        if self.squeeze is None:
            return seen
        bearing = set(np.flatnonzero(self.squeeze > share * self.squeeze.max()).tolist())
        return bearing if share else bearing | seen

    @cached_property
    def angles(self) -> Floats:
        """How far each segment is folded, either way: from 0 to pi."""
        return np.abs(wrap(self.mesh.by_segment(hinge_angles(self.points, self.mesh.hinges))))


@dataclass(frozen=True, eq=False)
class Keeping:
    """How the paper is to be held while the tool works."""

    strength: float
    """That of the hold on the flap, from 0 to 1."""
    ahead: Floats | float
    """The same for each vertex near the line, where a hold lets go as the tool reaches it."""
    waiting: Ints
    """The segments of the crease that have not yet been pressed shut."""
    load: float
    """The tool's."""
    elapsed: float
    down: float
    """From 0 to 1, as the flap is to come down on the base."""
    seated: bool
    """Whether the first crease is made, after which the flap's place is settled."""


class Hands(Protocol):
    """Each command is for the next control interval. One that gives a bool says if it is done."""

    seen: Sight
    state: Any
    """A dataclass of JSON values, with all that they remember beyond the simulation's state."""
    doing: str | None
    """Their own word for the present part of a skill, if they have one."""
    settle_s: float
    """The longest that they wait for a flap that they have carried to rest."""
    tool_radius: float
    tool_speed: float
    least_load: float
    """The least that they can hold steady, at which a load of their own choice starts."""

    def look(self, step: Step | None) -> None:
        """Renew `seen`, after a step or a change of state."""

    @property
    def carry_s(self) -> float:
        """How long they take to carry this flap over."""

    @property
    def presser(self) -> int:
        """The tool's place among the paper's pressers."""

    @property
    def anchors(self) -> Floats | None:
        """If the sheet can slip in their hold, each vertex's weight in finding the line again."""

    def begin(self) -> None:
        """Forget any earlier motion, or any earlier try at this one."""

    def plan(self, motion: Motion) -> None:
        """Get ready for a motion, which is placed where the sheet was found."""

    def take_over(self) -> float | None:
        """If someone else has put the flap in their hold, the share of its way that it has gone."""

    def act(self) -> None:
        """Send the commands that they have been given since they last looked."""

    def pin(self, elapsed: float) -> bool:
        """Keep the pile flat on the table."""

    def pick(self, elapsed: float) -> bool:
        """Get hold of the flap."""

    def carry(self, share: float) -> bool:
        """Take the flap a share of its way, from 0 to 1."""

    def turn(self, elapsed: float) -> bool:
        """Lay the pile on its other side, or a flap that is to be unfolded flat."""

    @property
    def lag(self) -> float:
        """How far the flap is behind where they have sent it."""

    @property
    def holding(self) -> bool:
        """Whether they feel the flap in their hold."""

    @property
    def pinch(self) -> Floats | None:
        """Where they hold the flap, if that is at one place."""

    def keep(self, how: Keeping) -> None: ...

    def weigh_down(self, load: float) -> None:
        """Give up their hold for one that only keeps the paper from springing at the tool."""

    def poise_tool(self, tip: Floats, load: float) -> bool:
        """Bring the tool to a place that is clear of the paper."""

    def press_tool(self, spot: Floats, load: float, interval: float) -> None:
        """Go towards a point, seen from above, and bear down with a load."""

    def lift_tool(self, load: float, interval: float) -> bool:
        """Take the tool to where no flap can spring at it."""

    def withdraw(self, load: float, elapsed: float) -> bool:
        """Get out from under the flap and out of its way."""

    def let_go(self) -> None: ...
