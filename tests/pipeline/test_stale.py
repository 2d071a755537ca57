"""A result is judged by what is stored with it, wherever it has been."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from scenes import ROOT, foldpress_in, write_config

from foldpress.config.reading import read_config
from foldpress.pipeline import provenance
from foldpress.pipeline.study import Study
from foldpress.records.files import write_text

SUMMARY = "results/mine/summary.json"


def planned(folder, *arguments):
    rules = re.findall(r"^(\w+) +\d+$", foldpress_in(folder, "-n", *arguments), re.MULTILINE)
    return set(rules) - {"total"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Built by an interpreter whose path has a space in it."""
    folder = tmp_path_factory.mktemp("stale")
    write_config(folder, variants={"mine": {}})
    python = sys.executable
    if os.name == "posix":  # Windows needs a privilege to make a link
        (folder / "my venv").symlink_to(sys.prefix)
        python = folder / "my venv" / Path(sys.executable).relative_to(sys.prefix)
    done = subprocess.run([python, "-m", "foldpress", SUMMARY], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return folder


@pytest.fixture
def moved(built, tmp_path):
    shutil.copytree(built / "results", tmp_path / "results")
    shutil.copy(built / "config.yaml", tmp_path)
    return tmp_path


def test_copied_results_are_kept_until_a_setting_changes(moved):
    assert planned(moved, SUMMARY) == set()
    assert planned(moved, SUMMARY, "--config", "verdict.max_bulge_mm=1") == {"validate"}
    foldpress_in(moved, SUMMARY, "--config", "paper.preset=kami")
    assert json.loads((moved / SUMMARY).read_text())["thickness_mm"] == pytest.approx(0.072)
    assert planned(moved, SUMMARY, "--config", "paper.preset=kami") == set()
    assert planned(moved, SUMMARY) == {"validate"}


def test_a_result_that_was_swapped_for_an_older_one_is_made_again(moved):
    shutil.copy(ROOT / "tests/samples/format-1/summary.json", moved / SUMMARY)
    os.utime(moved / SUMMARY)
    assert planned(moved, SUMMARY) == {"validate"}


def test_an_edit_to_any_imported_module_reruns_the_physics(moved, tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    for name in ("src", "workflow", "profiles"):
        shutil.copytree(ROOT / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, clone)
    env = os.environ | {"PYTHONPATH": str(clone / "src")}
    for module, reruns in (("viz/figures.py", False), ("origami/line.py", True)):
        with (clone / "src/foldpress" / module).open("a") as file:
            file.write("# edited\n")
        assert ("rule fold:" in foldpress_in(moved, "-n", SUMMARY, env=env)) == reruns


@pytest.mark.parametrize("script", ["stage", "validate", "report"])
def test_the_digest_covers_every_module_that_a_script_loads(script):
    modules = provenance.script_modules(ROOT / f"workflow/scripts/{script}.py")
    loading = f"""import sys, {", ".join(modules)}
print(*(m.__file__ for n, m in sys.modules.items() if n.startswith("foldpress.")), sep="\\n")"""
    loaded = subprocess.check_output([sys.executable, "-c", loading], text=True).splitlines()
    modules_only = {Path(file) for file in loaded if not file.endswith("__init__.py")}
    assert len(modules_only) > 10
    assert modules_only <= set(provenance.sources(*modules))


def test_a_variant_with_a_stock_name_is_the_users_own():
    mine = {"variants": {"early_release": {"tool": {"load_n": 2}}}}
    settings = Study(read_config(ROOT / "config.yaml"), mine).settings["early_release"]
    assert (settings.memory.deep_press, settings.grips.let_go) == (True, "travel")


def test_writers_of_one_file_do_not_collide(tmp_path):
    texts = [str(number) * 100_000 for number in range(8)] * 8
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: write_text(tmp_path / "page.html", text), texts))
    assert (tmp_path / "page.html").read_text() in texts
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]
