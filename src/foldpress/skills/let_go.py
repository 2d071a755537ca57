"""Get out of the way, let go, and leave the sheet alone until it rests."""

from dataclasses import dataclass

from foldpress.skills.pick import GIVE_UP_S
from foldpress.skills.skill import Skill, Work

RESTING_SPEED = 5e-4
"""Metres per second, which is half of what the default verdict allows."""
QUIET_SHARE, QUIET_S = 1 / 3, (0.2, 1.0)
"""The sheet is at rest when it has been slower for this share of its time alone, within these
bounds. The first outlasts a swing's pause, and the second a whole sway, which can hide a creep."""


@dataclass(kw_only=True)
class Withdraw(Skill):
    stage = 1
    phase: str = "lift"

    def strength(self, work: Work) -> float:
        return 0.0

    def command(self, work: Work, interval: float) -> None:
        self.done = (
            work.hands.withdraw(work.pressing.load, self.elapsed) or self.elapsed > GIVE_UP_S
        )


@dataclass(kw_only=True)
class LetGo(Skill):
    stage = 2
    phase: str = "free"
    quiet: float = 0.0

    def strength(self, work: Work) -> float:
        return 0.0

    def command(self, work: Work, interval: float) -> None:
        work.hands.let_go()

    def observe(self, work: Work, interval: float) -> None:
        """If creases age, the edge of a flap never quite stops. Nor does a tangled sheet."""
        crease, stage, seen = work.crease, work.release, work.seen
        drift = crease.drift(work.motion.after.reach, self.elapsed) if crease else 0
        self.quiet = self.quiet + interval if seen.speed < RESTING_SPEED + drift else 0.0
        enough = min(max(QUIET_SHARE * stage.free_s, QUIET_S[0]), QUIET_S[1], self.elapsed)
        rests = self.quiet >= enough - 1e-9 or seen.tangle
        self.done = self.elapsed >= stage.free_s + (0 if rests else stage.settle_s) - 1e-9
