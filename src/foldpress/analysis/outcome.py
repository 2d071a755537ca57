"""How a variant ended, beside how it was meant to. A control is meant to end as a bad fold."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import Any


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    AS_EXPECTED = "failed as expected"
    SURPRISE = "passed, though a control"
    UNFINISHED = "did not finish"

    @classmethod
    def of(cls, summary: dict[str, Any] | None) -> "Outcome":
        if summary is None:
            return cls.UNFINISHED
        if summary.get("control"):
            return cls.SURPRISE if summary["passed"] else cls.AS_EXPECTED
        return cls.PASSED if summary["passed"] else cls.FAILED

    @property
    def expected(self) -> bool:
        return self in (Outcome.PASSED, Outcome.AS_EXPECTED)


def tally(outcomes: Sequence[Outcome]) -> str:
    """As in "3 of 3 variants passed, and 3 controls failed as expected"."""
    counts = Counter(outcomes)
    failed, surprises = counts[Outcome.AS_EXPECTED], counts[Outcome.SURPRISE]
    others = len(outcomes) - failed - surprises
    parts = {
        f"{counts[Outcome.PASSED]} of {_counted(others, 'variant')} passed": others,
        f"{counts[Outcome.UNFINISHED]} did not finish": counts[Outcome.UNFINISHED],
        f"{_counted(failed, 'control')} failed as expected": failed,
        f"{_counted(surprises, 'control')} passed UNEXPECTEDLY": surprises,
    }
    *first, last = (text for text, count in parts.items() if count)
    return ", and ".join([", ".join(first), last]) if first else last


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
