"""Let the scene's sensors feel the paper, which MuJoCo's own rays and contacts miss."""

from typing import TYPE_CHECKING

import mujoco
import numpy as np

from foldpress.physics.contact_sensors import contact_slots, touch_force
from foldpress.physics.delays import History
from foldpress.physics.loan import Loan
from foldpress.physics.paper import Paper
from foldpress.physics.ranges import see_paper
from foldpress.physics.solid_contacts import SolidContacts, of_engine
from foldpress.physics.taxels import press_taxels

if TYPE_CHECKING:
    from foldpress.physics.stepper import Stepper

_KINDS = mujoco.mjtSensor
_BY_CONTACT = (int(_KINDS.mjSENS_TOUCH), int(_KINDS.mjSENS_CONTACT), int(_KINDS.mjSENS_TACTILE))
_BY_FORCE = (int(_KINDS.mjSENS_FORCE), int(_KINDS.mjSENS_TORQUE), int(_KINDS.mjSENS_ACCELEROMETER))


class Senses:
    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, papers: list[Paper], stepper: "Stepper"
    ) -> None:
        self._model, self._data, self._papers, self._stepper = model, data, papers, stepper
        self._ranges = np.flatnonzero(model.sensor_type == _KINDS.mjSENS_RANGEFINDER).tolist()
        self._touches = np.flatnonzero(np.isin(model.sensor_type, _BY_CONTACT)).tolist()
        self._sensors = self._ranges + self._touches
        self._stored = [sensor for sensor in self._sensors if model.sensor_history[sensor, 0]]
        self.weighs = bool(np.isin(model.sensor_type, _BY_FORCE).any())
        """Whether any sensor feels the forces that are applied to bodies."""
        self.felt = np.zeros(model.nsensordata)
        """What those sensors would read now if they had no delay."""

    def begin(self) -> None:
        """At the start of a run."""
        if self._model.nsensor:
            mujoco.mj_forward(self._model, self._data)
        self._measure()
        self._show()

    def record(self) -> None:
        """After an accepted step. The engine has stored what it felt at the step's start."""
        model, data = self._model, self._data
        for sensor in self._stored:
            history = History.of_sensor(model, data, sensor)
            if abs(history.times[history.order[-1]] + model.opt.timestep - data.time) < 1e-9:
                history.values[history.order[-1]] = self.felt[self._part(sensor)]
        if self._stored:
            self._measure()

    def feel(self) -> None:
        """At the end of a call of `step`."""
        if not self._stored:
            self._measure()
        self._show()

    def _part(self, sensor: int) -> slice:
        start = self._model.sensor_adr[sensor]
        return slice(start, start + self._model.sensor_dim[sensor])

    def _measure(self) -> None:
        if not self._sensors:
            return
        model, data = self._model, self._data
        with Loan() as loan, self._stepper.feeling() as ours:
            for kept in (data.sensordata, data.ctrl):
                loan.add(kept, ..., 0)
            loan.put(model.sensor_delay, self._sensors, 0)
            loan.put(model.sensor_interval, self._sensors, 0)
            if self._touches:
                mujoco.mj_forward(model, data)
            else:
                mujoco.mj_fwdKinematics(model, data)
                mujoco.mj_sensorPos(model, data)
            self.felt = data.sensordata.copy()
        if self._touches:
            self._add_contacts(ours, of_engine(model, data).joined(ours))
        for sensor in self._ranges:
            see_paper(model, data, sensor, self.felt[self._part(sensor)], self._papers)

    def _add_contacts(self, ours: SolidContacts | None, whole: SolidContacts) -> None:
        """`ours` are those of the `whole` list that the engine has not seen."""
        model, data = self._model, self._data
        for sensor in self._touches:
            kind, values = model.sensor_type[sensor], self.felt[self._part(sensor)]
            if kind == _KINDS.mjSENS_TACTILE:
                for paper in self._papers:
                    press_taxels(model, data, sensor, values, paper, whole)
            elif ours and kind == _KINDS.mjSENS_TOUCH:
                force = values[0] + touch_force(model, data, sensor, ours)
                values[0] = min(force, model.sensor_cutoff[sensor] or np.inf)
            elif ours and len(ours.geoms):
                values[:] = contact_slots(model, data, sensor, whole)

    def _show(self) -> None:
        """The engine reads a delayed sensor from its history, which already has the paper in it."""
        model, data = self._model, self._data
        for sensor in (one for one in self._sensors if not model.sensor_delay[one]):
            values = self.felt[self._part(sensor)]
            if model.sensor_interval[sensor, 0] and data.time:
                history = History.of_sensor(model, data, sensor)
                values = history.values[history.order[-1]]
            data.sensordata[self._part(sensor)] = values
