"""The command, config keys, rule names and result files of the first release."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

FORMAT_1 = Path(__file__).parents[1] / "samples/format-1/two-folds"
EVERY_KEY = """
sheet: {width_mm: 40, height_mm: 90}
mesh: {kind: graded, spacing_mm: 12}
paper: {preset: copy, grammage_gsm: 80, thickness_mm: 0.1, bending_rigidity_n_m: 2.5e-4,
  youngs_modulus_gpa: auto, membrane_stiffness_n_m: 2000, bending_law: plate, forces: engine,
  poisson: 0.29, friction: 0.4, damping_s: 0.005, crease_retention: 1}
memory: {deep_press: true, yield_curvature_per_m: auto}
folds: [{line_mm: [[0, 50], [40, 50]], move_mm: [0, 90], load_n: 1.1}]
grips: {stiffness_n_m: 800, force_n: auto, let_go: travel, timer_start_s: 4, timer_length_s: 1}
tool: {shape: sphere, radius_mm: 6, load_n: auto, speed_mm_s: 60, friction: 0}
contact: {mode: ipc_retry}
stages:
  fold: {step_s: 1/30, collision_radius_mm: auto, contact_mode: ipc}
  press: {step_s: 1/60, collision_radius_mm: auto, control_s: auto, radius_ramp_s: 0.5}
  release: {step_s: 1/30, collision_radius_mm: auto, free_s: 1}
engine: {max_halvings: 6, memory_mb: auto}
verdict: {min_angle_deg: 170, min_layered_angle_deg: 160, max_bulge_mm: 2,
  max_misplacement_mm: 3, min_gap_share: 0.9, max_final_speed_mm_s: 1}
video: {width_px: 320, height_px: 240, azimuth_deg: auto, elevation_deg: -32, zoom: 1,
  renderer: auto}
variants: {mine: {}}
sweeps: {loads: {base: {}, vary: {tool.load_n: [1, 2]}, video: false}}
build: [mine]
snapshot_every_s: 10
"""
COLUMNS = """variant status angle_deg crease_angle_deg bulge_mm memories memories_off_path steps
steps_intersecting ipc_retries min_gap_mm simulated_s wall_s checkpoint_sha256 reason"""


def run(folder, *arguments):
    command = [sys.executable, "-m", "foldpress", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    (folder / "mine.yaml").write_text(EVERY_KEY)
    run(folder, "run", "results/report/variants.csv", "--configfile", "mine.yaml")
    return folder


def dotted(value, start=""):
    """Every key of a summary, by its path."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return dotted(value[0], start)
    if not isinstance(value, dict):
        return {start}
    return set().union(*(dotted(inner, f"{start}.{key}") for key, inner in value.items()))


def test_the_summary_has_every_released_key(built):
    then, now = (
        json.loads((folder / "summary.json").read_text())
        for folder in (FORMAT_1, built / "results/mine")
    )
    assert dotted(then) - dotted(now) == set()
    assert now["passed"]
    assert now["folds"][0]["load_n"] == 1.1


@pytest.mark.parametrize("name", ["frames.parquet", "steps.parquet"])
def test_the_logs_have_every_released_column(built, name):
    def columns(folder):
        return {
            (f.name, getattr(f.type, "value_type", f.type)) for f in pq.read_schema(folder / name)
        }

    assert columns(FORMAT_1) - columns(built / "results/mine") == set()


def test_the_results_are_where_they_were(built):
    for name in ("pre_press.npz", "final.npz", "sheet.obj", "folded.obj", "sheet.fold"):
        assert (built / "results/mine" / name).is_file()
    for stage in ("fold", "press", "release"):
        (folder,) = built.glob(f"results/_{stage}/1-*")
        names = {"state.npz", "steps.parquet", "frames.parquet", "log.txt"}
        assert names <= {path.name for path in folder.iterdir()}
    table = pq.read_table(built / "results/report/variants.parquet")
    assert set(COLUMNS.split()) <= set(table.column_names)


def test_the_rules_and_the_stock_variants_keep_their_names(tmp_path):
    listed = run(tmp_path, "-n", "all", "reference", "physics")
    rules = (
        "all reference physics fold save_checkpoint press release validate render compare report"
    )
    assert set(rules.split()) <= set(re.findall(r"^(\w+) +\d+$", listed, re.MULTILINE))
    stock = "ipc_retry default_contact ipc early_release distributed_plasticity external_material"
    for name in [*stock.split(), "reference_ipc_retry", "reference_default_contact"]:
        assert f"results/{name}/video.mp4" in listed
    for page in ("index", "reference", "physics"):
        assert f"results/report/{page}.html" in listed
    assert "vbd" in run(tmp_path, "--list-rules").split()


def test_a_released_config_plans_both_of_its_folds(tmp_path):
    listed = run(tmp_path, "-n", "--configfile", FORMAT_1 / "config.yaml")
    assert re.search(r"^press +2$", listed, re.MULTILINE)


def test_init_help_and_version(tmp_path):
    assert "config.yaml" in run(tmp_path, "init")
    assert "view PATH" in run(tmp_path, "--help")
    assert run(tmp_path, "--version").startswith("foldpress 0.")
