"""MuJoCo's own step, with the model set up for paper while it runs and as it was in between."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import mujoco
import numpy as np

from foldpress.arrays import Floats
from foldpress.errors import SimulationError
from foldpress.physics import hooks
from foldpress.physics.air import drag
from foldpress.physics.delays import keep_delays
from foldpress.physics.layout import flex_id
from foldpress.physics.loan import Loan
from foldpress.physics.paper import Paper
from foldpress.physics.rattle import calm
from foldpress.physics.shapes import touches_paper
from foldpress.physics.sleeves import PAPER_BIT
from foldpress.physics.stiction import hold_fast
from foldpress.physics.suction import find_cups, suck
from foldpress.physics.ties import Ties
from foldpress.physics.turning import free_to_turn

_FULL, _BAD = (
    [int(getattr(mujoco.mjtWarning, f"mjWARN_{name}")) for name in names]
    for names in (("CONTACTFULL", "CNSTRFULL"), ("BADQPOS", "BADQVEL", "BADQACC", "BADCTRL"))
)
REACH = 1.1
"""Of a sleeve's slack, so that rounding cannot lose the geom's contact between steps."""
_FIRST_CONTACT = int(mujoco.mjtConstraint.mjCNSTR_CONTACT_FRICTIONLESS)  # the rest are contacts too
MARGIN = 0.02
"""Collision radii. IPC leaves paper exactly one radius from the table, where default contact would
miss it by rounding, drop it with no friction for a step, and so walk it down a slope."""
_HUGE = 1e18
"""The square of speeds and forces that no scene with paper has."""
_FROM_TIES = (int(mujoco.mjtSensor.mjSENS_FORCE), int(mujoco.mjtSensor.mjSENS_TORQUE))


class UnstableError(SimulationError):
    """An attempt blew up. A shorter or an IPC step may not."""


class Engine:
    """Between steps IPC is off, so that the user's own `mj_forward` solves ordinary contacts.

    A force sensor feels paper only through a sleeve's ties, and a touch sensor only where the geom
    itself meets it. So between steps paper meets the sleeves if there is a force sensor to serve.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        papers: list[Paper],
        others: list[int],
        ties: Ties,
    ) -> None:
        """`others` are the flexes that take IPC steps with the papers."""
        sheets, sleeves = [paper.layout.flex for paper in papers], ties.sleeves
        self._model, self._data, self._sheets, self._flexes = model, data, sheets, sheets + others
        self._papers, self._ties, self._cups = papers, ties, find_cups(model)
        self._bare = np.setdiff1d(np.arange(model.ngeom), [sleeve.geom for sleeve in sleeves])
        self._sleeved, self.seconds = bool(sleeves), 0.0
        self._ours = sheets + [flex_id(model, sleeve.flex) for sleeve in sleeves]
        self._users_flexes = np.setdiff1d(np.arange(model.nflex), self._ours)
        self._fixed = [geom for geom in self._bare.tolist() if touches_paper(model, geom)]
        self._weighed = bool(np.isin(model.sensor_type, _FROM_TIES).any())
        self._rest()

    @contextmanager
    def stepping(self) -> Iterator[None]:
        model, longest = self._model, float(self._model.opt.timestep)
        self._meet(sleeves=True)
        model.flex_margin[self._sheets] = MARGIN * model.flex_radius[self._sheets]
        try:
            yield
        finally:
            model.opt.timestep = longest
            self._rest()

    def _rest(self) -> None:
        self._model.flex_ipc[self._flexes] = False
        self._meet(sleeves=self._weighed)

    def _meet(self, *, sleeves: bool) -> None:
        """Set the collision bits, so that paper meets either the sleeves or the geoms in them."""
        if not self._sleeved:
            return
        model, sheets, flexes = self._model, self._sheets, self._users_flexes
        for array in (model.geom_conaffinity, model.body_conaffinity):
            array &= ~PAPER_BIT
        model.flex_conaffinity[flexes] &= ~PAPER_BIT
        model.flex_contype[sheets] = model.flex_conaffinity[sheets] = PAPER_BIT if sleeves else 1
        if sleeves:
            geoms = self._bare[(model.geom_contype | model.geom_conaffinity)[self._bare] & 1 > 0]
            model.geom_conaffinity[geoms] |= PAPER_BIT
            model.body_conaffinity[model.geom_bodyid[geoms]] |= PAPER_BIT
            flexes = flexes[(model.flex_contype | model.flex_conaffinity)[flexes] & 1 > 0]
            model.flex_conaffinity[flexes] |= PAPER_BIT
        # A geom stands a little off the paper in its sleeve, so contact must reach that far.
        model.flex_margin[sheets] = (
            MARGIN * model.flex_radius[sheets] + (not sleeves) * REACH * self._ties.slack
        )

    def step(self, length: float, last: float, *, ipc: bool) -> list[str]:
        """One attempt, with all that paper needs beside the engine. `last` is the step before."""
        model, data, ties = self._model, self._data, self._ties
        model.opt.timestep, model.flex_ipc[self._flexes] = length, ipc
        keep_delays(model, data)
        with Loan() as loan:
            loan.put(model.flex_ipc, ties.sleeping, False)
            for paper in self._papers:
                free_to_turn(loan, data, paper, length, last)
                paper.glue.engage()
                drag(loan, data, paper, length)
                calm(loan, paper.layout, paper.turns, length)
            suck(loan, model, data, self._cups, self._papers)
            if ipc and self._owns_friction():
                dofs = np.concatenate([p.layout.dofs for p in self._papers] + [ties.waking_dofs])
                hold_fast(loan, model, data, dofs, self._ours)
            return self._checked_step()

    def _owns_friction(self) -> bool:
        """Whether our own flexes give the coefficient of every contact that IPC has friction in."""
        model, others = self._model, self._users_flexes
        rough = model.flex_ipc[others] & (model.flex_condim[others] > 1)
        overruling = model.geom_priority[self._fixed] >= model.flex_priority[self._sheets[0]]
        return not (rough.any() or overruling.any() or any(p.force_law for p in self._papers))

    def _checked_step(self) -> list[str]:
        """Call `mj_step`, and turn the failures that it only warns of into errors."""
        model, data, when = self._model, self._data, f"at {self._data.time:.4f} s"
        counts = data.warning.number
        before, counts[:] = counts.copy(), 0  # the engine words a warning only the first time
        started = time.perf_counter()
        try:
            with hooks.caught_warnings() as warnings:
                mujoco.mj_step(model, data)
        except mujoco.FatalError as error:
            if not any(word in str(error) for word in ("arena", "stack", "memory")):
                raise SimulationError(f"engine error: {when}, {error}") from None
            warnings = ["arena full"]
        finally:
            self.seconds += time.perf_counter() - started
            fresh, counts[:] = counts.tolist(), before
        if any(fresh[kind] for kind in _FULL) or any("arena" in text.lower() for text in warnings):
            raise SimulationError(
                f"arena full: {when}, MuJoCo ran out of its {model.narena >> 20} MB and would "
                "drop contacts. Raise engine.memory_mb, or spec.memory in your own scene."
            )
        # The solver takes a NaN force for convergence, and steps on without a warning.
        size = data.qvel @ data.qvel + data.qfrc_smooth @ data.qfrc_smooth
        if any(fresh[kind] for kind in _BAD) or not size < _HUGE:
            raise UnstableError(f"unstable: {when}, the state has NaN or huge values")
        mujoco.mj_kinematics(model, data)  # the step leaves the bodies' poses at its start
        return warnings

    def paper_forces(self) -> Floats:
        """The last step's constraint forces, less ties, limits and all contacts without paper.

        IPC's contacts have no rows of their own, so they are what remains.
        """
        data = self._data
        if not data.nefc:
            return np.asarray(data.qfrc_constraint)
        others, spread = data.efc_force.copy(), np.empty(self._model.nv)
        if data.ncon:
            rows = np.flatnonzero(data.efc_type >= _FIRST_CONTACT)
            ours = (data.contact.flex[..., None] == self._sheets).any(axis=(1, 2))
            others[rows[ours[data.efc_id[rows]]]] = 0
        mujoco.mj_mulJacTVec(self._model, data, spread, others)
        return np.asarray(data.qfrc_constraint - spread)

    @contextmanager
    def bare(self) -> Iterator[None]:
        """Let ordinary contact see the paper meet the geoms themselves, as touch sensors need."""
        model = self._model
        with Loan() as loan:
            for kind in ("geom_conaffinity", "body_conaffinity", "flex_conaffinity"):
                loan.add(getattr(model, kind), ..., 0)
            for kind in ("flex_contype", "flex_margin"):
                loan.add(getattr(model, kind), ..., 0)
            loan.put(model.flex_ipc, self._flexes, False)
            self._meet(sleeves=False)
            yield

    def show(self) -> None:
        """Bring all that a renderer reads up to the present state."""
        for update in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight, mujoco.mj_flex):
            update(self._model, self._data)
