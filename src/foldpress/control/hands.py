"""What a controller can ask of whoever handles the paper."""

from typing import Protocol

from foldpress.arrays import Floats, Ints


class Hands(Protocol):
    """They hold the paper at some of its vertices, and press on it with a tool."""

    def hold(
        self, vertices: Ints, targets: Floats, force: Floats | float, firmness: Floats
    ) -> None:
        """Draw vertices to points with at most this force each, and a share of full stiffness."""

    def weigh_down(self, vertices: Ints, places: Floats, force: float) -> None:
        """Push vertices that lie near some places straight down, and leave them free to slide."""

    def let_go(self) -> None: ...

    @property
    def tool_tip(self) -> Floats:
        """The lowest point of the tool."""

    @property
    def table_reaction(self) -> float:
        """The upward force on the tool while it touches no paper."""

    def poise_tool(self, tip: Floats) -> None:
        """Bring the tool into the scene, at a place that is clear of the paper."""

    def move_tool(self, spot: Floats, stride: float) -> None:
        """Go towards a point, seen from above, by at most `stride`."""

    def bear_down(self, load: float, reaction: float, interval: float) -> None:
        """Press with `load`, given the `reaction` that was last measured."""

    def lift_tool(self, rise: float) -> None: ...
