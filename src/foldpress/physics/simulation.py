"""The guarded step: advance a scene, check the paper, and retry what was risky."""

import math
import time
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, get_args

import mujoco
import numpy as np

from foldpress.arrays import Arrays, Floats, nest, unnest
from foldpress.collision.proximity import Proximity
from foldpress.errors import SettingsError, SimulationError
from foldpress.physics import hooks
from foldpress.physics.contact import CONTACT_RANGE, Approach, Touch
from foldpress.physics.layout import get_engine_state, set_engine_state
from foldpress.physics.paper import Paper
from foldpress.physics.scene import Placement, check_options
from foldpress.physics.solids import FlexPresser

ContactMode = Literal["default", "ipc_retry", "ipc"]
THINNEST = 0.95
"""Layers closer than this share of the paper's thickness are a risk."""
REFERENCE_GAP = 0.25
"""So are those closer than this share of the collision radius, which is the published test."""
SHRINKING = 0.995
"""A distance that falls to this share of the last is shrinking, and is not the solver's noise."""
ALREADY_SQUEEZED, COLLAPSING = 0.9, 0.8
"""Below the first share of the wanted distance, halving has been tried and has not helped. From
there on, only a fall to the second share of the last distance is worth more tries."""
_FULL, _BAD = (
    [int(getattr(mujoco.mjtWarning, f"mjWARN_{name}")) for name in names]
    for names in (("CONTACTFULL", "CNSTRFULL"), ("BADQPOS", "BADQVEL", "BADQACC", "BADCTRL"))
)


@dataclass(frozen=True, eq=False)
class Step:
    """One accepted step, and the checks on it."""

    time_s: float
    step_s: float
    ipc: bool
    intersections: int
    """Pairs of triangles that share no vertex and intersect."""
    crossings: int
    """Pairs of primitives that passed through each other during the step."""
    gap_m: float
    """The least distance between two parts of the mid-surface."""
    tool_clearance_m: float
    """From the nearest presser to the mid-surface: 0 or less if past it, infinite if far."""
    support_clearance_m: float
    positions_m: Floats = field(repr=False)
    """The vertices of all sheets, one sheet after another."""
    ipc_retries: int = 0
    """Default-contact attempts that were rejected since the last accepted step."""
    halvings: int = 0
    """IPC attempts that were rejected since the last accepted step."""
    memory_events: int = 0
    """Remembered angles that changed."""
    grip_force_n: float = 0.0
    """The largest force of any grip along any axis."""
    touches: dict[str, tuple[Touch, ...]] = field(default_factory=dict, repr=False)
    """By sheet name, what each presser did."""

    @property
    def fault(self) -> str | None:
        """What has passed through the paper, if anything has."""
        if self.intersections or self.crossings:
            return "layers of paper cross"
        if self.tool_clearance_m <= 0:
            return "a presser is past the paper's mid-surface"
        if self.support_clearance_m <= 0:
            return "the support is past the paper's mid-surface"
        return None


@dataclass(frozen=True)
class _Attempt:
    step: Step
    approaches: list[list[Approach]]
    warnings: list[str]

    @property
    def fault(self) -> str | None:
        return "the IPC step is incomplete" if self.incomplete else self.step.fault

    @property
    def incomplete(self) -> bool:
        return any("step is incomplete" in text for text in self.warnings)


class _UnstableError(SimulationError):
    """An attempt blew up. A shorter or an IPC step may not."""


