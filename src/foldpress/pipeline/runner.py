"""Run a controller to its end, frame by frame, with snapshots to resume from."""

import hashlib
import json
import logging
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter
from tqdm import tqdm

from foldpress.arrays import nest, unnest
from foldpress.config.stages import StageSettings
from foldpress.control.controller import Controller
from foldpress.errors import RecordError, SimulationError
from foldpress.physics.simulation import Simulation
from foldpress.pipeline.job import Job, inputs
from foldpress.pipeline.plan import as_plain
from foldpress.pipeline.provenance import code_digest
from foldpress.pipeline.recorder import Recorder
from foldpress.records.checkpoint import Checkpoint
from foldpress.records.files import versions
from foldpress.records.result import mesh_header
from foldpress.records.stage_end import StageEnd
from foldpress.records.tables import FRAME_RATE, Log
from foldpress.sheet.folding import MeshMotion

if TYPE_CHECKING:
    from foldpress.robots.cell import Cell

log = logging.getLogger("foldpress")


@dataclass(frozen=True)
class Task:
    """One stage to run: its settings from the plan, its folder, and the checkpoint before it."""

    settings: StageSettings
    folder: Path
    source: Path | None = None
    snapshot_every_s: float = 10.0

    @classmethod
    def of(cls, job: Job, kind: type[StageSettings]) -> "Task":
        # The snapshot interval is no parameter of the rule, so that changing it reruns nothing.
        source = next(iter(inputs(job)), None)
        return cls(
            kind.model_validate(job.params.settings),
            Path(job.output[0]).parent,
            source,
            job.config["snapshot_every_s"],
        )


class Runner:
    def __init__(
        self,
        task: Task,
        simulation: Simulation,
        controller: Controller,
        made: MeshMotion,
        start: StageEnd,
        cell: "Cell | None" = None,
    ) -> None:
        self._task, self._simulation, self._controller = task, simulation, controller
        self._start, self._frame, self._settings = start, start.frame, as_plain(task.settings)
        self._recorder = Recorder(simulation, made, start.move, start.stage, cell)
        self._name = made.motion.name
        self._times: dict[str, list[float]] = {}
        """By phase, the seconds of wall time, and those of them inside `mj_step`."""
        self._snapshot = task.folder / "snapshot.npz"
        identity = [
            start.header(),
            self._settings,
            code_digest("foldpress.pipeline.simulate"),
            versions(),
        ]
        self._fingerprint = hashlib.sha256(
            json.dumps(identity, sort_keys=True).encode()
        ).hexdigest()
        self._adapter = TypeAdapter(type(controller.state))

    def run(self) -> None:
        controller, folder = self._controller, self._task.folder
        for stale in ("failure.npz", "failure.parquet"):
            (folder / stale).unlink(missing_ok=True)
        if not self._resume() and self._frame == 0:
            self._recorder.frame("flat", controller)
        shape = "{desc}: {percentage:3.0f}%|{bar:24}| {elapsed}{postfix}"
        label = f"{self._start.stage} {folder.name}"
        with tqdm(total=1.0, desc=label, bar_format=shape, disable=None, leave=False) as bar:
            saved = time.monotonic()
            while not controller.done:
                try:
                    self._run_frame()
                except SimulationError as error:
                    raise self._fail(error) from None
                bar.set_postfix_str(controller.state.phase, refresh=False)
                bar.update(max(0.0, min(1.0, controller.progress) - bar.n))
                if time.monotonic() - saved > self._task.snapshot_every_s:
                    self._save_snapshot()
                    saved = time.monotonic()
        self._write()

    def _run_frame(self) -> None:
        simulation, controller, started = self._simulation, self._controller, time.perf_counter()
        phase, count = controller.state.phase, controller.intervals(1 / FRAME_RATE)
        times, engine = self._times.setdefault(phase, [0.0, 0.0]), simulation.engine_s
        for _ in range(count):
            controller.command(1 / FRAME_RATE / count)
            for step in simulation.step(1 / FRAME_RATE / count):
                phase = phase if controller.done else controller.state.phase
                controller.observe(step)
                self._recorder.step(step, phase, controller)
        self._frame += 1
        simulation.data.time = self._frame / FRAME_RATE
        self._recorder.frame(phase, controller)
        times[0] += time.perf_counter() - started
        times[1] += simulation.engine_s - engine

    def _checkpoint(self, **extra: Any) -> Checkpoint:
        simulation = self._simulation
        paper, controller = simulation.papers["paper"], self._controller
        end = replace(
            self._start,
            frame=self._frame,
            collision_radius_m=paper.collision_radius_m,
            press=controller.outcome,
        )
        control = self._adapter.dump_python(controller.state, mode="json")
        header = end.header() | {"settings": self._settings, "control": control} | extra
        return Checkpoint.of(paper.as_sheet(), header, simulation.get_state())

    def _log(self, kind: str, state: str, **extra: Any) -> Log:
        header = {"settings": self._settings, "state": state} | extra
        if kind == "frames":
            header["mesh"] = mesh_header(self._simulation.papers["paper"].sheet.mesh)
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
        self._recorder.frame("failed", self._controller)
        state = self._checkpoint(failure=str(error)).write(folder / "failure.npz")
        self._log("frames", state, failure=str(error)).write(folder / "failure.parquet", "frames")
        self._snapshot.unlink(missing_ok=True)
        return SimulationError(
            f"The {self._start.stage} stage of {self._name} "
            f"stopped. {str(error).rstrip('.')}. Replay it with:"
            f" foldpress view {folder / 'failure.parquet'}"
        )

    def _save_snapshot(self) -> None:
        snapshot = self._checkpoint(fingerprint=self._fingerprint, times=self._times)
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
        self._controller.state = self._adapter.validate_python(snapshot.header["control"])
        self._recorder.set_state(unnest("rows", snapshot.arrays))
        self._frame, self._times = snapshot.header["frame"], snapshot.header["times"]
        log.warning("resuming from %s at %.2f s", self._snapshot, self._frame / FRAME_RATE)
        return True
