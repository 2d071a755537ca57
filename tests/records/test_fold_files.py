"""FOLD crease patterns in, and FOLD results out."""

import json
import random
import re
from contextlib import suppress

import numpy as np
import pytest
from scenes import ROOT, SMALL, run_variant, spoiled

from foldpress import SettingsError
from foldpress.config.sections import Settings, SheetSize
from foldpress.pipeline.geometry import folded_sheet
from foldpress.pipeline.study import Study
from foldpress.records.exchange import write_fold
from foldpress.records.fold_file import settings_from_fold_file
from foldpress.sheet.folding import mesh_folds
from foldpress.sheet.meshing import build_mesh

# A square folded in half twice. The second crease is a valley in one layer and a mountain in the
# other, and the first is split where they cross.
QUARTER = {
    "frame_unit": "cm",
    "vertices_coords": [[x, y] for y in (0, 6, 12) for x in (0, 6, 12)],
    "edges_vertices": [
        *([0, 1], [1, 2], [2, 5], [5, 8], [8, 7], [7, 6], [6, 3], [3, 0]),
        *([3, 4], [4, 5], [1, 4], [4, 7]),
    ],
    "edges_assignment": [*"BBBBBBBBVVVM"],
}


def read(folder, content):
    path = folder / "pattern é.fold"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return Settings(**settings_from_fold_file(path, SheetSize(width_mm=120, height_mm=200)))


def creases(settings):
    """The middle of each crease of the ideally folded sheet in mm, and whether it is a valley."""
    found = folded_sheet(settings.sheet, settings.folds).creases
    return {(*(1000 * crease.ends.mean(axis=0)).round(1), crease.valley) for crease in found}


def without(*keys):
    return {key: value for key, value in QUARTER.items() if key not in keys}


@pytest.mark.parametrize(
    "content",
    [
        QUARTER,
        without("frame_unit"),
        without("edges_assignment") | {"edges_foldAngle": [0] * 8 + [180, 180, 180, -180]},
        QUARTER | {"edges_assignment": [*"bbbbbbbbvvvm"]},
        QUARTER | {"vertices_coords": [[str(x), y, 0] for x, y in QUARTER["vertices_coords"]]},
        {"file_frames": [QUARTER]},
        json.dumps(QUARTER, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_an_order_of_folds_is_found_that_leaves_the_pattern(tmp_path, content):
    settings = read(tmp_path, content)
    assert (settings.sheet.width_mm, settings.sheet.height_mm) == (120, 120)
    assert creases(settings) == {(60, 60, True), (60, 30, True), (60, 90, False)}


def test_unassigned_creases_are_folded_whichever_way_works(tmp_path):
    assert len(read(tmp_path, without("edges_assignment")).folds) == 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (QUARTER | {"edges_assignment": [*"BBBBBBBBVVVV"]}, "cannot be made"),
        (
            QUARTER | {"edges_assignment": [*"BBBBBBBBVFFF"]},
            "edge 8, the valley crease from (0, 6)",
        ),
        (QUARTER | {"frame_classes": ["foldedForm"]}, "is a folded form"),
        (QUARTER | {"vertices_coords": np.random.default_rng(0).random((9, 3)).tolist()}, "3D"),
        (QUARTER | {"edges_vertices": [[0, 9]] * 12}, "the vertices are 0 to 8"),
        (QUARTER | {"edges_assignment": ["V"]}, "one entry for each of the 12 edges"),
        (QUARTER | {"edges_foldAngle": [0] * 8 + [90] * 4}, "folds by 90°"),
        (QUARTER | {"frame_unit": "m"}, "Is frame_unit right?"),
        (without("vertices_coords"), "has no vertices_coords"),
        (json.dumps(QUARTER).encode()[:-20], "line 1: is not JSON"),
        (b"", "is empty"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(12),
)
def test_a_pattern_that_cannot_be_used_is_explained(tmp_path, content, words):
    with pytest.raises(SettingsError, match=rf"pattern é\.fold.*{re.escape(words)}"):
        read(tmp_path, content)


@pytest.mark.parametrize("name", ["oblique", "nose", "letter", "quarter", "dart"])
def test_each_examples_pattern_reads_back_as_the_same_creases(tmp_path, name):
    settings = Study.load(ROOT / "config.yaml", [ROOT / f"examples/{name}.yaml"]).settings[name]
    pattern = folded_sheet(settings.sheet, settings.folds)
    mesh = build_mesh(pattern, "graded", 0.01)
    folds = mesh_folds(mesh, pattern.lines)
    write_fold(tmp_path / "out.fold", mesh, folds, mesh.flat, np.zeros(len(mesh.hinges)))
    assert creases(read(tmp_path, (tmp_path / "out.fold").read_bytes())) == creases(settings)


def test_the_folded_form_has_the_shape_and_the_angles_that_were_reached(runs):
    result = run_variant(runs, "small")
    content = json.loads((runs / "results/small/sheet.fold").read_text())
    (folded,) = content["file_frames"]
    valleys = np.array(content["edges_assignment"]) == "V"
    assert content["file_spec"] == 1.2
    assert np.array(folded["vertices_coords"]) == pytest.approx(
        1000 * result.positions_m[-1], abs=1e-5
    )
    assert np.median(np.array(folded["edges_foldAngle"])[valleys]) == pytest.approx(
        result.summary["folds"][0]["crease_angle_deg"], abs=1e-3
    )
    ends = np.array(content["vertices_coords"])[np.array(content["edges_vertices"])[valleys]]
    assert (ends[..., 1] == SMALL["folds"][0]["line_mm"][0][1]).all()


def test_a_config_finds_the_pattern_beside_itself(tmp_path):
    (tmp_path / "a.fold").write_text(json.dumps(QUARTER))
    (tmp_path / "my.yaml").write_text("variants: {mine: {folds: a.fold}}")
    assert len(Study.load(ROOT / "config.yaml", [tmp_path / "my.yaml"]).plan("mine")) == 8


def test_any_value_in_any_place_is_read_or_refused_with_a_message(tmp_path):
    chance, accepted = random.Random(3), 0
    odd = [
        None,
        True,
        -1,
        0,
        3,
        6.001,
        1e308,
        10**400,
        "",
        "V",
        "U",
        [],
        [[]],
        [1, 2],
        {},
        {"a": 1},
    ]
    whole = QUARTER | {"edges_foldAngle": [None] * 12, "file_frames": [{"frame_parent": 0}]}
    for _ in range(400):
        content = spoiled(whole, odd, chance, 0.2)
        with suppress(SettingsError):
            accepted += bool(read(tmp_path, content).folds)
    assert 40 < accepted < 300
