"""Carry the whole pile, or an unfolding flap, through a half turn."""

from dataclasses import dataclass

from foldpress.skills.pick import unless_stuck
from foldpress.skills.skill import Skill, Work


@dataclass(kw_only=True)
class Turn(Skill):
    def needs_flap(self) -> bool:
        return True

    def command(self, work: Work, interval: float) -> None:
        unless_stuck(self, work, done=work.hands.turn(self.elapsed))
