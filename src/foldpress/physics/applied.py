"""The paper's forces on the solids, in `xfrc_applied` beside any that the user writes there."""

import mujoco
import numpy as np

from foldpress.arrays import Bools, Floats, Ints


class AppliedForces:
    def __init__(self, data: mujoco.MjData) -> None:
        self._data = data
        self._applied: tuple[Ints, Floats, Floats] | None = None
        """The bodies, and their rows as the user had them and as they were left."""

    def apply(self, bodies: Ints, wrenches: Floats) -> None:
        """Add a wrench to each of some `bodies`, in place of those that were added before."""
        self.withdraw()
        if wrenches.any():
            array = self._data.xfrc_applied
            users = array[bodies]
            np.add.at(array, bodies, wrenches.reshape(-1, 6))
            # Forces that balance add up to a round number, which the user might write too.
            array[bodies] = np.nextafter(
                array[bodies], np.where(array[bodies] == users, users, 1e9)
            )
            self._applied = bodies, users, array[bodies]

    def withdraw(self) -> Bools | bool:
        """Say which of their numbers were still there. One that the user has written stays."""
        if not self._applied:
            return True
        (bodies, users, left), array, self._applied = self._applied, self._data.xfrc_applied, None
        kept = array[bodies] == left
        array[bodies] = np.where(kept, users, array[bodies])
        return np.asarray(kept.reshape(-1, 2, 3))
