"""Let the scene's sensors feel the paper, which IPC and the sleeves hide from the engine's."""

import mujoco
import numpy as np

from foldpress.arrays import Floats
from foldpress.physics.delays import History
from foldpress.physics.engine import Engine
from foldpress.physics.loan import Loan
from foldpress.physics.paper import Paper
from foldpress.physics.ranges import see_paper
from foldpress.physics.taxels import check_taxels, press_taxels
from foldpress.physics.ties import Ties

_KINDS = mujoco.mjtSensor
_BY_CONTACT = (int(_KINDS.mjSENS_TOUCH), int(_KINDS.mjSENS_CONTACT), int(_KINDS.mjSENS_TACTILE))


class Senses:
    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        engine: Engine,
        ties: Ties,
        papers: list[Paper],
    ) -> None:
        self._model, self._data, self._engine = model, data, engine
        self._ties, self._papers = ties, papers
        self._ranges = np.flatnonzero(model.sensor_type == _KINDS.mjSENS_RANGEFINDER).tolist()
        self._taxels = np.flatnonzero(model.sensor_type == _KINDS.mjSENS_TACTILE).tolist()
        self._touches = np.flatnonzero(np.isin(model.sensor_type, _BY_CONTACT)).tolist()
        self._sensors = self._ranges + self._touches
        self._stored = [sensor for sensor in self._sensors if model.sensor_history[sensor, 0]]
        for sensor in self._taxels:
            check_taxels(model, sensor)
        self.felt, self._forces = np.zeros(model.nsensordata), np.zeros(model.nv)
        """What those sensors would read now if they had no delay, and the last contact forces."""

    def begin(self) -> None:
        """At the start of a run."""
        if self._model.nsensor:
            mujoco.mj_forward(self._model, self._data)
        self._forces = np.zeros(self._model.nv)
        self._measure()
        self._show()

    def record(self, contact_forces: Floats) -> None:
        """After an accepted step. The engine has stored what it felt at the step's start."""
        model, data, self._forces = self._model, self._data, contact_forces.copy()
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
        with Loan() as loan, self._engine.bare():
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
        for paper in self._papers:
            for sensor in self._taxels:
                values = self.felt[self._part(sensor)]
                press_taxels(model, data, sensor, values, paper, self._ties, self._forces)
        for sensor in self._ranges:
            see_paper(model, data, sensor, self.felt[self._part(sensor)], self._papers)

    def _show(self) -> None:
        """The engine reads a delayed sensor from its history, which already has the paper in it."""
        model, data = self._model, self._data
        for sensor in (one for one in self._sensors if not model.sensor_delay[one]):
            values = self.felt[self._part(sensor)]
            if model.sensor_interval[sensor, 0] and data.time:
                history = History.of_sensor(model, data, sensor)
                values = history.values[history.order[-1]]
            data.sensordata[self._part(sensor)] = values
