"""Variants may differ in any setting, and a change in any file that they use reruns them."""

import random
import shutil
from contextlib import suppress
from typing import get_args

import pyarrow.parquet as pq
import pytest
from pydantic import BaseModel
from scenes import ROOT, SMALL

from foldpress import SettingsError
from foldpress.analysis import table
from foldpress.config.checking import parse
from foldpress.config.reading import flatten, merge, nested, read_config
from foldpress.config.sections import Settings
from foldpress.pipeline.graph import Graph
from foldpress.pipeline.plan import as_plain, plan
from foldpress.viz.report import write_report

ARM = {
    "joints": ["waist", "shoulder", "elbow", "forearm", "wrist", "flange"],
    "fingers": ["finger_a", "finger_b"],
    "site": "between_fingers",
    "home_deg": [0, 20, 80, 0, 80, 0],
}
VALUES = [None, True, False, "auto", 0, 0.02, 0.3, 1, 2.5, 30, 400, 2**70, ["a"]]
WHOLE = {
    "hands": [{"kind": "arm", "arm": ARM | {"mjcf": "=a.xml"}}, {"kind": "panda"}],
    "sheet.outline_mm": [[[0, 0], [90, 0], [0, 90]]],
    "sheet.cuts_mm": [[[[9, 9], [9, 30]]]],
    "sheet.scores_mm": [[[0, 50, 90, 50, 180]]],
    "sheet.glue_mm": [[[[1, 1], [9, 1], [9, 9]]]],
    "folds": [SMALL["folds"], [*SMALL["folds"], "turn_over"]],
}


def choices(model=Settings, start=""):
    """For every key of the schema, the values among ours and its own words that it accepts."""
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from choices(field.annotation, f"{start}{name}.")
            continue
        for value in (*VALUES, *get_args(field.annotation)):
            with suppress(SettingsError):
                parse(Settings, nested(start + name, value))
                yield start + name, value
    yield from ((key, value) for key, values in WHOLE.items() if not start for value in values)


@pytest.mark.parametrize("seed", range(4))
def test_the_table_and_the_report_take_any_differences(tmp_path, seed):
    chance, options, settings = random.Random(seed), list(choices()), {}
    assert {key for key, _ in options} >= set(flatten(as_plain(Settings())))
    while len(settings) < 40:
        values = {}
        for key, value in chance.sample(options, 12):
            values = merge(values, nested(key, value))
        with suppress(SettingsError):
            settings[f"v{len(settings)}"] = as_plain(parse(Settings, values))
    keys = table.differing(list(settings.values()))
    rows = [table.row(name, one, keys, "It did not finish.") for name, one in settings.items()]
    table.write_table(rows, tmp_path / "t.parquet", tmp_path / "t.csv")
    stored = pq.read_table(tmp_path / "t.parquet").to_pydict()
    for key in keys:
        assert len(set(stored[key])) == len({row[key] for row in rows}), key
    sweeps = {"all": {"points": list(settings)[:3]}}
    outline = {
        "settings": settings,
        "sweeps": sweeps,
        "comparisons": {},
        "filmed": [],
        "table": "t",
    }
    write_report(tmp_path / "report/index.html", outline, rows)
    assert "40 did not finish" in (tmp_path / "report/index.html").read_text("utf-8")


def test_a_change_in_any_file_of_an_arm_reruns_it(tmp_path):
    shutil.copy(ROOT / "examples/six_axes.xml", tmp_path / "body.xml")
    (tmp_path / "cap.obj").write_text(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
    )
    (tmp_path / "arm.xml").write_text(
        '<mujoco><include file="body.xml"/><asset><mesh file="cap.obj"/></asset></mujoco>'
    )
    settings = Settings(hands={"kind": "arm", "arm": ARM | {"mjcf": str(tmp_path / "arm.xml")}})
    keys = [plan(settings)[0].key]
    assert plan(settings)[0].key == keys[0]
    for name, old, new in (("body.xml", ".38", ".05"), ("cap.obj", "0 0 1", "0 0 2")):
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        keys.append(plan(settings)[0].key)
    assert len(set(keys)) == 3
    (tmp_path / "cap.obj").unlink()
    with pytest.raises(SettingsError, match=r"hands\.arm\.mjcf: .*cap\.obj"):
        plan(settings)


def test_a_retry_asks_for_more_memory_as_the_manual_and_the_profile_both_have_it():
    assert [Graph.growing(800)(None, attempt) for attempt in (1, 2, 3)] == [800, 1600, 2400]
    flags = " ".join(
        f"--{k} {v}" for k, v in read_config(ROOT / "profiles/slurm/profile.yaml").items()
    )
    assert f"foldpress {flags}" in (ROOT / "docs/studies.md").read_text("utf-8")
