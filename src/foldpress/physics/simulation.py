"""A compiled scene with paper in it: stepping, saving, restoring and resetting."""

import math
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import get_args

import mujoco
import numpy as np

from foldpress.arrays import Arrays, Floats, nest, unnest
from foldpress.errors import SettingsError, enough_memory, expect
from foldpress.physics import hooks, layout
from foldpress.physics.engine import Engine
from foldpress.physics.fixtures import find_fixtures
from foldpress.physics.guard import ContactMode, Guard
from foldpress.physics.paper import Episode, Paper
from foldpress.physics.scene import Placement, check_options, read_pose
from foldpress.physics.senses import Senses
from foldpress.physics.sleeves import add_sleeves, remove_sleeves
from foldpress.physics.source import Source
from foldpress.physics.step import Step
from foldpress.physics.surroundings import Nearest, Surroundings
from foldpress.physics.ties import Ties

SCALES = (0.01, 100)
"""The range by which a reset may scale a sheet's stiffness or mass."""
_NO_EQUALITIES = mujoco.mjtDisableBit.mjDSBL_EQUALITY


class Simulation:
    """A compiled scene with paper in it. `model` and `data` are plain MuJoCo, and its own.

    `contact` chooses how a step is guarded. "default" records the checks and retries nothing.
    "ipc_retry" repeats a risky step with IPC, and stays in IPC until the paper is free again.
    "ipc" takes every step with IPC. A failed IPC step is halved up to `max_halvings` times.
    Without `stiffened`, contacts are as soft as the engine makes them for such light vertices.
    """

    @enough_memory()
    def __init__(
        self,
        spec: mujoco.MjSpec,
        *sheets: Placement,
        contact: ContactMode = "ipc_retry",
        max_halvings: int = 6,
        stiffened: bool = True,
    ) -> None:
        if contact not in get_args(ContactMode):
            choices = ", ".join(get_args(ContactMode))
            raise SettingsError(f"contact: {contact!r} is not one of {choices}")
        if not sheets:
            raise SettingsError("Simulation needs at least one sheet, as add_sheet returns it")
        expect("spec", spec, mujoco.MjSpec, "a mujoco.MjSpec")
        expect("max_halvings", max_halvings, Integral, "a whole number")
        expect("stiffened", stiffened, bool, "True or False")
        for sheet in sheets:
            expect("sheets", sheet, Placement, "what add_sheet returns")
        check_options(spec, sheets, ipc=contact != "default")
        self.contact, self.max_halvings = contact, max_halvings
        self._source = Source(spec)
        with hooks.compiling():
            remove_sleeves(spec)
            self.bare: mujoco.MjModel = spec.compile()
            """The scene without the sleeves, which come last in each array of `model`."""
            sleeves = add_sleeves(spec, self.bare, sheets)
            self.model: mujoco.MjModel = spec.compile() if sleeves else self.bare
        if self.model.neq > self.bare.neq and spec.option.disableflags & _NO_EQUALITIES:
            raise SettingsError("the equality flag must be on: equalities tie sleeves to geoms")
        self.data: mujoco.MjData = mujoco.MjData(self.model)
        model, data = self.model, self.data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        self._known: tuple[float, Floats] | None = None
        """The time and the paper's joints, as the last call left them."""
        self.papers = {s.name: Paper(model, data, s, self._reconcile) for s in sheets}
        papers, fixtures = list(self.papers.values()), find_fixtures(model, data)
        for paper in () if stiffened else papers:
            paper.layout.stiffening = 1.0
        around = {paper: Surroundings(model, data, paper, fixtures, sleeves) for paper in papers}
        others = {part.flex for one in around.values() for p in one.pressers for part in p.parts}
        others |= {layout.flex_id(model, sleeve.flex) for sleeve in sleeves}
        self._around, self._ties = around, Ties(model, data, sleeves, papers)
        self._engine = Engine(model, data, papers, sorted(others), self._ties)
        self._senses = Senses(model, data, self._engine, self._ties, papers)
        self._guard = Guard(model, data, self._engine, self._ties, self._senses, around)
        self._paper_qpos = np.concatenate([paper.layout.qpos.ravel() for paper in papers])
        self._first_guard = self._guard.get_state()
        self.reset()

    @property
    def spec(self) -> mujoco.MjSpec:
        return self._source.spec

    @property
    def engine_s(self) -> float:
        """Wall time spent inside `mj_step`, rejected attempts included."""
        return self._engine.seconds

    def step(self, duration_s: float | None = None) -> list[Step]:
        """Advance by exactly `duration_s`, or by one `model.opt.timestep`, with controls held.

        The time is split into steps no longer than the model's, and shorter while the paper speeds
        up or turns. If this raises, the simulation is left as it was before the call.
        """
        longest = float(self.model.opt.timestep)
        duration = longest if duration_s is None else duration_s
        expect("duration_s", duration, Real, "a number of seconds")
        if not 0 < duration < math.inf:
            raise SettingsError(f"duration_s: must be a time above 0, not {duration_s!r}")
        count = max(1, math.ceil(duration / longest - 1e-9))
        before, end = self.get_state(), self.data.time + duration
        restarted = self.data.time == 0 or not self._known or self.data.time != self._known[0]
        papers, self._known = self.papers.values(), None
        steps: list[Step] = []
        external = any(paper.force_law for paper in papers)
        forces = hooks.passive_forces(self.model, self._passive if external else None)
        try:
            with forces, self._engine.stepping():
                self._ties.begin(duration, restarted=restarted)
                self._guard.recall()
                if self.data.time == 0 and self.contact != "default":
                    self._refuse_moving_solids()
                for paper in papers:
                    paper.grips.set_out(paper.layout.positions(self.data), self.data.time, duration)
                    paper.layout.stiffen_contacts()  # `mj_setConst` undoes it
                for _ in range(count):
                    steps += self._guard.step(duration / count, self.contact, self.max_halvings)
        except BaseException:
            self.set_state(before)
            raise
        finally:
            for paper in papers:
                paper.grips.disengage()
            self._ties.brace(set())
        self.data.time = end
        for paper in papers:
            paper.grips.arrive()
        self._senses.feel()
        self._settle()
        self._ties.note()
        return steps

    def get_state(self) -> Arrays:
        """Everything that the next steps depend on, as named arrays."""
        self._reconcile()
        state = nest("engine", layout.get_engine_state(self.model, self.data))
        state |= {"guard": self._guard.get_state(), "sensors": self.data.sensordata.copy()}
        state |= nest("ties", self._ties.get_state()) | {"felt": self._senses.felt}
        for name, paper in self.papers.items():
            state |= nest(f"papers/{name}", paper.get_state())
        return state

    def set_state(self, state: Arrays) -> None:
        """Go back to a state from `get_state`. The run continues from it bit for bit."""
        expect("state", state, dict, "what get_state returns")
        model, data = self.model, self.data
        layout.set_engine_state(model, data, unnest("engine", state))
        self._guard.set_state(state["guard"])
        for name, paper in self.papers.items():
            paper.set_state(unnest(f"papers/{name}", state))
        self._ties.set_state(unnest("ties", state))
        data.sensordata[:], self._senses.felt = state["sensors"], state["felt"].copy()
        self._settle()

    def catch_up(self, *, sensors: bool = True) -> None:
        """Put the sleeves on their geoms, and read the sensors, in a state that is new."""
        self._ties.snap()
        self._ties.note()
        if sensors:
            self._senses.begin()

    def reset(
        self,
        name: str | None = None,
        *,
        pos: Sequence[float] | None = None,
        quat: Sequence[float] | None = None,
        stiffness_scale: float = 1.0,
        mass_scale: float = 1.0,
        friction: float | None = None,
        seed: int | None = None,
    ) -> None:
        """Go back to the start, with the memory and grips that the sheets came with.

        The arguments change the sheet of this `name`, or all, from how it was added to the scene.
        They hold until the next reset. `seed` draws its curl anew.
        """
        expect("name", name, str | None, "the name of a sheet")
        if name is not None and name not in self.papers:
            raise SettingsError(f"name: no sheet is called {name!r}. Choose from: {[*self.papers]}")
        for key, scale in (("stiffness_scale", stiffness_scale), ("mass_scale", mass_scale)):
            expect(key, scale, Real, "a number")
            if not SCALES[0] <= scale <= SCALES[1]:
                raise SettingsError(f"{key}: {scale!r} is not within {SCALES[0]} to {SCALES[1]}")
        expect("friction", friction, Real | None, "a number")
        expect("seed", seed, Integral | None, "a whole number")
        if not (0 <= (friction or 0) < math.inf and (seed or 0) >= 0):
            raise SettingsError("friction and seed must be 0 or more")
        origin, rotation = read_pose(
            (0, 0, 0) if pos is None else pos, _NO_TURN if quat is None else quat
        )
        episodes = {paper: paper.first for paper in self.papers.values()}
        for paper, first in episodes.items():
            if name in (None, paper.name):
                episodes[paper] = replace(
                    first,
                    pos=first.pos if pos is None else origin,
                    rotation=first.rotation if quat is None else rotation,
                    stiffness_scale=float(stiffness_scale),
                    mass_scale=float(mass_scale),
                    friction=float(first.friction if friction is None else friction),
                    seed=int(first.seed if seed is None else seed),
                )
        for paper, episode in episodes.items():
            self._refuse_fixtures(paper, episode)
        mujoco.mj_resetData(self.model, self.data)
        self._begin(episodes)
        self.catch_up()

    def _begin(self, episodes: dict[Paper, Episode]) -> None:
        self._known = None
        self._guard.set_state(self._first_guard)
        for paper, episode in episodes.items():
            paper.collision_radius_m = paper.sheet.material.collision_radius
            paper.begin(episode)
            paper.layout.stiffen_contacts()
        self._settle()

    def _refuse_fixtures(self, paper: Paper, episode: Episode) -> None:
        """A sheet that was saved from unguarded steps may go on in them as it is."""
        sheet = paper.placement.sheet
        if not (sheet.state and self.contact == "default"):
            own = sheet.positions if sheet.state else sheet.lying
            _refuse(paper, self._around[paper].fixture_at(episode.pos + own @ episode.rotation.T))

    def _refuse_moving_solids(self) -> None:
        """This waits for the first step, since a robot is posed after its scene is made."""
        self._ties.wake(self._ties.approaching(0.0))
        for paper, around in self._around.items():
            _refuse(paper, around.look(paper.layout.positions(self.data), None).moving)

    def _settle(self) -> None:
        """Note the state that the user is left with."""
        data = self.data
        self._engine.show()
        for paper in self.papers.values():
            paper.show()
        self._known = data.time, data.qpos[self._paper_qpos]

    def _reconcile(self) -> None:
        """Notice that MuJoCo has put the paper's joints back to zero, behind its memory's back.

        `mj_resetData` and a keyframe change the time too, and mean a new start. `mj_setConst`
        does not, and only uses the data as its scratch space.
        """
        data = self.data
        if self._known is None or data.qpos[self._paper_qpos].any():
            return
        time, qpos = self._known
        if data.time != time:
            self._begin({paper: paper.episode for paper in self.papers.values()})
            return
        data.qpos[self._paper_qpos] = qpos
        for paper in self.papers.values():
            paper.write_memory()

    def _passive(self, _model: mujoco.MjModel, _data: mujoco.MjData) -> None:
        for paper in self.papers.values():
            paper.replace_forces()


def _refuse(paper: Paper, solid: Nearest) -> None:
    if solid.clearance <= 0 and solid.point is not None:
        place = ", ".join(f"{1000 * value:z.1f}" for value in solid.point)
        raise SettingsError(
            f"pos: the sheet {paper.name!r} starts inside geom {solid.name!r}, at ({place}) mm. "
            "Move one of them."
        )


_NO_TURN = (1.0, 0.0, 0.0, 0.0)
