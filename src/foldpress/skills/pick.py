"""Pin the pile to the table, and pick up its flap."""

from dataclasses import dataclass

from foldpress.skills.skill import Skill, Work

GIVE_UP_S = 12.0
"""For hands that cannot get to where they are sent."""


@dataclass(kw_only=True)
class Pin(Skill):
    phase: str = "grasp"

    def command(self, work: Work, interval: float) -> None:
        self.done = work.hands.pin(self.elapsed)


@dataclass(kw_only=True)
class Pick(Skill):
    phase: str = "grasp"

    def command(self, work: Work, interval: float) -> None:
        self.done = work.hands.pick(self.elapsed)
        if not self.done and self.elapsed > GIVE_UP_S:
            self.trouble = f"the hands got nowhere in the phase {work.hands.doing!r}"
