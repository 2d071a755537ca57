"""The `MjSpec` that something was compiled from, which MuJoCo cannot pickle."""

from typing import Any

import mujoco

from foldpress.errors import SettingsError


class Source:
    """A copy shares the spec, which nothing changes once it is compiled. A pickle leaves it out."""

    def __init__(self, spec: mujoco.MjSpec | None = None) -> None:
        self._spec = spec

    @property
    def spec(self) -> mujoco.MjSpec:
        if self._spec is None:
            raise SettingsError(
                "A simulation that was pickled has no MjSpec. Give its get_state() to the original."
            )
        return self._spec

    def __deepcopy__(self, memo: dict[int, Any]) -> "Source":
        return self

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Source, ()
