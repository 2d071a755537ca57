"""What a workflow script needs: Snakemake's job, a log, and errors without a traceback."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

from foldpress.errors import FoldpressError, enough_memory
from foldpress.pipeline.stamps import write_stamp

_FAILED = "ERROR "


class Job(Protocol):
    """The part of the `snakemake` object that the scripts use."""

    input: Any
    output: Any
    params: Any
    wildcards: Any
    log: Any
    config: Any


def inputs(job: Job) -> list[Path]:
    """A job's inputs, without the one that only made it run."""
    return [Path(name) for name in job.input if name not in job.input.outdated]


@contextmanager
def reporting(job: Job) -> Iterator[None]:
    """Surround a job's work. Its results are stamped if it ends well."""
    logging.raiseExceptions = False  # a full disk must not bury the message about it
    log = logging.getLogger("foldpress")
    log.setLevel(logging.INFO)
    screen = logging.StreamHandler(sys.stderr)
    screen.setLevel(logging.WARNING)
    screen.setFormatter(logging.Formatter("foldpress: %(message)s"))
    log.addHandler(screen)
    with suppress(OSError):
        file = logging.FileHandler(job.log[0], "w", "utf-8")
        file.setFormatter(logging.Formatter("%(levelname)s %(message)s"))
        log.addHandler(file)
    log.info("started as process %d", os.getpid())
    try:
        with enough_memory():
            yield
        write_stamp(dict(job.params.items()), inputs(job), list(job.output))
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
