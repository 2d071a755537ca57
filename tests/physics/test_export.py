"""Creased paper outside foldpress: in stock MuJoCo and in its viewer."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import urllib.request
from dataclasses import replace

import numpy as np
import pytest
from scenes import command, table

import foldpress
from foldpress.viz.viewer import Playhead

STOCK = """
import sys, mujoco, numpy
path = sys.argv[1]
load = mujoco.MjModel.from_binary_path if path.endswith("mjb") else mujoco.MjModel.from_xml_path
model = load(path)
data = mujoco.MjData(model)
mujoco.mj_resetDataKeyframe(model, data, model.key("foldpress").id)
mujoco.mj_step(model, data, 200)
assert "foldpress" not in sys.modules
numpy.save(sys.argv[2], data.flexvert_xpos)
"""


def exported_drift(sheet, folder):
    """Export, run for a second in stock MuJoCo, and give how far the paper has moved."""
    spec = table()
    placed = foldpress.add_sheet(spec, sheet, support="table", pos=(0.1, 0, 0), quat=(3, 0, 0, 1))
    simulation = foldpress.Simulation(spec, placed)
    simulation.step(0.1)
    path = foldpress.export_scene(simulation, folder / "scene.xml")
    subprocess.run([sys.executable, "-c", STOCK, path, folder / "end.npy"], check=True)
    moved = np.load(folder / "end.npy") - simulation.papers["paper"].positions_m
    return path.name, np.abs(moved).max()


def test_stock_mujoco_keeps_the_crease_from_mjcf(stages, tmp_path):
    name, drift = exported_drift(foldpress.load_sheet(stages[3] / "state.npz"), tmp_path)
    assert name == "scene.xml"
    assert drift < 3e-4


def test_the_hinge_law_is_written_as_mjb_with_a_warning(stages, tmp_path):
    sheet = foldpress.load_sheet(stages[3] / "state.npz")
    sheet = replace(sheet, material=replace(sheet.material, law="hinge"))
    with pytest.warns(UserWarning, match="MJCF cannot carry the hinge law"):
        name, drift = exported_drift(sheet, tmp_path)
    assert name == "scene.mjb"
    assert drift < 3e-4


def test_an_uncreased_loop_opens_in_stock_mujoco(stages, tmp_path):
    assert exported_drift(foldpress.load_sheet(stages[1] / "state.npz"), tmp_path)[1] > 0.02


def test_the_playhead_loops_pauses_and_steps():
    playhead, seen = Playhead(3), []
    for key in (None, None, None, 32, 263, 262, 32):
        playhead.press(key)
        playhead.tick()
        seen.append(playhead.index)
    assert seen == [1, 2, 0, 0, 2, 0, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_without_a_screen_the_viewer_is_served_to_this_machine(stages):
    blind = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(
        command("view", stages[2]), env=blind | {"PYTHONUNBUFFERED": "1"}, **options
    ) as viewer:
        try:
            found = (re.search(r"http://(localhost|127.0.0.1):\d+", line) for line in viewer.stdout)
            with urllib.request.urlopen(next(filter(None, found))[0], timeout=30) as page:
                assert b"<canvas" in page.read()
            viewer.send_signal(signal.SIGINT)
            assert viewer.wait(30) == 130
        finally:
            viewer.kill()


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_the_viewer_replays_a_stage_on_a_screen(stages, tmp_path):
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-fbdir", tmp_path]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as server:
        env = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "MUJOCO_GL": "glfw"}
        viewer = subprocess.Popen(command("view", stages[0]), stdout=subprocess.PIPE, env=env)
        try:
            assert b"Space pauses" in viewer.stdout.readline()
            deadline, blue = time.monotonic() + 60, 0
            while blue < 500 and time.monotonic() < deadline:  # until the flap shows its back
                time.sleep(0.2)
                pixels = np.fromfile(tmp_path / "Xvfb_screen0", np.uint8)[-800 * 600 * 4 :]
                blue = (pixels[0::4].astype(int) - pixels[2::4] > 60).sum()
            assert blue >= 500
            viewer.send_signal(signal.SIGINT)
            assert viewer.wait(30) == 130
        finally:
            viewer.kill()
            server.terminate()
