"""What a build prints: its progress, each variant's verdict, and where the report is."""

import logging
import sys
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase

MOST_LISTED = 40
"""Of more variants than this, only the count is printed."""
wanted: set[str] = set()
"""The results that the build is for, as its graph is laid out."""


def variants() -> list[str]:
    return sorted(Path(name).parent.name for name in wanted if name.endswith("/summary.json"))


def pages() -> list[Path]:
    return sorted(Path(name) for name in wanted if name.endswith(".html"))


class Terminal(LogHandlerBase):  # type: ignore[misc]
    """Keeps Snakemake's records of jobs off the screen. Its log file still has them."""

    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        asked, self._tenths, self._building = self.common_settings, -1, False
        self._silent = bool(asked.dryrun or asked.quiet)
        self._brief = not (self._silent or asked.verbose or asked.printshellcmds or asked.debug_dag)

    def emit(self, record: Any) -> None:
        event = str(getattr(record, "event", None) or "")
        idle = record.getMessage().startswith("Nothing to be done")
        self._building |= idle or event == "run_info"
        if (
            record.levelno >= logging.WARNING
            or idle
            or not (self._brief and (event or self._building))
        ):
            if text := self.format(record):
                _say(text, sys.stdout if self.common_settings.stdout else sys.stderr)
        elif event == "progress" and (tenths := 10 * record.done // record.total) > self._tenths:
            self._tenths = tenths
            _say(f"{record.done} of {record.total} jobs done", sys.stderr)

    def close(self) -> None:
        if self._building and not self._silent:
            self._building = False
            for line in _conclusion():
                _say(line, sys.stderr)
        super().close()


def _conclusion() -> list[str]:
    """Each variant's outcome with its first reason, their count, and the reports."""
    from foldpress.analysis.outcome import Outcome, tally
    from foldpress.errors import RecordError
    from foldpress.records.files import read_summary

    names, outcomes, lines = variants(), [], []
    for name in names:
        try:
            summary = read_summary(Path("results", name, "summary.json"))
        except RecordError:
            summary = None
        failures = summary["failures"] if summary else []
        more = f" ({len(failures) - 1} more)" * (len(failures) > 1)
        outcomes.append(Outcome.of(summary))
        reason = f": {failures[0]}{more}" if failures else ""
        lines += [f"{name:{max(map(len, names))}}  {outcomes[-1]}{reason}"] * (
            len(names) <= MOST_LISTED
        )
    lines += [f"{tally(outcomes)}."] if len(names) > 1 else []
    return lines + [f"The report is {page}" for page in pages() if page.exists()]


def _say(line: str, stream: Any) -> None:
    """On a terminal, a stage's progress bar may be standing on this line."""
    print("\r\033[K" * stream.isatty() + line, file=stream, flush=True)
