"""Bad input gets a message that names it, and little work is spent on it."""

import json

import numpy as np
import pytest
from scenes import ROOT, flat_scene, foldpress_in, table

import foldpress
from foldpress import SettingsError
from foldpress.config import sweeps
from foldpress.config.reading import read_config
from foldpress.pipeline.study import Study

SHEET = foldpress.make_sheet(40, 40)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("folds: ~$pattern.fold", "~$pattern.fold: cannot be read"),
        (f"folds: {'a' * 300}.fold", "cannot be read"),
        ("memory: {deep_press: !!bool maybe}", "line 1: 'maybe' cannot be read as !!bool"),
        ("a: " + "[" * 100_000, "nest"),
        ("a: [" + "1," * 1_000_000 + "]", "words and signs"),
    ],
    ids=range(5),
)
def test_the_command_refuses_before_snakemake_starts(tmp_path, text, words):
    (tmp_path / "config.yaml").write_text(text)
    assert words in foldpress_in(tmp_path, expect=2)
    assert not (tmp_path / ".snakemake").exists()


def test_sweeps_are_counted_together_before_any_is_expanded(monkeypatch):
    monkeypatch.setattr(sweeps, "_expand", None)
    many = {f"s{i}": {"vary": {"tool.load_n": list(range(1000))}} for i in range(300)}
    with pytest.raises(SettingsError, match=r"sweeps\.s20\.vary: .* the limit is 20,000"):
        Study({}, {"sweeps": many})


def test_a_sweep_over_files_with_names_in_any_script(tmp_path):
    for name, x in (("鶴", 2), ("亀", 3)):
        corners = [[0, 0], [6, 0], [6, 4], [0, 4], [x, 0], [x, 4]]
        edges = [[0, 1], [1, 2], [2, 3], [3, 0], [4, 5]]
        pattern = {
            "vertices_coords": corners,
            "edges_vertices": edges,
            "edges_assignment": [*"BBBBV"],
        }
        (tmp_path / f"{name}.fold").write_text(json.dumps(pattern))
    (tmp_path / "a.yaml").write_text("sweeps: {s: {vary: {folds: [鶴.fold, 亀.fold]}}}", "utf-8")
    study = Study.load(ROOT / "config.yaml", [tmp_path / "a.yaml"])
    assert study.build == ["s_folds-1", "s_folds-2"]
    assert [study.settings[name].folds[0].line_mm[0][0] for name in study.build] == [60, 90]


def test_a_points_name_is_kept_short_enough_for_a_path(monkeypatch):
    monkeypatch.setattr(sweeps, "LONGEST_NAME", 30)
    vary = {"verdict.max_misplacement_mm": [1, 2], "tool.speed_mm_s": [50, 60]}
    names = Study(read_config(ROOT / "config.yaml"), {"sweeps": {"s": {"vary": vary}}}).build
    assert [len(name) for name in set(names)] == [30] * 4


def test_a_setting_on_the_command_line_needs_a_value(tmp_path):
    assert "as in tool.load_n=2" in foldpress_in(tmp_path, "--config", "tool.load_n", expect=2)


CALLS = {
    "width_mm": lambda s, p: foldpress.make_sheet(None, 40),
    "paper": lambda s, p: foldpress.make_sheet(40, 40, 80),
    "creases_mm": lambda s, p: foldpress.make_sheet(40, 40, creases_mm=None),
    "memory": lambda s, p: foldpress.make_sheet(40, 40, memory="deep"),
    "spec": lambda s, p: foldpress.add_sheet(s.model, SHEET, support="table"),
    "sheet": lambda s, p: foldpress.add_sheet(table(), "copy", support="table"),
    "support": lambda s, p: foldpress.add_sheet(table(), SHEET, support=0),
    "press": lambda s, p: foldpress.add_sheet(table(), SHEET, support="table", press=3),
    "pos": lambda s, p: foldpress.add_sheet(table(), SHEET, support="table", pos="here"),
    "sheets": lambda s, p: foldpress.Simulation(table(), SHEET),
    "duration_s": lambda s, p: s.step("1"),
    "state": lambda s, p: s.set_state(np.zeros(3)),
    "mass_scale": lambda s, p: s.reset(mass_scale="2"),
    "targets_m": lambda s, p: p.grips.hold([0], "up"),
    "force_n": lambda s, p: p.grips.hold([0], [0, 0, 1], force_n="weak"),
    "x_mm": lambda s, p: p.vertex_at("left", 0),
    "path": lambda s, p: foldpress.load_sheet(3),
    "folder": lambda s, p: foldpress.load_result(None),
    "simulation": lambda s, p: foldpress.save_run(p, "run.npz"),
}


@pytest.mark.parametrize("argument", CALLS)
def test_an_argument_of_the_wrong_type_is_named(argument):
    with pytest.raises(SettingsError, match=f"^{argument}"):
        CALLS[argument](*flat_scene())
