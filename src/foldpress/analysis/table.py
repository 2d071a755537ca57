"""The table that compares variants: their differing settings and their outcomes."""

import csv
import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from foldpress.analysis.outcome import Outcome
from foldpress.config.reading import flatten
from foldpress.records.files import writing

_OF_LAST_FOLD = ("angle_deg", "crease_angle_deg", "bulge_mm", "memories", "memories_off_path")
_OF_RUN = ("steps", "steps_intersecting", "ipc_retries", "min_gap_mm", "simulated_s")


def differing(settings: list[dict[str, Any]]) -> list[str]:
    """The dotted keys whose values are not the same in all. One that is absent is None."""
    flat = [flatten(one) for one in settings]
    keys = dict.fromkeys(key for one in flat for key in one)
    return [key for key in keys if any(one.get(key) != flat[0].get(key) for one in flat)]


def row(
    name: str, settings: dict[str, Any], keys: list[str], outcome: dict[str, Any] | str
) -> dict[str, Any]:
    """`outcome` is a variant's summary, or else the reason why it has none."""
    summary = outcome if isinstance(outcome, dict) else {}
    last, flat = (summary.get("folds") or [{}])[-1], flatten(settings)
    status = ("passed" if summary["passed"] else "bad fold") if summary else "failed"
    return {
        "variant": name,
        "status": status,
        "outcome": Outcome.of(summary or None).value,
        **{key: flat.get(key) for key in keys},
        **{key: last.get(key) for key in _OF_LAST_FOLD},
        **{key: summary.get(key) for key in _OF_RUN},
        "wall_s": sum(summary["wall_s"].values()) if summary else None,
        "checkpoint_sha256": summary.get("checkpoint_sha256"),
        "reason": " ".join(summary["failures"]) if summary else outcome,
    }


def write_table(rows: list[dict[str, Any]], parquet: Path, text: Path) -> None:
    """The CSV starts with a byte-order mark, without which Excel garbles the degree sign."""
    with writing(parquet) as temporary, temporary.open("wb") as binary:
        pq.write_table(pa.table({key: _column([r[key] for r in rows]) for key in rows[0]}), binary)
    with writing(text) as temporary, temporary.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _column(values: list[Any]) -> pa.Array:
    """Values of several kinds, such as `auto` beside `false`, are written as text."""
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.array([v if isinstance(v, str | None) else json.dumps(v) for v in values])
