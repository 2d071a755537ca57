"""The manual's code runs, and its tables and links match the product."""

import re
import runpy
import shutil

import numpy as np
import pytest
import yaml
from scenes import ROOT, STAYS_SHUT, run_variant

import foldpress
from foldpress.config.reading import flatten, read_config
from foldpress.config.sections import Settings
from foldpress.pipeline.plan import as_plain
from foldpress.pipeline.study import Study

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_runs(page, runs, tmp_path, monkeypatch):
    run_variant(runs, "shut", STAYS_SHUT)
    shutil.copytree(runs / "results/shut", tmp_path / "results/ipc_retry")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    scope = {}
    for block in blocks(page, "python"):
        exec(block, scope)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "yaml")], ids=lambda p: p.name)
def test_the_yaml_is_valid(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    for block in blocks(page, "yaml"):
        assert (
            "ipc_retry" not in Study(read_config(ROOT / "config.yaml"), yaml.safe_load(block)).build
        )


def test_every_link_leads_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)]+)\)", page.read_text(encoding="utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), (page.name, link)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [title.lower().replace(" ", "-") for title in titles], link


def test_every_setting_export_and_column_is_described(runs):
    result = run_variant(runs, "small")
    for page, names in (
        ("settings.md", flatten(as_plain(Settings()))),
        ("library.md", set(foldpress.__all__) - {"Result", "load_result"}),
        (
            "results.md",
            [*result.steps.columns, *result.frames.columns, *result.summary["folds"][0]],
        ),
    ):
        assert [name for name in names if name not in text(page)] == []


def test_the_arm_leaves_a_crease():
    arm = runpy.run_path(ROOT / "examples/arm.py")
    simulation = arm["build"]()
    steps = [step for frame in arm["fold_and_press"](simulation) for step in frame]
    paper = simulation.papers["paper"]
    assert not any(step.fault for step in steps)
    assert foldpress.judge(paper.as_sheet(), [{"bring_mm": [0, 140], "to_mm": [0, 20]}]).passed
    assert np.array_equal(np.flatnonzero(paper.remembered_deg), paper.sheet.creases[0])
    assert not len(paper.grips.held)
