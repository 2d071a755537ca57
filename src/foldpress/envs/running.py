"""Episodes of a policy on fixed seeds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import gymnasium
import numpy as np

from foldpress.arrays import Arrays
from foldpress.config.reading import merge, read_entry
from foldpress.envs.environment import PaperEnv
from foldpress.envs.importing import users_code
from foldpress.envs.policies import PolicySource, policy_source
from foldpress.errors import SettingsError


@dataclass(frozen=True)
class Setup:
    """What each worker needs to make the environment and the policy for itself."""

    name: str
    entries: tuple[str, ...] = ()
    """Arguments of `gymnasium.make`, each as key=value."""
    policy: str = "expert"

    @property
    def options(self) -> dict[str, Any]:
        return reduce(merge, map(read_entry, self.entries), dict[str, Any]())

    def env(self) -> Any:
        return _env(self)

    def source(self) -> PolicySource:
        return policy_source(self.policy)

    def episode(self, seed: int) -> Iterator[tuple[Arrays, Any, float, bool, dict[str, Any]]]:
        """Each observation, the action on it, its reward, whether it is the last, and the info.

        The policy gets copies and gives up its own, so nothing that it does later changes these.
        """
        env, source = self.env(), self.source()
        with users_code(f"{self.name}: at the reset of seed {seed}, it"):
            seen, ended, step = env.reset(seed=seed)[0], False, 0
        env.action_space.seed(seed)
        policy = source.begin(env, f"at the start of seed {seed}")
        while not ended:
            when = f"at step {step} of seed {seed}"
            with source.running(when):
                given = policy({key: values.copy() for key, values in seen.items()})
            action = _action(given, env.action_space, source, when)
            with users_code(f"{self.name}: {when}, it"):
                after, reward, terminated, truncated, info = env.step(action)
            yield seen, action, reward, (ended := terminated or truncated), info
            seen, step = after, step + 1


def _action(given: Any, space: Any, source: PolicySource, when: str) -> np.ndarray:
    """As the environment carries it out."""
    try:
        action = np.array(given, dtype=float)
    except (TypeError, ValueError, RuntimeError):
        raise source.error(when, f"gave {given!r:.60}, which is no array of numbers") from None
    if action.shape != space.shape:
        raise source.error(when, f"gave an action of the shape {action.shape}, not {space.shape}")
    for index in np.flatnonzero(~np.isfinite(action)):
        raise source.error(when, f"gave {action[index]} as number {index} of its action")
    return np.asarray(action.clip(space.low, space.high), dtype=space.dtype)


@cache
def _env(setup: Setup) -> Any:
    try:
        with users_code(f"{setup.name}: as it was made, it"):
            env = gymnasium.make(setup.name, **setup.options)
    except (gymnasium.error.Error, TypeError) as error:
        raise SettingsError(f"{setup.name}: {str(error).split(' was raised from')[0]}") from None
    if not isinstance(env.unwrapped, PaperEnv):
        raise SettingsError(f"{setup.name}: is not one of foldpress's, such as foldpress/Corner-v1")
    return env
