"""Stored files: old ones keep opening, and damaged or foreign ones are refused by name."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scenes import ROOT, SMALL, flat_scene, run_variant, same_state, table

import foldpress
from foldpress import RecordError
from foldpress.config.sections import Settings
from foldpress.pipeline import simulate
from foldpress.pipeline.direct import run_stages
from foldpress.pipeline.plan import as_plain, plan
from foldpress.pipeline.runner import Task
from foldpress.pipeline.study import Study
from foldpress.pipeline.validate import validate
from foldpress.records import files

SAMPLES = ROOT / "tests/samples"


@pytest.fixture
def result(runs, tmp_path):
    run_variant(runs, "small")
    return shutil.copytree(runs / "results/small", tmp_path / "small")


def open_all(folder):
    foldpress.load_result(folder)
    foldpress.load_sheet(folder / "final.npz")


@pytest.mark.parametrize("version", range(1, files.FORMAT + 1))
def test_a_sample_of_every_format_opens(version):
    folder = SAMPLES / f"format-{version}"
    result = foldpress.load_result(folder)
    assert result.summary["format"] == version
    assert len(result.steps) == result.summary["steps"]
    study = Study.load(ROOT / "config.yaml", [folder / "config.yaml"])
    assert study.settings["sample"].tool.load_n == result.summary["folds"][0]["load_n"]

    spec, sheet = table(), foldpress.load_sheet(folder / "final.npz")
    simulation = foldpress.Simulation(spec, foldpress.add_sheet(spec, sheet, support="table"))
    paper = simulation.papers["paper"]
    assert paper.positions_m == pytest.approx(result.positions_m[-1])
    foldpress.load_run(simulation, folder / "run.npz")
    simulation.step(0.1)
    assert simulation.data.time == pytest.approx(0.15)
    assert paper.crease_angles_deg[0] > 170


def test_a_run_from_before_real_creases_keeps_its_law_until_a_reset(tmp_path):
    def scene(**memory):
        spec, sheet = (
            table(),
            foldpress.make_sheet(
                40, 40, memory=memory, creases_mm=[[(0, 20), (9, 20)]], band_layers=1
            ),
        )
        return foldpress.Simulation(spec, foldpress.add_sheet(spec, sheet, support="table"))

    old, new = scene(law="reference"), scene()
    old.step(0.02)
    foldpress.save_run(old, tmp_path / "today.npz")
    with pytest.raises(RecordError, match="another paper"):
        foldpress.load_run(new, tmp_path / "today.npz")
    with pytest.warns(UserWarning, match="until a reset"):
        foldpress.load_run(new, SAMPLES / "format-2/banded_run.npz")
    old.set_state(new.get_state())
    old.step(0.02), new.step(0.02)
    assert same_state(*(one.papers["paper"].as_sheet().state for one in (old, new)))
    assert new.papers["paper"].sheet.material.crease is None
    new.reset()
    assert same_state(new.get_state(), scene().get_state())


def test_a_run_of_format_3_goes_on_with_its_robot():
    fingertip = runpy.run_path(SAMPLES / "fingertip_scene.py")
    simulation = fingertip["build"]()
    foldpress.load_run(simulation, SAMPLES / "format-3/fingertip_run.npz")
    paper = simulation.papers["paper"]
    assert simulation.data.qpos == pytest.approx([0.034397, 0], abs=1e-6)
    assert paper.positions_m[:, 2].max() == pytest.approx(0.016852, abs=1e-6)
    assert not any(step.fault for step in simulation.step(0.8))
    assert paper.touches[0].force_n[2] == pytest.approx(1.2, rel=0.05)
    assert paper.touches[0].supported


def test_a_stored_adaptive_sheet_keeps_its_crease_and_goes_on_ageing():
    spec, sheet = table(), foldpress.load_sheet(SAMPLES / "format-2/adaptive_elastoplastic.npz")
    (crease,) = sheet.made_creases
    assert crease.ends_mm == pytest.approx(np.array([[0, 52], [60, 64]]), abs=1)
    simulation = foldpress.Simulation(spec, foldpress.add_sheet(spec, sheet, support="table"))
    simulation.step(0.2)
    (later,) = simulation.papers["paper"].made_creases
    assert 0 < crease.remembered_deg - later.remembered_deg < 1


@pytest.mark.parametrize("name", ["final.npz", "frames.parquet", "steps.parquet", "summary.json"])
@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_truncated_file_is_named(result, name, kept):
    content = (result / name).read_bytes()
    (result / name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(RecordError, match=f"{name}: is cut short"):
        open_all(result)


@pytest.mark.parametrize("name", ["final.npz", "steps.parquet"])
def test_a_flipped_byte_is_named_or_changes_nothing(result, name):
    def content():
        sheet = foldpress.load_sheet(result / "final.npz")
        arrays = sheet.state | foldpress.load_result(result).steps.columns
        return {key: values.tobytes() for key, values in arrays.items()}

    whole, stored, refused = content(), (result / name).read_bytes(), 0
    for place in np.random.default_rng(0).integers(len(stored), size=40):
        (result / name).write_bytes(
            stored[:place] + bytes([stored[place] ^ 4]) + stored[place + 1 :]
        )
        try:
            assert content() == whole
        except RecordError as error:
            refused += name in str(error)
    assert refused > 20


def test_edited_values_are_noticed(result):
    steps = pq.read_table(result / "steps.parquet")
    zeros = pa.array(np.zeros(len(steps)))
    edited = steps.set_column(steps.column_names.index("gap_m"), "gap_m", zeros)
    pq.write_table(edited, result / "steps.parquet")
    with pytest.raises(RecordError, match=r"steps\.parquet: was altered"):
        open_all(result)
    summary = json.loads((result / "summary.json").read_text())
    (result / "summary.json").write_text(json.dumps(summary | {"passed": False}))
    with pytest.raises(RecordError, match=r"summary\.json: was altered"):
        open_all(result)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(files, "FORMAT", files.FORMAT + 1)
        foldpress.save_sheet(foldpress.make_sheet(40, 40), tmp_path / "new.npz")
    with pytest.raises(RecordError, match=r"new\.npz: has format \d.*Upgrade foldpress"):
        foldpress.load_sheet(tmp_path / "new.npz")


def test_a_checkpoint_of_another_mesh_is_refused(stages, tmp_path):
    press = plan(Settings(**SMALL | {"mesh": {"spacing_mm": 20}}))[2]
    with pytest.raises(RecordError, match=r"state\.npz: is a checkpoint of another mesh"):
        simulate.run_stage(Task(press.settings, tmp_path, stages[1] / "state.npz"))


def test_records_of_two_runs_are_not_joined(runs, stages, tmp_path):
    other = run_stages(runs, SMALL | {"tool": {"load_n": 2.4}})
    with pytest.raises(RecordError, match="does not follow from the checkpoint before it"):
        validate(as_plain(Settings(**SMALL)), [*stages[:3], other[3]], tmp_path / "mixed")
    assert not (tmp_path / "mixed").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named_and_spares_the_earlier_file(tmp_path, monkeypatch):
    simulation, _ = flat_scene()
    foldpress.save_run(simulation, tmp_path / "run.npz")
    monkeypatch.setattr(files, "token_hex", lambda size: "run")
    (tmp_path / ".run.part.npz").symlink_to("/dev/full")
    simulation.step()
    with pytest.raises(RecordError, match=r"run\.npz: cannot be written: No space left"):
        foldpress.save_run(simulation, tmp_path / "run.npz")
    foldpress.load_run(simulation, tmp_path / "run.npz")
    assert simulation.data.time == 0
