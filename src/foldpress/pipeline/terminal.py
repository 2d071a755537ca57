"""What a build prints: its progress, each variant's verdict, and where the report is."""

import logging
import sys
from pathlib import Path
from typing import Any

from foldpress.analysis.outcome import Outcome, tally
from foldpress.errors import RecordError

MOST_LISTED = 40
"""Of more variants than this, only the count is printed."""


class Terminal(logging.Filter):
    """Keeps Snakemake's records of jobs off the screen. Its log file still has them."""

    def __init__(self, workflow: Any) -> None:
        super().__init__()
        self._workflow, self._tenths, self._building = workflow, -1, False
        asked = workflow.output_settings
        self._silent = bool(asked.dryrun or asked.quiet) or not workflow.is_main_process
        if not (self._silent or asked.verbose or asked.printshellcmds or asked.debug_dag):
            for handler in logging.getLogger("snakemake.logging").handlers:
                if handler.name == "DefaultStreamHandler":
                    handler.addFilter(self)

    def filter(self, record: Any) -> bool:
        if record.levelno >= logging.WARNING:
            return True
        if str(record.msg).startswith("Nothing to be done"):
            _say(record.msg)
            self.conclude()
            return False
        event = str(getattr(record, "event", None) or "")
        self._building |= event == "run_info"
        if event == "progress" and (tenths := 10 * record.done // record.total) > self._tenths:
            self._tenths = tenths
            _say(f"{record.done} of {record.total} jobs done")
        return not (event or self._building)

    def conclude(self) -> None:
        if self._silent:
            return
        jobs = list(self._workflow.dag.jobs)
        names = sorted(job.wildcards.variant for job in jobs if job.rule.name == "validate")
        verdicts = {name: self._verdict(name) for name in names}
        for name in names if len(names) <= MOST_LISTED else ():
            _say(f"{name:{max(map(len, names))}}  {': '.join(filter(None, verdicts[name]))}")
        if len(names) > 1:
            _say(f"{tally([outcome for outcome, _ in verdicts.values()])}.")
        for page in (Path(name) for job in jobs for name in job.output if name.endswith(".html")):
            if page.exists():
                _say(f"The report is {page}")

    def _verdict(self, name: str) -> tuple[Outcome, str]:
        """With the first reason."""
        from foldpress.records.files import read_summary

        try:
            summary = read_summary(Path("results", name, "summary.json"))
        except RecordError:
            return Outcome.of(None), ""
        failures = summary["failures"]
        more = f" ({len(failures) - 1} more)" * (len(failures) > 1)
        return Outcome.of(summary), failures[0] + more if failures else ""


def _say(line: str) -> None:
    """On a terminal, a stage's progress bar may be standing on this line."""
    print("\r\033[K" * sys.stderr.isatty() + line, file=sys.stderr, flush=True)
