"""The real pipeline on a small sheet, through the `foldpress` command."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import imageio.v2 as imageio
import numpy as np
import pyarrow.parquet as pq
import pytest
from scenes import ROOT, SMALL, foldpress_in, write_config

from foldpress.pipeline.study import Study

VARIANTS = {
    "guarded": {},
    "unguarded": {"contact": {"mode": "default"}},
    "feeble": {"tool": {"load_n": 0.02}},
}
SETTINGS = {"variants": VARIANTS, "video": {"width_px": 480, "height_px": 320}}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline") / "a déjà vu"
    folder.mkdir()
    write_config(folder, **SETTINGS)
    foldpress_in(folder)
    return folder


def summary(folder, name):
    return json.loads((folder / "results" / name / "summary.json").read_text())


def planned(folder, *flags, **changes):
    """How many jobs of each rule a dry run lists."""
    (folder / "change.yaml").write_text(json.dumps(changes))
    output = foldpress_in(folder, "--configfile", "change.yaml", "-n", *flags)
    rows = dict(re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE))
    return {rule: int(count) for rule, count in rows.items() if rule not in ("all", "total")}


def test_variants_share_one_sealed_checkpoint(built):
    (checkpoint,) = built.glob("results/_checkpoint/*/state.npz")
    sealed = hashlib.sha256(checkpoint.read_bytes()).hexdigest()
    assert {summary(built, name)["checkpoint_sha256"] for name in VARIANTS} == {sealed}
    assert len(list(built.glob("results/_fold/*"))) == 1
    folders = {path.name for path in (built / "results").iterdir()}
    assert {name for name in folders if name[0] != "_"} == {*VARIANTS, "report"}


def test_bad_folds_and_intersections_are_results(built):
    guarded, unguarded, feeble = (summary(built, name) for name in VARIANTS)
    assert guarded["passed"]
    assert guarded["steps_intersecting"] == 0
    # The shared carry takes IPC steps in every variant, so only the press shows the guard at work.
    steps = pq.read_table(built / "results/guarded/steps.parquet").to_pylist()
    pressing = [
        step for step in steps if step["stage"] == "press" and step["tool_reaction_n"] > 0.01
    ]
    assert len(pressing) > 30
    assert {step["contact_mode"] for step in pressing} == {"ipc"}
    assert unguarded["steps_intersecting"] > 0
    log = pq.read_table(built / "results/unguarded/steps.parquet").to_pylist()
    # The fold is shared with the guarded variants; this one differs from the checkpoint on.
    assert {step["contact_mode"] for step in log if step["stage"] != "fold"} == {"default"}
    assert not unguarded["passed"]
    assert not feeble["passed"]


def test_frames_open_with_plain_pyarrow_and_match_the_mesh(built):
    frames = pq.read_table(built / "results/guarded/frames.parquet").to_pydict()
    lines = (built / "results/guarded/sheet.obj").read_text().splitlines()
    flat = np.array([line.split()[1:] for line in lines if line.startswith("v ")], dtype=float)
    positions = np.reshape(frames["positions_m"], (-1, len(flat), 3))
    assert frames["time_s"] == pytest.approx(np.arange(len(positions)) / 30)
    assert frames["time_s"][-1] == summary(built, "guarded")["simulated_s"]
    assert positions[0] == pytest.approx(flat, abs=2e-4)
    reach, angle = (
        np.maximum(flat[:, 1] - 0.06, 0),
        summary(built, "guarded")["folds"][0]["angle_deg"],
    )
    folded = flat[:, 1] + reach * (np.cos(np.radians(angle)) - 1)
    assert positions[-1, :, 1] == pytest.approx(folded, abs=1e-3)


def test_the_video_has_every_frame_and_both_sides_of_the_paper(built):
    video = imageio.get_reader(built / "results/guarded/video.mp4")
    assert video.get_meta_data()["codec"] == "h264"
    count = video.count_frames()
    assert count == round(30 * summary(built, "guarded")["simulated_s"]) + 1
    first, last = (video.get_data(index)[48:240].astype(int) for index in (0, count - 1))
    blue = [(frame[..., 2] - frame[..., 0] > 60).mean() for frame in (first, last)]
    assert blue[0] == 0
    assert blue[1] > 0.02


def test_nothing_reruns_unless_it_is_affected(built):
    assert planned(built) == {}
    assert planned(built, snapshot_every_s=1) == {}
    assert set(planned(built, video={"azimuth_deg": 10})) == {"render", "render_comparison"} | {
        "report"
    }
    assert set(planned(built, verdict={"min_angle_deg": 100})).isdisjoint({"press", "release"})
    for rules in (planned(built, tool={"load_n": 2}), planned(built, "-R", "press")):
        assert "press" in rules
        assert not {"fold", "save_checkpoint"} & set(rules)
    assert "press" not in planned(built, stages={"release": {"free_s": 1}})
    assert planned(built, memory={"yield_curvature_per_m": 30})["fold"] == 1


def test_a_file_with_only_a_variant_builds_only_that(built):
    rules = planned(built, "results/new/summary.json", variants={"new": {"tool": {"load_n": 2}}})
    assert rules == {"press": 1, "release": 1, "validate": 1}


class Links(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found += [(tag, v.split("#")[0]) for k, v in attributes if k in ("src", "href")]


def test_the_report_is_whole_when_its_folder_is_moved(built, tmp_path):
    report = shutil.copytree(built / "results/report", tmp_path / "moved")
    page = (report / "index.html").read_text()
    links = [(tag, link) for tag, link in Links(page).found if link != "data:,"]
    assert all((report / link).is_file() and ".." not in link for _, link in links)
    assert [tag for tag, _ in links].count("img") == 10
    assert all((report / poster).is_file() for poster in re.findall('poster="(.*?)"', page))
    assert page.index("guarded: passed") < page.index("<video") < page.index("<table")
    assert "too low to crease" in page
    table = pq.read_table(report / "variants.parquet").to_pydict()
    assert table["status"] == ["passed", "bad fold", "bad fold"]
    assert [key for key in table if "." in key] == ["tool.load_n", "contact.mode"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_reports_pictures_and_videos_load_in_a_browser(built, tmp_path):
    page = shutil.copytree(built / "results/report", tmp_path / "report") / "index.html"
    probe = """<script>onload = () => { document.body.textContent = "widths " + [
        ...[...document.images].map(picture => picture.naturalWidth),
        ...[...document.querySelectorAll("video")].map(video => video.videoWidth)] }</script>"""
    page.write_text(page.read_text() + probe)
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update", "--dump-dom"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    browser = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    shown = subprocess.run(browser, capture_output=True, text=True, timeout=120, check=True).stdout
    widths = [int(width) for width in re.search(r"widths ([\d,]+)", shown)[1].split(",")]
    assert len(widths) >= 10
    assert min(widths) > 300


def test_without_opengl_matplotlib_draws_the_video_and_says_what_to_install(built, tmp_path):
    copy = shutil.copytree(built, tmp_path / "copy")
    (copy / "results/guarded/video.mp4").unlink()
    no_gl = os.environ | {"MUJOCO_GL": "disable"}
    assert "libegl1" in foldpress_in(copy, "results/guarded/video.mp4", env=no_gl)
    frame = imageio.get_reader(copy / "results/guarded/video.mp4").get_data(200)[48:240].astype(int)
    assert (frame[..., 2] - frame[..., 0] > 60).mean() > 0.02


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("tool: {lode_n: 2}", "tool.lode_n: unknown key. Did you mean load_n?"),
        ("sheet: {height_mm: 100}", "folds[0].line_mm: the line misses the sheet"),
        ("tool: {}\ntool: {}", "line 2: tool is given twice"),
    ],
)
def test_bare_snakemake_refuses_bad_settings_before_any_job(tmp_path, text, words):
    (tmp_path / "bad.yaml").write_text(text)
    snakemake = [
        sys.executable,
        "-m",
        "snakemake",
        "-d",
        tmp_path,
        "--configfile",
        tmp_path / "bad.yaml",
    ]
    done = subprocess.run(snakemake, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 2
    assert words in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "results").exists()


def test_changing_how_a_later_fold_is_pressed_reruns_nothing_before_it():
    from foldpress.config.sections import Settings
    from foldpress.pipeline.plan import plan

    second = {"line_mm": [[30, 0], [30, 60]], "move_mm": [60, 0]}

    def keys(**change):
        folds = [*SMALL["folds"], second | change]
        return [job.key for job in plan(Settings.model_validate(SMALL | {"folds": folds}))]

    assert np.equal(keys(), keys(load_n=5)).tolist() == [True] * 6 + [False] * 2
    assert not set(keys()) & set(keys(line_mm=[[31, 0], [31, 60]]))


def test_building_the_graph_imports_nothing_heavy():
    heavy = "{'mujoco', 'numba', 'scipy', 'pyarrow', 'matplotlib'}"
    script = f"import sys, foldpress.pipeline.graph; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_wheel_runs_the_pipeline_in_any_folder(tmp_path):
    hatch = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(hatch, cwd=ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    installed = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    work = tmp_path / "work"
    work.mkdir()
    foldpress_in(work, "init", **installed)
    assert "is here already" in foldpress_in(work, "init", expect=2, **installed)
    output = foldpress_in(work, "-n", **installed)
    assert "results/my_fold/video.mp4" in output
    assert str(tmp_path / "site/foldpress/_workflow/profiles") in output


def test_a_build_prints_verdicts_and_a_flag_gives_the_jobs(built, tmp_path):
    folder = shutil.copytree(built, tmp_path / "copy")
    output = foldpress_in(folder, "-R", "compare")
    assert re.search(r"^guarded +passed$", output, re.MULTILINE)
    assert re.search(r"^feeble +failed: The press stalled", output, re.MULTILINE)
    assert "jobs done" in output and "The report is results/report/index.html" in output
    assert "jobid" not in output and len(output.splitlines()) < 20
    assert "jobid" in foldpress_in(folder, "-R", "report", "-p")
    assert "1 of 3 variants passed" in foldpress_in(folder)


def test_init_starts_on_the_graded_mesh(tmp_path):
    foldpress_in(tmp_path, "init")
    study = Study.load(ROOT / "config.yaml", [tmp_path / "config.yaml"])
    assert study.settings["my_fold"].mesh.kind == "graded"
