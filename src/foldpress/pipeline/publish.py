"""The stages that compare variants and draw them."""

import logging
from pathlib import Path
from typing import Any

from foldpress.analysis import table
from foldpress.errors import RecordError
from foldpress.pipeline.job import failure_in
from foldpress.records.files import read_summary
from foldpress.records.result import load_result

RESULTS = Path("results")
_PRODUCTS = (
    "summary.json",
    "frames.parquet",
    "steps.parquet",
    "video.mp4",
    "model.glb",
    "moves.fold",
)
_EXPORTS = ("pre_press.npz", "final.npz", "sheet.obj", "folded.obj", "sheet.fold")


def render(folder: Path, video: dict[str, Any], target: Path) -> None:
    from foldpress.viz import video as videos

    videos.render(load_result(folder), video, target)


def export_model(model: Path, moves: Path) -> None:
    from foldpress.records.exchange import write_moves
    from foldpress.viz.model import write_gltf

    result = load_result(model.parent)
    write_gltf(result, model)
    write_moves(moves, result.planned)


def render_comparison(kind: str, names: list[str], video: dict[str, Any], target: Path) -> None:
    from foldpress.viz.video import COMPARISONS

    COMPARISONS[kind]([load_result(RESULTS / name) for name in names], video, target)


def compare(outline: dict[str, Any], *, strict: bool = True) -> list[dict[str, Any]]:
    """Write the table. Unless `strict`, a variant with no result gets a row with the reason."""
    rows = _rows(outline, strict=strict)
    stem = RESULTS / "report" / outline["table"]
    table.write_table(rows, stem.with_suffix(".parquet"), stem.with_suffix(".csv"))
    return rows


def report(outline: dict[str, Any], target: Path) -> None:
    from foldpress.viz.report import write_report

    write_report(target, outline, _rows(outline, strict=True))


def withdraw(name: str, stages: list[str]) -> None:
    """Remove the results of a variant whose stage has failed, which are from an earlier run."""
    if any(failure_in(Path(folder, "log.txt")) for folder in stages):
        for product in (*_PRODUCTS, *_EXPORTS):
            (RESULTS / name / product).unlink(missing_ok=True)


def report_despite_failures(outline: dict[str, Any], target: Path) -> None:
    """Snakemake skips all that depends on a failed job, so this runs in its error handler."""
    from foldpress.viz.report import write_report

    try:
        write_report(target, outline, compare(outline, strict=False))
    except RecordError as error:
        logging.getLogger("foldpress").error("No report could be written. %s", error)


def _rows(outline: dict[str, Any], *, strict: bool) -> list[dict[str, Any]]:
    keys, rows = table.differing(list(outline["settings"].values())), []
    for name, settings in outline["settings"].items():
        path, stages = RESULTS / name / "summary.json", outline["stages"][name]
        outcome: dict[str, Any] | str
        try:
            outcome = read_summary(path)
            judged_alike = all(outcome.get(key) == settings[key] for key in ("verdict", "control"))
            if outcome["stage_folders"] != stages or not judged_alike:
                raise RecordError(f"{path}: is from other settings")
        except RecordError as error:
            if strict:
                raise
            logs = [
                *(Path(f, "log.txt") for f in stages),
                RESULTS / "_logs" / name / "validate.txt",
            ]
            unfinished = str(error) if path.exists() else "It did not finish."
            outcome = next(filter(None, map(failure_in, logs)), unfinished)
        rows.append(table.row(name, settings, keys, outcome))
    return rows
