"""Run a stage's skills to their end, frame by frame, with snapshots to resume from."""

import hashlib
import json
import logging
import math
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from foldpress.arrays import nest, unnest
from foldpress.config.stages import StageSettings
from foldpress.errors import RecordError, SimulationError
from foldpress.pipeline.plan import as_plain
from foldpress.pipeline.provenance import code_digest
from foldpress.pipeline.recorder import Recorder
from foldpress.pipeline.start import Start
from foldpress.records.checkpoint import Checkpoint
from foldpress.records.files import versions
from foldpress.records.result import mesh_header
from foldpress.records.stage_end import PressOutcome
from foldpress.records.tables import FRAME_RATE, Log

log = logging.getLogger("foldpress")


@dataclass(frozen=True)
class Task:
    """One stage to run: its settings from the plan, its folder, and the checkpoint before it."""

    settings: StageSettings
    folder: Path
    source: Path | None = None
    snapshot_every_s: float = 10.0
    code: str | None = None
    """The digest of the code that runs it, if that is known already."""


class Runner:
    def __init__(self, task: Task, start: Start) -> None:
        self._task, self._simulation, self._program = task, start.simulation, start.program
        self._start, self._frame, self._settings = (
            start.before,
            start.before.frame,
            as_plain(task.settings),
        )
        self._recorder, self._name, self._radius = (
            Recorder(start),
            start.made.motion.name,
            start.radius,
        )
        stage = start.settings.stage
        longest = (
            1 / FRAME_RATE if start.cell else getattr(stage, "control_s", None) or stage.step_s
        )
        self._intervals = math.ceil(1 / FRAME_RATE / longest - 1e-6)
        self._times: dict[str, list[float]] = {}
        """By phase, the seconds of wall time, and those of them inside `mj_step`."""
        self._snapshot = task.folder / "snapshot.npz"
        identity = [
            self._start.header(),
            self._settings,
            task.code or code_digest("foldpress.pipeline.simulate"),
            versions(),
        ]
        self._fingerprint = hashlib.sha256(
            json.dumps(identity, sort_keys=True).encode()
        ).hexdigest()

    def run(self) -> None:
        program, folder = self._program, self._task.folder
        for stale in ("failure.npz", "failure.parquet"):
            (folder / stale).unlink(missing_ok=True)
        if not self._resume() and self._frame == 0:
            self._recorder.frame("flat")
        label, shape = f"{self._start.stage} {folder.name}", "{desc}: {n:.1f} s, {elapsed}{postfix}"
        with tqdm(desc=label, bar_format=shape, disable=None, leave=False) as bar:
            saved = time.monotonic()
            while not program.done:
                try:
                    self._run_frame()
                except SimulationError as error:
                    raise self._fail(error) from None
                bar.set_postfix_str(program.phase, refresh=False)
                bar.update(1 / FRAME_RATE)
                if time.monotonic() - saved > self._task.snapshot_every_s:
                    self._save_snapshot()
                    saved = time.monotonic()
        self._write()

    def _run_frame(self) -> None:
        simulation, program = self._simulation, self._program
        started, engine, interval = (
            time.perf_counter(),
            simulation.engine_s,
            1 / FRAME_RATE / self._intervals,
        )
        for count in range(self._intervals):
            elapsed = (self._frame - self._start.frame) / FRAME_RATE + (count + 1) * interval
            if not self._recorder.cell:
                simulation.papers["paper"].collision_radius_m = self._radius(elapsed)
            program.command(interval)
            phase, steps = program.phase, simulation.step(interval)
            program.observe(steps[-1], interval)
            for step in steps:
                self._recorder.step(step, phase)
        if program.trouble:
            raise SimulationError(program.trouble.capitalize())
        self._frame += 1
        simulation.data.time = self._frame / FRAME_RATE
        self._recorder.frame(phase)
        times = self._times.setdefault(phase, [0.0, 0.0])
        times[0] += time.perf_counter() - started
        times[1] += simulation.engine_s - engine

    @property
    def _outcome(self) -> PressOutcome | None:
        """What this motion's press has achieved, once it has begun."""
        if not (outcome := self._program.outcome):
            return None
        began = self._start.move_started_s
        events = {name: round(began + at, 9) for name, at in outcome.events_s.items()}
        return replace(outcome, events_s=events)

    def _checkpoint(self, **extra: Any) -> Checkpoint:
        simulation = self._simulation
        paper, control = simulation.papers["paper"], self._program.get_state()
        end = replace(
            self._start,
            frame=self._frame,
            collision_radius_m=paper.collision_radius_m,
            press=self._outcome,
        )
        header = end.header() | {"settings": self._settings, "control": control} | extra
        return Checkpoint.of(paper.as_sheet(), header, simulation.get_state())

    def _log(self, kind: str, state: str, **extra: Any) -> Log:
        header = {"settings": self._settings, "state": state} | extra
        if kind == "frames":
            header["mesh"] = mesh_header(self._simulation.papers["paper"].sheet.mesh)
            header["earlier_meshes"] = self._recorder.earlier_meshes
        return Log(header, self._recorder.columns(kind))

    def _write(self) -> None:
        folder = self._task.folder
        wall, engine = map(sum, zip(*self._times.values(), strict=True))
        state = self._checkpoint().write(folder / "state.npz")
        steps = self._log("steps", state, wall_s=wall, engine_s=engine, phases_s=self._times)
        steps.write(folder / "steps.parquet", "steps")
        self._log("frames", state).write(folder / "frames.parquet", "frames")
        self._snapshot.unlink(missing_ok=True)
        log.info("finished at %.2f s, in %.1f s of wall time", self._frame / FRAME_RATE, wall)

    def _fail(self, error: SimulationError) -> SimulationError:
        """Keep the last good state, and the frames that led to it."""
        folder = self._task.folder
        self._recorder.frame("failed")
        state = self._checkpoint(failure=str(error)).write(folder / "failure.npz")
        self._log("frames", state, failure=str(error)).write(folder / "failure.parquet", "frames")
        self._snapshot.unlink(missing_ok=True)
        return SimulationError(
            f"The {self._start.stage} stage of {self._name} "
            f"stopped. {str(error).rstrip('.')}. Replay it with:"
            f" foldpress view {folder / 'failure.parquet'}"
        )

    def _save_snapshot(self) -> None:
        meshes = self._recorder.earlier_meshes
        snapshot = self._checkpoint(fingerprint=self._fingerprint, times=self._times, meshes=meshes)
        snapshot.arrays.update(nest("rows", self._recorder.get_state()))
        snapshot.write(self._snapshot, "snapshot")

    def _resume(self) -> bool:
        if not self._snapshot.exists():
            return False
        try:
            snapshot = Checkpoint.read(self._snapshot, "snapshot")
        except RecordError:
            log.warning("%s is damaged, so the stage starts over", self._snapshot)
            return False
        if snapshot.header["fingerprint"] != self._fingerprint:
            log.warning(
                "%s is from other settings or code, so the stage starts over", self._snapshot
            )
            return False
        self._simulation.set_state(snapshot.run)
        self._program.set_state(snapshot.header["control"])
        self._recorder.set_state(unnest("rows", snapshot.arrays), snapshot.header["meshes"])
        self._frame, self._times = snapshot.header["frame"], snapshot.header["times"]
        log.warning("resuming from %s at %.2f s", self._snapshot, self._frame / FRAME_RATE)
        return True
