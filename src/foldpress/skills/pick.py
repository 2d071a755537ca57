"""Pin the pile to the table, and pick up its flap."""

from dataclasses import dataclass

from foldpress.skills.skill import Skill, Work

GIVE_UP_S = 20.0
"""For hands that cannot get to where they are sent."""


def unless_stuck(skill: Skill, work: Work, *, done: bool) -> None:
    skill.done = done
    if not done and skill.elapsed > GIVE_UP_S:
        skill.trouble = f"the hands got nowhere in the phase {work.hands.doing or skill.phase!r}"


@dataclass(kw_only=True)
class Pin(Skill):
    phase: str = "grasp"

    def command(self, work: Work, interval: float) -> None:
        unless_stuck(self, work, done=work.hands.pin(self.elapsed))


@dataclass(kw_only=True)
class Pick(Skill):
    phase: str = "grasp"

    def command(self, work: Work, interval: float) -> None:
        unless_stuck(self, work, done=work.hands.pick(self.elapsed))
