"""The guarded step: try a step, check the paper, and retry what was risky."""

import math
from dataclasses import astuple, dataclass, replace
from itertools import compress, pairwise
from typing import Literal

import mujoco
import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.collision.proximity import Proximity
from foldpress.errors import SimulationError
from foldpress.physics import hooks
from foldpress.physics.adapting import QUICK_STEP
from foldpress.physics.contact import CONTACT_RANGE
from foldpress.physics.engine import Engine, UnstableError
from foldpress.physics.layout import get_engine_state, set_engine_state
from foldpress.physics.pace import Pace, step_error
from foldpress.physics.paper import Paper
from foldpress.physics.rattle import count_turns
from foldpress.physics.senses import Senses
from foldpress.physics.step import Step
from foldpress.physics.surroundings import Nearest, Sighting, Surroundings, nearest_of
from foldpress.physics.ties import Ties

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
FLOOR, CRUSHED = 0.9, 0.25
"""Shares of the thickness. A step that ends under the first has a fault, and none may shut a gap
beyond the second, however slowly."""
BOUNCE, PATIENCE = 10, 90
"""If default contact fails again within the first many steps of an IPC step, IPC takes the second
many. Changing back and forth would make an edge that stands on the table chatter and walk."""
BLOW = 5
"""A solid that still gets through the paper after so many halvings is striking it."""
MOST_TRIES = 4
"""A step is taken at most so often for grips and membranes that it pulls past their limits."""


@dataclass(frozen=True)
class _Attempt:
    step: Step
    sightings: list[Sighting]
    warnings: list[str]
    error: float
    velocities: list[Floats]
    """Each sheet's before it."""

    @property
    def fault(self) -> str | None:
        return "the IPC step is incomplete" if self.incomplete else self.step.breach

    @property
    def incomplete(self) -> bool:
        return any("step is incomplete" in text for text in self.warnings)


