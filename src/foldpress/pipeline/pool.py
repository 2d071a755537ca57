"""Worker processes that never outlive the one that started them.

This imports little, so that a new worker is soon watching its parent.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TypeVar

import psutil
from tqdm import tqdm

from foldpress.errors import SimulationError
from foldpress.pipeline.workers import context, warm_up

Outcome = TypeVar("Outcome")


def get_ready(*modules: str) -> None:
    """Start loading the `modules` that workers will need. Ctrl-C is for this process alone."""
    os.environ.setdefault("LP_NUM_THREADS", "0")
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    warm_up(*modules)
    signal.signal(signal.SIGINT, interrupt)


def in_parallel(work: Callable[[int], Outcome], seeds: Sequence[int], jobs: int) -> list[Outcome]:
    """What `work` gives for each of the `seeds`, from `jobs` processes of one thread each.

    None is a fork of this one, which could not draw. An error or Ctrl-C ends them all.
    """
    get_ready()
    others = set(multiprocessing.active_children())
    pool, finished = ProcessPoolExecutor(jobs, context(), _begin), False
    try:
        futures = [pool.submit(work, seed) for seed in seeds]
        with tqdm(as_completed(futures), total=len(futures), unit="episode") as progress:
            for future in progress:
                future.result()
        finished = True
        return [future.result() for future in futures]
    except BrokenProcessPool:
        raise SimulationError("a worker has died, as happens when memory runs out") from None
    finally:
        workers = set(multiprocessing.active_children()) - others
        started = [process for worker in workers for process in _family(worker.pid)]
        if finished:
            pool.shutdown()
        _kill(started)
        pool.shutdown()


def _begin() -> None:
    """In each worker, which from now on ends with its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a killed worker would leak

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            _kill(_family(os.getpid()))

    threading.Thread(target=wait, daemon=True).start()
    import numpy as np

    np.random.seed()  # or forks of one process would all draw the same numbers


def _family(pid: int | None) -> list[psutil.Process]:
    """All that a process has started, such as a video's encoder, and then itself."""
    with suppress(psutil.NoSuchProcess):
        return [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]
    return []


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