class Simulation:
    """A compiled scene with paper in it. `model` and `data` are plain MuJoCo, and its own.

    `contact` chooses how a step is guarded. "default" records the checks and retries nothing.
    "ipc_retry" repeats a risky step with IPC, and stays in IPC until the paper is free again.
    "ipc" takes every step with IPC. A failed IPC step is halved up to `max_halvings` times.
    """

    def __init__(
        self,
        spec: mujoco.MjSpec,
        *sheets: Placement,
        contact: ContactMode = "ipc_retry",
        max_halvings: int = 6,
    ) -> None:
        if contact not in get_args(ContactMode):
            choices = ", ".join(get_args(ContactMode))
            raise SettingsError(f"contact: {contact!r} is not one of {choices}")
        if not sheets:
            raise SettingsError("Simulation needs at least one sheet, as add_sheet returns it")
        check_options(spec, sheets, ipc=contact != "default")
        self.contact, self.max_halvings = contact, max_halvings
        with hooks.compiling():
            self.model: mujoco.MjModel = spec.compile()
        self.spec: mujoco.MjSpec = spec
        self.data: mujoco.MjData = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_comPos(self.model, self.data)
        self.papers = {sheet.name: Paper(self.model, self.data, sheet) for sheet in sheets}
        self.engine_s = 0.0
        """Wall time spent inside `mj_step`, rejected attempts included."""

        papers = self._papers = list(self.papers.values())
        tools = [p.flex for paper in papers for p in paper.pressers if isinstance(p, FlexPresser)]
        self._flexes = [paper.layout.flex for paper in papers] + tools
        starts = np.cumsum([0] + [len(paper.sheet.mesh.points) for paper in papers])
        self._parts = [slice(a, b) for a, b in pairwise(starts)]
        sheets_at = [(paper.sheet, start) for paper, start in zip(papers, starts, strict=False)]
        self._proximity = Proximity(
            np.vstack([sheet.mesh.triangles + start for sheet, start in sheets_at]),
            np.vstack([paper.layout.origins for paper in papers]),
            [s.mesh.hinges[c, :2].ravel() + start for s, start in sheets_at for c in s.creases],
        )
        # Default contact would fling apart the layers of a sheet that comes already folded.
        positions = self._positions()
        self._nearest = [self._proximity.measure(positions, positions).gap, math.inf]
        self._in_ipc = self._touching()
        self._rejected = [0, 0]
        self._warned: set[str] = set()
        self._start = self.get_state()
        self.set_state(self._start)

    def step(self, duration_s: float | None = None) -> list[Step]:
        """Advance by exactly `duration_s`, or by one `model.opt.timestep`, with controls held.

        The time is split into equal steps no longer than the model's. If this raises, the
        simulation is left as it was before the call.
        """
        longest = float(self.model.opt.timestep)
        duration = longest if duration_s is None else duration_s
        if not 0 < duration < math.inf:
            raise SettingsError(f"duration_s: must be a time above 0, not {duration_s!r}")
        count = max(1, math.ceil(duration / longest - 1e-9))
        before, end = self.get_state(), self.data.time + duration
        steps: list[Step] = []
        self._rejected = [0, 0]
        external = any(paper.force_law for paper in self._papers)
        try:
            with hooks.passive_forces(self.model, self._passive if external else None):
                for _ in range(count):
                    steps += self._advance(duration / count, 0)
        except BaseException:
            self.set_state(before)
            raise
        finally:
            self.model.opt.timestep = longest
        self.data.time = end
        return steps

    def get_state(self) -> Arrays:
        """Everything that the next steps depend on, as named arrays."""
        state = nest("engine", get_engine_state(self.model, self.data))
        state["guard"] = np.array([self._in_ipc, *self._nearest])
        for name, paper in self.papers.items():
            state |= nest(f"papers/{name}", paper.get_state())
        return state

    def set_state(self, state: Arrays) -> None:
        """Go back to a state from `get_state`. The run continues from it bit for bit."""
        set_engine_state(self.model, self.data, unnest("engine", state))
        self._in_ipc, self._nearest = bool(state["guard"][0]), state["guard"][1:].tolist()
        for name, paper in self.papers.items():
            paper.set_state(unnest(f"papers/{name}", state))
        for update in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight, mujoco.mj_flex):
            update(self.model, self.data)

    def reset(self) -> None:
        """Go back to the start, with the memory and grips that the sheets came with."""
        mujoco.mj_resetData(self.model, self.data)
        self.set_state(self._start)

    def _passive(self, _model: mujoco.MjModel, _data: mujoco.MjData) -> None:
        for paper in self._papers:
            paper.replace_forces()

    def _advance(self, step: float, depth: int) -> list[Step]:
        if self.contact == "default":
            return [self._accept(self._attempt(step, ipc=False))]
        start = get_engine_state(self.model, self.data)
        for ipc in (True,) if self.contact == "ipc" or self._in_ipc else (False, True):
            try:
                attempt = self._attempt(step, ipc=ipc)
                fault = attempt.fault
                # A squeeze is worth a retry while there are any left, but is no reason to stop.
                last_try = ipc and depth >= self.max_halvings
                if fault is None and not last_try and self._squeezed(attempt.step):
                    fault = "the paper is squeezed"
            except _UnstableError as error:
                fault = str(error)
            if fault is None:
                return [self._accept(attempt)]
            set_engine_state(self.model, self.data, start)
            self._rejected[ipc] += 1
        if depth >= self.max_halvings:
            raise SimulationError(
                f"retry limit: at {self.data.time:.4f} s, {fault}, even under IPC with the step "
                f"halved {depth} times to {step:.2g} s"
            )
        self._in_ipc = True
        return self._advance(step / 2, depth + 1) + self._advance(step / 2, depth + 1)

    def _positions(self) -> Floats:
        return np.concatenate([paper.positions_m for paper in self._papers])

    def _touching(self) -> bool:
        """Whether the paper was last seen in contact with itself or with a presser."""
        reach = CONTACT_RANGE * max(paper.collision_radius_m for paper in self._papers)
        return min(self._nearest) < reach

    def _squeezed(self, step: Step) -> bool:
        """Whether a layer or a solid is closer than the paper's thickness allows.

        Under IPC only a distance that is still shrinking counts, since a shorter step cannot undo
        the past. The support does not count there: IPC's own collision detection covers it.
        """
        radius = min(paper.collision_radius_m for paper in self._papers)
        thickness = min(paper.sheet.material.thickness for paper in self._papers)
        floor = max(REFERENCE_GAP * radius, THINNEST * min(radius, thickness))
        gap, tool = floor, floor / 2
        if step.ipc:
            gap, tool = (
                min(wanted, last * (SHRINKING if last > ALREADY_SQUEEZED * wanted else COLLAPSING))
                for wanted, last in zip((gap, tool), self._nearest, strict=True)
            )
        table = not step.ipc and step.support_clearance_m < floor / 2
        return bool(step.gap_m < gap or step.tool_clearance_m < tool or table)

    def _attempt(self, step: float, *, ipc: bool) -> _Attempt:
        model, data, papers = self.model, self.data, self._papers
        start = self._positions()
        for paper, part in zip(papers, self._parts, strict=True):
            paper.grips.engage(start[part])
        model.opt.timestep = step
        model.flex_ipc[self._flexes] = ipc
        warnings = self._step_engine()
        mujoco.mj_kinematics(model, data)  # the step leaves the pressers' poses at its start
        end = self._positions()
        shapes = [(paper, end[part]) for paper, part in zip(papers, self._parts, strict=True)]
        approaches = [paper.approaches(points) for paper, points in shapes]
        tool = min((a.clearance for group in approaches for a in group), default=math.inf)
        table = min(float(paper.support.heights(points).min()) for paper, points in shapes)
        closeness = self._proximity.measure(start, end)
        checks = Step(data.time, step, ipc, *closeness, tool, table, end)
        return _Attempt(checks, approaches, warnings)

    def _step_engine(self) -> list[str]:
        """Call `mj_step`, and turn the failures that it only warns of into errors."""
        data, when = self.data, f"at {self.data.time:.4f} s"
        counts = data.warning.number
        before, counts[:] = counts.copy(), 0  # the engine words a warning only the first time
        started = time.perf_counter()
        try:
            with hooks.caught_warnings() as warnings:
                mujoco.mj_step(self.model, data)
        except mujoco.FatalError as error:
            if not any(word in str(error) for word in ("arena", "stack", "memory")):
                raise SimulationError(f"engine error: {when}, {error}") from None
            warnings = ["arena full"]
        finally:
            self.engine_s += time.perf_counter() - started
            fresh, counts[:] = counts.tolist(), before
        if any(fresh[kind] for kind in _FULL) or any("arena" in text.lower() for text in warnings):
            raise SimulationError(
                f"arena full: {when}, MuJoCo ran out of its {self.model.narena >> 20} MB and would "
                "drop contacts. Raise engine.memory_mb, or spec.memory in your own scene."
            )
        # The solver takes a NaN force for convergence, and steps on without a warning.
        size = data.qvel @ data.qvel + data.qfrc_smooth @ data.qfrc_smooth
        if any(fresh[kind] for kind in _BAD) or not size < 1e18:
            raise _UnstableError(f"unstable: {when}, the state has NaN or huge values")
        return warnings

    def _accept(self, attempt: _Attempt) -> Step:
        step, events, grip = attempt.step, 0, 0.0
        for paper, part, near in zip(self._papers, self._parts, attempt.approaches, strict=True):
            events += paper.accept(step.positions_m[part], near, step.step_s)
            grip = max(grip, float(np.abs(paper.grips.forces(step.positions_m[part])).max()))
        for text in attempt.warnings:
            if text[:32] not in self._warned:  # once for each kind, as the engine itself does
                self._warned.add(text[:32])
                hooks.pass_on(text)
        self._nearest = [step.gap_m, step.tool_clearance_m]
        self._in_ipc = step.ipc and self._touching()
        (retries, halvings), self._rejected = self._rejected, [0, 0]
        touches = {name: paper.touches for name, paper in self.papers.items()}
        return replace(
            step,
            ipc_retries=retries,
            halvings=halvings,
            memory_events=events,
            grip_force_n=grip,
            touches=touches,
        )
