"""Config files as people save and type them."""

import random
import re
from contextlib import suppress

import pytest
import yaml
from scenes import ROOT, spoiled

from foldpress import SettingsError, make_sheet
from foldpress.config.reading import read_config
from foldpress.pipeline.study import Study

TYPED = """\
# 0.2 mm thick, für später
paper:
  preset: copy
  thickness_mm: 0.2
  bending_rigidity_n_m: 0.0002
tool: {radius_mm: 5}
stages:
  press: {step_s: 0.005}
variants:
  mine:
    contact: {mode: ipc}
"""


def study(folder, content):
    path = folder / "my config.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Study.load(ROOT / "config.yaml", [path])


@pytest.mark.parametrize(
    "content",
    [
        TYPED.encode("utf-8-sig"),
        TYPED.encode("utf-16"),
        TYPED.encode("cp1252"),
        TYPED.replace("\n", "\r\n"),
        TYPED.replace("\n", " \t\n"),
        TYPED.replace("0.0002", "2e-4"),
        TYPED.replace("0.2\n", '"0.2"\n'),
        TYPED.replace("0.2\n", "“0.2”\n"),
        TYPED.replace("copy", "COPY").replace("ipc}", "IPC}"),
        TYPED.replace("5}\nstages", "5 mm}\nstages"),
        TYPED.replace("0.005", "1/200"),
        TYPED + "grips:\nverdict:\nsweeps:\n",
    ],
)
def test_other_spellings_mean_the_same(tmp_path, content):
    read = study(tmp_path, content)
    mine = read.settings["mine"]
    assert read.build == ["mine"]
    assert (mine.paper.thickness_mm, mine.paper.bending_rigidity_n_m) == (0.2, 2e-4)
    assert (mine.tool.radius_mm, mine.stages.press.step_s) == (5, 0.005)
    assert read.plan("mine")[-1].key == study(tmp_path, TYPED).plan("mine")[-1].key


@pytest.mark.parametrize("content", ["", "# nothing yet\n", "variants:\n"])
def test_an_empty_file_builds_the_defaults(tmp_path, content):
    assert study(tmp_path, content).build[0] == "ipc_retry"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("paper:\n  thickness_mm: 0,2", "paper.thickness_mm: '0,2' has a comma"),
        ("paper: {thickness_mm: 0,2}", "Write decimals with a point"),
        ("tool: {radius_mm: 6 cm}", "tool.radius_mm: needs a number in mm"),
        ("tool:\n  load_n: 1\n  load_n: 2", "line 3: load_n is given twice"),
        ("tool:\n\tload_n: 1", "line 2: a tab"),
        ("tool: {load_n: .nan}", "tool.load_n"),
        ("tool: {load_n: yes}", "tool.load_n: needs a number"),
        ("tool: 6", "tool: needs keys such as"),
        ("papre: {}", "Did you mean paper?"),
        ("paper: {preset: tissue}", "Choose from: reference, copy, kami, card"),
        ("sheet: {width_mm: 0.18}", "sheet.width_mm: 0.18 is out of range"),
        ("paper: {thickness_mm: 200}", "Is it in mm?"),
        ("paper: {bending_rigidity_n_m: 2e-4, youngs_modulus_gpa: 3}", "not both"),
        ("folds: [{line_mm: [[0, 0.13], [0.09, 0.22]], move_mm: [0, 0.22]}]", "Is it in mm"),
        ("folds: [{line_mm: [0, 130], move_mm: [0, 220]}]", "folds[0].line_mm: needs the form"),
        ("folds: missing.fold", "missing.fold: cannot be read"),
        ("variants: {a: {tool: {load_n: -1}}}", "variants.a.tool.load_n"),
        ("variants: {../up: {}}", "must start with a letter"),
        ("variants: {a/../../b: {}}", "must start with a letter"),
        ("variants: {_fold: {}}", "must start with a letter"),
        ("variants: {Report: {}}", "cannot name a folder"),
        ("variants: {a: {}, A: {}}", "used twice"),
        ("build: [ipc_rety]", "Did you mean ipc_retry?"),
        ("mesh: {spacing_mm: 0.5}", "the limit is 50,000"),
        (f"folds: {[{'line_mm': [[0, 1], [1, 1]], 'move_mm': [0, 0]}] * 33}", "at most 32"),
        (
            f"sweeps: {{s: {{vary: { {f'k{i}': [1, 2, 3] for i in range(20)} }}}}}",
            "limit is 20,000",
        ),
        ("a: &a [*a]", "expands to more than"),
        pytest.param("#" * (3 << 20), "larger than the limit", id="huge"),
        (b"\x89PNG\0\0", "not a text file"),
    ],
)
def test_a_fault_is_named(tmp_path, content, words):
    with pytest.raises(SettingsError, match=re.escape(words)):
        study(tmp_path, content)


