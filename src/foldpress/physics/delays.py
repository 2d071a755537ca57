"""Keep the delays of actuators and sensors at their length when steps are shortened.

MuJoCo keeps a fixed number of samples for each, and every step pushes out the oldest. Short steps
would push out samples that are still to be read, so the one that says least goes in their place.
"""

from typing import NamedTuple

import mujoco
import numpy as np

from foldpress.arrays import Floats


class History(NamedTuple):
    """A view of one buffer, which has a spare number, the newest slot, times and values."""

    order: np.ndarray
    """The slots, from the oldest."""
    times: Floats
    values: Floats

    @classmethod
    def at(cls, data: mujoco.MjData, start: int, count: int, width: int) -> "History":
        newest, times = int(data.history[start + 1]), data.history[start + 2 :][:count]
        values = data.history[start + 2 + count :][: count * width].reshape(count, width)
        return cls((newest + 1 + np.arange(count)) % count, times, values)

    @classmethod
    def of_sensor(cls, model: mujoco.MjModel, data: mujoco.MjData, sensor: int) -> "History":
        start, count = model.sensor_historyadr[sensor], model.sensor_history[sensor, 0]
        return cls.at(data, start, count, model.sensor_dim[sensor])

    def make_room(self, now: float, read: float, *, held: bool) -> None:
        """Before a sample is added `now`, after which the buffer is first read at the time `read`.

        A `held` signal keeps each value until the next sample, and any other is interpolated.
        """
        times, values = self.times[self.order], self.values[self.order]
        if len(times) < 2 or times[1] <= read + 1e-9 or times[-1] >= now:
            return
        jumps = np.abs(np.diff(values, axis=0)).max(axis=1)
        if not held:  # nothing is known yet of what follows the newest
            jumps = np.maximum(jumps, np.append(jumps[1:], np.inf))
        spans = np.diff(np.append(times, now))
        dropped = 1 + np.lexsort((spans[:-1] + spans[1:], jumps * spans[1:]))[0]
        moved = self.order[1 : dropped + 1]
        self.times[moved], self.values[moved] = times[:dropped], values[:dropped]
        self.times[self.order[0]] -= 1e-6  # a copy of the oldest, for the engine to push out


def keep_delays(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Before a step of the model's present length."""
    now, end = data.time, data.time + model.opt.timestep
    for actuator in np.flatnonzero(model.actuator_delay):
        (count, curve), start = (
            model.actuator_history[actuator],
            model.actuator_historyadr[actuator],
        )
        history = History.at(data, start, count, model.actuator_ctrlnum[actuator])
        history.make_room(now, end - model.actuator_delay[actuator], held=not curve)
    # One with an interval takes its samples at that rate, whatever the step.
    for sensor in np.flatnonzero(
        (model.sensor_delay > 0) & (model.sensor_interval[:, 0] == 0)
    ).tolist():
        read, curve = end - model.sensor_delay[sensor], model.sensor_history[sensor, 1]
        History.of_sensor(model, data, sensor).make_room(now, read, held=not curve)
