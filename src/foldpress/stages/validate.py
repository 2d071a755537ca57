"""The validate stage: join a variant's records, judge them, and write its results."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from foldpress.analysis.metrics import contact_metrics, fold_metrics
from foldpress.analysis.verdict import judge
from foldpress.errors import RecordError
from foldpress.records.checkpoint import Checkpoint
from foldpress.records.exchange import write_fold, write_obj
from foldpress.records.files import file_sha256
from foldpress.records.result import Film, mesh_header, write_summary
from foldpress.records.tables import Log, concatenate

STAGES = ("fold", "press", "release")


def validate(settings: dict[str, Any], folders: Sequence[Path], target: Path) -> None:
    """`folders` are the variant's stages in order: four for each fold."""
    states = [Checkpoint.read(folder / "state.npz") for folder in folders]
    for folder, state, before in zip(folders[1:], states[1:], states, strict=False):
        if state.header["source"] != before.header["digest"]:
            raise RecordError(
                f"{folder / 'state.npz'}: does not follow from the checkpoint before it. "
                "Delete it and run again."
            )
    ran = [pair for pair in zip(folders, states, strict=True) if pair[1].header["stage"] in STAGES]
    logs = {kind: [_read_log(*pair, kind) for pair in ran] for kind in ("steps", "frames")}
    final = states[-1].sheet
    shown = {key: value for key, value in settings.items() if key != "verdict"}
    header = {"settings": shown, "state": states[-1].header["digest"]}
    steps = Log(header, concatenate([log.columns for log in logs["steps"]]))
    frames = concatenate([log.columns for log in logs["frames"]])
    film = Film(Log(header | {"mesh": mesh_header(final.mesh)}, frames))

    folds = [
        fold_metrics(
            film.folds[:number],
            (states[4 * number - 3], states[4 * number - 2], states[4 * number - 1]),
            steps.where(steps["fold"] == number),
        )
        for number in range(1, len(film.folds) + 1)
    ]
    thickness = final.material.thickness
    failures = judge(folds, settings["verdict"], 1000 * thickness)
    times = {
        key: {s: sum(log.header[key] for log in logs["steps"][i::3]) for i, s in enumerate(STAGES)}
        for key in ("wall_s", "engine_s")
    }
    positions = final.state["positions"]
    steps.write(target / "steps.parquet", "steps")
    film.frames.write(target / "frames.parquet", "frames")
    states[1].write(target / "pre_press.npz")
    states[-1].write(target / "final.npz")
    write_obj(target / "sheet.obj", final.mesh.flat, final.mesh.triangles)
    write_obj(target / "folded.obj", positions, final.mesh.triangles)
    write_fold(
        target / "sheet.fold", final.mesh, film.folds, positions, final.state["memory/angles"]
    )
    summary = {
        "passed": not failures,
        "failures": failures,
        "checkpoint_sha256": file_sha256(folders[1] / "state.npz"),
        **contact_metrics(steps, thickness),
        "simulated_s": float(film.frames["time_s"][-1]),
        **times,
        "vertices": len(positions),
        "thickness_mm": 1000 * thickness,
        "folds": folds,
        "verdict": settings["verdict"],
        "stage_folders": [folder.as_posix() for folder in folders],
        **header,
    }
    write_summary(target / "summary.json", summary)


def _read_log(folder: Path, state: Checkpoint, kind: str) -> Log:
    path = folder / f"{kind}.parquet"
    log = Log.read(path, kind)
    if log.header["state"] != state.header["digest"]:
        raise RecordError(f"{path}: is from another run than state.npz. Delete it and run again.")
    return log