class Guard:
    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        engine: Engine,
        ties: Ties,
        senses: Senses,
        papers: dict[Paper, Surroundings],
    ) -> None:
        self._model, self._data, self._engine, self._ties = model, data, engine, ties
        self._senses, self._pace = senses, Pace()
        self._papers, self._around = list(papers), list(papers.values())
        starts = np.cumsum([0] + [len(paper.sheet.mesh.points) for paper in papers])
        self._parts = [slice(a, b) for a, b in pairwise(starts)]
        sheets_at = [(paper.sheet, start) for paper, start in zip(papers, starts, strict=False)]
        self._proximity = Proximity(
            np.vstack([sheet.mesh.triangles + start for sheet, start in sheets_at]),
            np.vstack([paper.layout.origins for paper in papers]),
            self._creases(),
        )
        self._rejected, self._since_ipc, self._staying = [0, 0], BOUNCE, 0
        self._near: set[int] = set()
        """The sleeves that were at the paper in the last step, or in an attempt since."""
        self._warned: set[str] = set()
        self._struck = False
        # Default contact would fling apart the layers of a sheet that comes already folded.
        positions = self._positions()
        self._nearest = [self._proximity.measure(positions, positions).gap, math.inf]
        self._in_ipc = self._touching()

    def _creases(self) -> list[Ints]:
        return [
            paper.sheet.mesh.hinges[hinges, :2].ravel() + part.start
            for paper, part in zip(self._papers, self._parts, strict=True)
            for hinges in paper.sheet.creases
        ]

    def step(self, span: float, contact: ContactMode, limit: int, depth: int = 0) -> list[Step]:
        """Advance by a span of time, in steps that their own error and the meshes allow.

        A span that has been halved `depth` times for a fault keeps its meshes as they are.
        """
        steps: list[Step] = []
        while span:
            urgent = not depth and self.adapt()
            length = self._pace.part_of(span, QUICK_STEP if urgent else math.inf)
            if taken := self._advance(length, contact, limit, depth):
                steps, span = steps + taken, span - length
        return steps

    def adapt(self) -> bool:
        """Let each adaptive mesh make the largest of its changes that passes a step's checks.

        Says whether any of them is urgent.
        """
        urgent = False
        for paper, around, part in zip(self._papers, self._around, self._parts, strict=True):
            if paper.adapter:
                safe = (c for c in paper.changes() if self._is_safe(around, part, c.positions))
                paper.change(change := next(safe, None))
                self._proximity.mark(self._creases())
                urgent |= bool(change and change.urgent)
        return urgent

    def _is_safe(self, around: Surroundings, part: slice, positions: Floats) -> bool:
        start = self._positions()
        end = start.copy()
        end[part] = positions
        seen = around.look(positions, (around.hulls(), start[part]))
        closeness, solids = self._proximity.measure(start, end), (seen.moving, seen.fixture)
        checks = Step(0.0, 0.0, True, *closeness, solids[0].clearance, solids[1].clearance, end)
        return checks.breach is None and not self._squeezed(checks)

    def get_state(self) -> Floats:
        counts, pace = (self._since_ipc, self._staying), astuple(self._pace)
        return np.array([self._in_ipc, *self._nearest, *counts, *pace])

    def set_state(self, state: Floats) -> None:
        self._in_ipc, self._nearest, self._rejected = bool(state[0]), state[1:3].tolist(), [0, 0]
        self._since_ipc, self._staying = map(int, state[3:5])
        self._pace = Pace(*state[5:].tolist())

    def recall(self) -> None:
        """Take up the papers' touches, after a step or a change of state."""
        self._near = set()
        for paper, around in zip(self._papers, self._around, strict=True):
            touching = compress(around.pressers, [t.point_m is not None for t in paper.touches])
            self._near |= {part.flex for presser in touching for part in presser.parts}
            self._near |= around.beside(paper.layout.positions(self._data))

    def _advance(self, step: float, contact: ContactMode, limit: int, depth: int) -> list[Step]:
        """Take a step, in as many parts as its faults need, or none if its error is too large."""
        start, attempt = get_engine_state(self._model, self._data), None
        modes = (True,) if contact == "ipc" or self._in_ipc else (False, True)
        for ipc in (False,) if contact == "default" else modes:
            try:
                attempt = self._attempt(step, ipc=ipc)
                # A slight squeeze is worth a retry while there are any, but is no reason to stop.
                fault, last_try = (
                    attempt.fault or self._crushed(attempt.step),
                    ipc and depth >= limit,
                )
                unseen = not ipc and (self._ties.any_of(self._near) or self._ties.on_terrain)
                risky = self._squeezed(attempt.step) or unseen
                if contact == "default" or (fault is None and (last_try or not risky)):
                    # Default contact undoes an overlap in one step, so a shorter one flings more.
                    flung = contact == "default" and (fault or risky)
                    if self._pace.accepts(step, 0.0 if flung else attempt.error):
                        return [self._accept(attempt)]
                    set_engine_state(self._model, self._data, start)
                    return []
            except UnstableError as error:
                if contact == "default":
                    raise
                attempt, fault = None, str(error)
            set_engine_state(self._model, self._data, start)
            self._rejected[ipc] += 1
        if depth >= limit:
            raise SimulationError(
                f"retry limit: at {self._data.time:.4f} s, {fault}, even under IPC with the step "
                f"halved {depth} times to {step:.2g} s{self._blame(attempt)}"
            )
        self._in_ipc, was = True, self._struck
        self._struck |= bool(depth >= BLOW and attempt and attempt.step.tool_clearance_m <= 0)
        try:
            halves = [self.step(step / 2, contact, limit, depth + 1) for _ in range(2)]
        finally:
            self._struck = was
        return halves[0] + halves[1]

    def _blame(self, attempt: _Attempt | None) -> str:
        """Name the solid that is through the paper or nearest to it, the place and the force."""
        if attempt is None:
            return ""
        presser = nearest_of([seen.moving for seen in attempt.sightings])
        fixture = nearest_of([seen.fixture for seen in attempt.sightings])
        through = fixture.clearance <= 0 < presser.clearance
        worst: Nearest = fixture if through or math.isinf(presser.clearance) else presser
        if worst.point is None or math.isinf(worst.clearance):
            return ""
        forces = [np.linalg.norm(t.force_n) for paper in self._papers for t in paper.touches]
        place = ", ".join(f"{1000 * value:z.1f}" for value in worst.point)
        return (
            f". Geom {worst.name!r} meets the paper at ({place}) mm, and the largest force of a "
            f"presser in the last good step was {max(forces, default=0):.3g} N"
        )

    def _positions(self) -> Floats:
        return np.concatenate([paper.layout.positions(self._data) for paper in self._papers])

    def _touching(self) -> bool:
        """Whether the paper was last seen in contact with itself or with a presser."""
        reach = CONTACT_RANGE * max(paper.collision_radius_m for paper in self._papers)
        return self._nearest[0] < reach or math.isfinite(self._nearest[1])

    def _gap_share(self, step: Step) -> float:
        wanted = [min(p.collision_radius_m, p.sheet.material.thickness) for p in self._papers]
        return step.gap_m / min(wanted)

    def _crushed(self, step: Step) -> str | None:
        if (share := self._gap_share(step)) < CRUSHED and step.gap_m < self._nearest[0]:
            return f"layers of paper are squeezed to {share:.0%} of their thickness"
        return None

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
        model, data, ties = self._model, self._data, self._ties
        start, speeds = self._positions(), [paper.velocities_m_s for paper in self._papers]
        before, needed = get_engine_state(model, data), ties.approaching(step)
        while True:
            ties.wake(needed)
            ties.brace(self._near, struck=self._struck)
            # IPC checks the way between two states itself.
            hulls = [] if ipc else [around.hulls() for around in self._around]
            warnings = self._step_within_limits(step, ipc)
            if not (missed := ties.surprised()).any():
                break
            set_engine_state(model, data, before)
            needed = needed | missed
        end = self._positions()
        sightings = [
            around.look(end[part], None if ipc else (hulls[i], start[part]))
            for i, (around, part) in enumerate(zip(self._around, self._parts, strict=True))
        ]
        self._near.update(*(seen.near for seen in sightings))
        tool = min(seen.moving.clearance for seen in sightings)
        fixed = min(seen.fixture.clearance for seen in sightings)
        closeness = self._proximity.measure(start, end)
        checks = Step(self._data.time, step, ipc, *closeness, tool, fixed, end)
        error = max(
            step_error(paper.sheet.mesh, was, paper.velocities_m_s, step)
            for paper, was in zip(self._papers, speeds, strict=True)
        )
        return _Attempt(checks, sightings, warnings, error, speeds)

    def _step_within_limits(self, step: float, ipc: bool) -> list[str]:
        """Repeat a step while it pulls a grip past its force or a membrane past its strain."""
        model, data, papers = self._model, self._data, self._papers
        thinnest = min(paper.sheet.material.thickness for paper in papers)
        braced = self._rejected[1] > 0 or self._nearest[0] < CRUSHED * thinnest
        for paper in papers:
            moves, start = paper.velocities_m_s * step, paper.layout.positions(data)
            paper.grips.engage(start, moves, data.time + step)
            paper.membrane.begin(braced=braced or paper.grips.squeezing)
        before = get_engine_state(model, data)
        for left in reversed(range(MOST_TRIES)):
            self._ties.drive(data.time + step)
            warnings = self._engine.step(step, self._pace.last, ipc=ipc)
            overshot = [p.follow_stress(step) for p in papers]
            if not left:
                break
            if not sum([*overshot, *(p.grips.slip(p.layout.positions(data)) for p in papers)]):
                break
            set_engine_state(model, data, before)
        return warnings

    def _accept(self, attempt: _Attempt) -> Step:
        step, events, grip = attempt.step, 0, 0.0
        pressed = any(seen.near for seen in attempt.sightings)
        forces = self._engine.paper_forces() if pressed else self._data.qfrc_constraint
        for paper, around, part, seen in zip(
            self._papers, self._around, self._parts, attempt.sightings, strict=True
        ):
            positions = step.positions_m[part]
            events += paper.accept(positions, around.touches(positions, seen, forces), step.step_s)
            grip = max(grip, float(np.abs(paper.grips.forces(positions)).max()))
        for paper, before in zip(self._papers, attempt.velocities, strict=True):
            paper.turns = count_turns(paper.turns, before, paper.velocities_m_s)
        for text in attempt.warnings:
            if text[:32] not in self._warned:  # once for each kind, as the engine itself does
                self._warned.add(text[:32])
                hooks.pass_on(text)
        self._senses.record(forces)
        self.recall()
        self._pace.last = step.step_s
        self._nearest = [step.gap_m, step.tool_clearance_m]
        bounced = self._rejected[0] and self._since_ipc < BOUNCE
        self._staying = PATIENCE if bounced else max(0, self._staying - 1)
        self._since_ipc = 0 if step.ipc else min(BOUNCE, self._since_ipc + 1)
        self._in_ipc = step.ipc and (self._touching() or self._staying > 0)
        (retries, halvings), self._rejected = self._rejected, [0, 0]
        return replace(
            step,
            ipc_retries=retries,
            halvings=halvings,
            memory_events=events,
            squeezed=self._gap_share(step) < FLOOR,
            grip_force_n=grip,
            touches={paper.name: paper.touches for paper in self._papers},
        )
