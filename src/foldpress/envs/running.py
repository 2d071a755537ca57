"""Episodes of a policy on fixed seeds, in several processes."""

import multiprocessing
import os
import pkgutil
import runpy
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Any, TypeVar

import gymnasium
from tqdm import tqdm

from foldpress.arrays import Arrays
from foldpress.config.reading import merge, read_entry
from foldpress.errors import SettingsError

Outcome = TypeVar("Outcome")
Policy = Callable[[Arrays], Any]


@dataclass(frozen=True)
class Setup:
    """What each worker needs to make the environment and the policy for itself."""

    name: str
    entries: tuple[str, ...] = ()
    """Arguments of `gymnasium.make`, each as key=value."""
    policy: str = "expert"

    def env(self) -> Any:
        return _env(self)

    def episode(self, seed: int) -> Iterator[tuple[Arrays, Any, float, bool, dict[str, Any]]]:
        """Each observation, the action on it, its reward, whether it is the last, and the info."""
        env = self.env()
        seen, ended = env.reset(seed=seed)[0], False
        policy = factory(self.policy)(env)
        while not ended:
            after, reward, won, cut, info = env.step(action := policy(seen))
            yield seen, action, reward, (ended := won or cut), info
            seen = after


@cache
def _env(setup: Setup) -> Any:
    options = reduce(merge, map(read_entry, setup.entries), dict[str, Any]())
    try:
        return gymnasium.make(setup.name, **options)
    except (gymnasium.error.Error, TypeError) as error:
        raise SettingsError(f"{setup.name}: {str(error).split(' was raised from')[0]}") from None


@cache
def factory(name: str) -> Callable[[Any], Policy]:
    """A function that is given the environment at the start of each episode, and gives a policy."""
    if name == "expert":
        return lambda env: env.unwrapped.expert()
    place, _, function = name.rpartition(":")
    try:
        found = (
            runpy.run_path(place)[function] if Path(place).is_file() else pkgutil.resolve_name(name)
        )
    except (ImportError, LookupError, AttributeError, ValueError) as error:
        raise SettingsError(
            f"--policy {name}: needs expert, FILE.py:FUNCTION or MODULE:FUNCTION ({error!r})"
        ) from None
    return found  # type: ignore[no-any-return]


def in_parallel(work: Callable[[int], Outcome], seeds: Sequence[int], jobs: int) -> list[Outcome]:
    """Workers are spawned, since one that is forked cannot draw. Each has one thread."""
    for library in ("OPENBLAS_NUM", "OMP_NUM", "LP_NUM"):
        os.environ.setdefault(f"{library}_THREADS", "0" if library == "LP_NUM" else "1")
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        futures = [pool.submit(work, seed) for seed in seeds]
        for future in tqdm(as_completed(futures), total=len(futures), unit="episode"):
            future.result()
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)