def test_youngs_modulus_gives_the_rigidity_of_plate_theory(tmp_path):
    text = "paper: {youngs_modulus_gpa: 3, thickness_mm: 0.1, poisson: 0, grammage_gsm: 70}"
    settings = study(tmp_path, text).settings["ipc_retry"]
    material = settings.paper.material(settings.memory)
    assert (material.rigidity, material.areal_density) == pytest.approx((2.5e-4, 0.07))


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.yaml")), ids=lambda p: p.stem)
def test_each_example_builds_its_own_variants_alone(example):
    build = Study.load(ROOT / "config.yaml", [example]).build
    own = read_config(example)
    assert build and all(
        name.startswith((*own.get("variants", ()), *own.get("sweeps", ()))) for name in build
    )


def test_any_damage_to_the_text_is_read_or_refused_with_a_message(tmp_path):
    chance, outcomes = random.Random(1), set()
    for _ in range(200):
        text = list(TYPED)
        for _ in range(chance.randint(1, 3)):
            text[chance.randrange(len(text))] = chance.choice([*":-[]{}&*!|>'\"%@,\t\n0é?", ""])
        try:
            outcomes.add(type(study(tmp_path, "".join(text))))
        except SettingsError as error:
            outcomes.add(type(error))
    assert outcomes == {Study, SettingsError}


def test_any_value_in_any_place_is_read_or_refused_with_a_message(tmp_path):
    chance, read = random.Random(2), 0
    odd = [None, True, -1, 0, 1e308, 10**400, "", "auto", "1/0", [], [[]], [1, 2], {}, {"a": 1}]
    odd += [1, 8, "90", "1/50"]
    whole = yaml.safe_load((ROOT / "config.yaml").read_text())
    whole["variants"], whole["build"] = {"a": {"tool": {"load_n": 1}}}, ["a"]
    whole["sweeps"] = {"s": {"vary": {"tool.load_n": [1, 2]}, "base": {}, "video": False}}
    for _ in range(200):
        config = spoiled(whole, odd, chance, 0.25)
        with suppress(SettingsError):
            read += bool(study(tmp_path, yaml.safe_dump(config)).build)
    assert 20 < read < 150


@pytest.mark.parametrize(
    ("paper", "law", "told"),
    [
        ("{}", "hinge", False),
        ("{youngs_modulus_gpa: 4, thickness_mm: 0.38}", "plate", False),
        ("{bending_rigidity_n_m: 0.001}", "plate", False),
        ("{bending_rigidity_n_m: 0.001, bending_law: hinge}", "hinge", False),
        ("{bending_rigidity_n_m: 0.001, forces: external}", "hinge", True),
        ("{grammage_gsm: 300}", "hinge", True),
        ("{preset: card, grammage_gsm: 300}", "plate", False),
    ],
)
def test_a_users_own_paper_never_gets_the_hinge_law_unawares(paper, law, told, recwarn):
    assert make_sheet(40, 40, yaml.safe_load(paper)).material.law == law
    assert any("six times as stiff" in str(warning.message) for warning in recwarn) == told
