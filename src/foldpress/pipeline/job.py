"""What a workflow script needs: its job, a log, and errors without a traceback."""

import logging
import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foldpress.errors import FoldpressError, enough_memory
from foldpress.pipeline.stamps import write_stamp

_FAILED = "ERROR "


@dataclass(frozen=True)
class Job:
    """What a rule hands to its script."""

    input: list[Path]
    output: list[Path]
    named: dict[str, list[Path]]
    """Those of both that the rule gives a name."""
    params: dict[str, Any]
    wildcards: dict[str, str]
    log: Path
    snapshot_every_s: float
    """It is no parameter of a rule, so that changing it reruns nothing."""


def perform(script: Path, job: Job) -> None:
    with _reporting(job):
        runpy.run_path(str(script))["main"](job)


@contextmanager
def _reporting(job: Job) -> Iterator[None]:
    """Surround a job's work. Its results are stamped if it ends well."""
    logging.raiseExceptions = False  # a full disk must not bury the message about it
    log = logging.getLogger("foldpress")
    log.setLevel(logging.INFO)
    screen = logging.StreamHandler(sys.stderr)
    screen.setLevel(logging.WARNING)
    screen.setFormatter(logging.Formatter("foldpress: %(message)s"))
    log.addHandler(screen)
    with suppress(OSError):
        file = logging.FileHandler(job.log, "w", "utf-8")
        file.setFormatter(logging.Formatter("%(levelname)s %(message)s"))
        log.addHandler(file)
    log.info("started as process %d", os.getpid())
    try:
        with enough_memory():
            yield
        write_stamp(job.params, job.input, [path.as_posix() for path in job.output])
    except FoldpressError as error:
        log.error("%s", error)
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        log.warning("interrupted. The same command resumes from the last snapshot.")
        raise SystemExit(130) from None
    except Exception as error:
        log.error("a fault in foldpress: %r", error)
        raise


def failure_in(log: Path) -> str | None:
    """The error that a job's log ends with, if any."""
    with suppress(OSError):
        for line in log.read_text(encoding="utf-8", errors="replace").splitlines():
            if line.startswith(_FAILED):
                return line.removeprefix(_FAILED)
    return None
