"""What a lab needs of the environments: states, senses, scenes of its own, data sets and scores."""

import copy
import json
import pickle
import subprocess
import sys

import gymnasium
import imageio.v2 as imageio
import mujoco
import numpy as np
import pyarrow.parquet as pq
import pytest
from scenes import EGL

from foldpress import SettingsError

HAMMER = """<mujoco><option timestep="0.0167"/><worldbody>
  <geom name="table" type="box" size=".3 .3 .01" pos="0 0 .39"/>
  <camera name="above" pos="0 0 .9"/>
  <body pos=".02 0 .43" gravcomp="1">
    <joint name="down" type="slide" axis="0 0 -1" damping="20"/>
    <geom name="tip" size=".008" mass=".3"/><site name="tip" size=".01" group="5"/>
  </body></worldbody>
  <actuator><motor joint="down" ctrlrange="-4 4"/></actuator>
  <sensor><touch site="tip"/></sensor>
</mujoco>"""
needs_pictures = pytest.mark.skipif(not EGL, reason="needs EGL")


def make(**options):
    return gymnasium.make("foldpress.envs:foldpress/Corner-v1", **options)


def foldpress(*arguments, cwd):
    command = [sys.executable, "-m", "foldpress", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)


def test_a_state_and_a_copy_repeat_the_rest_of_an_episode():
    env = make()
    seen, expert = env.reset(seed=1)[0], env.unwrapped.expert()
    for _ in range(150):
        seen = env.step(expert(seen))[0]

    def rest(env, expert, seen):
        rewards = []
        for _ in range(12):
            seen, reward, *_ = env.step(expert(seen))
            rewards.append(reward)
        return [*rewards, *seen["points_m"].ravel()]

    state, twins = env.unwrapped.get_state(), [copy.deepcopy((env, expert))]
    twins.append(pickle.loads(pickle.dumps((env, expert))))
    actions, wanted, now = [], [], seen
    for _ in range(12):
        actions.append(expert(now))
        now, reward, *_ = env.step(actions[-1])
        wanted.append(reward)
    assert abs(sum(wanted)) > 1e-3
    wanted += [*now["points_m"].ravel()]
    assert all(rest(*twin, seen) == wanted for twin in twins)
    env.reset(seed=7)
    env.unwrapped.set_state(state)
    assert [env.step(action)[1] for action in actions] == wanted[:12]


def test_options_place_the_sheet_and_its_key_points_go_with_it():
    env = make()
    still, moved = (
        env.reset(seed=0, options={"shift_mm": shift, "turn_deg": turn})[0]
        for shift, turn in (([0, 0], 0), ([10, -5], 90))
    )
    assert (moved["keypoints_m"] - still["keypoints_m"])[12, :2] == pytest.approx(
        [0.01, -0.005], abs=1e-4
    )
    assert moved["sheet_frame"][2:] == pytest.approx([0, 1, 1], abs=1e-3)
    assert moved["own_keypoints_m"][[0, 24], :2].ravel() == pytest.approx(
        [0, 0, 0.15, 0.15], abs=1e-3
    )
    with pytest.raises(SettingsError, match=r"options\.shift"):
        env.reset(options={"shift": 1})
    with pytest.raises(SettingsError, match=r"action: needs the shape \(14,\)"):
        env.unwrapped.step(np.zeros(7))


def test_a_scene_keeps_its_own_actuators_and_sensors():
    env = make(scene=mujoco.MjSpec.from_string(HAMMER))
    env.reset(seed=0)
    for _ in range(15):
        seen, _, _, _, info = env.step([0.5])
    assert not info["fault"] and seen["points_m"][:, 2].min() == pytest.approx(0.4, abs=3e-4)
    assert seen["forces_n"][0, 2] == pytest.approx(2, rel=0.1)
    assert seen["sensors"][0] == pytest.approx(2, rel=0.2)


@needs_pictures
def test_a_camera_gives_depth_and_tells_paper_from_robots():
    senses = {"above": {"px": [48, 64], "senses": ["colour", "depth", "segmentation"]}}
    env = make(scene=mujoco.MjSpec.from_string(HAMMER), cameras=senses)
    seen, tip = env.reset(seed=0)[0], env.unwrapped.cell.simulation.model.geom("tip").id
    labels, depths = seen["above_segmentation"], seen["above_depth"]
    assert env.observation_space.contains(seen) and seen["above_colour"].shape == (48, 64, 3)
    assert np.median(depths[labels == 1]) == pytest.approx(0.5, abs=2e-3)
    assert depths[labels == 3 + tip].min() == pytest.approx(0.462, abs=3e-3)
    pixel = 2 * 0.5 * np.tan(np.radians(22.5)) / 48
    assert (labels == 1).sum() * pixel**2 == pytest.approx(0.15**2, rel=0.08)
    env.close()


@needs_pictures
def test_a_forked_worker_says_why_it_cannot_draw():
    program = (
        "import gymnasium, foldpress.envs\n"
        "options = dict(id='foldpress/Corner-v1', image_px=(8, 8))\n"
        "gymnasium.make(**options).reset()\n"
        "forked = dict(vectorization_mode='async', vector_kwargs={'context': 'fork'})\n"
        "gymnasium.make_vec(**options, **forked).reset()"
    )
    ended = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=90, check=False
    )
    assert ended.returncode and 'context="spawn"' in ended.stderr


@needs_pictures
def test_demonstrations_are_recorded_and_resumed(tmp_path):
    command = (
        "demos",
        "foldpress/Corner-v1",
        "--out",
        "set",
        "--jobs",
        1,
        "--set",
        "time_limit_s=0.2",
    )
    assert "1 are new" in foldpress(*command, "--episodes", 1, cwd=tmp_path).stdout
    assert (
        "has 2 episodes, of which 0 succeed. 1 are new"
        in foldpress(*command, "--episodes", 2, cwd=tmp_path).stdout
    )
    info, rows = (
        json.loads((tmp_path / "set/meta/info.json").read_text()),
        pq.read_table(tmp_path / "set/data"),
    )
    assert (info["codebase_version"], info["total_frames"]) == ("v3.0", 12)
    assert rows["index"].to_pylist() == [*range(12)] and len(rows["action"][0]) == 14
    stats = json.loads((tmp_path / "set/meta/stats.json").read_text())["action"]
    assert stats["std"] == pytest.approx(np.std(rows["action"].to_pylist(), axis=0), abs=1e-6)
    for video in (videos := [*tmp_path.glob("set/videos/*/*/*.mp4")]):
        with imageio.get_reader(video) as reader:
            assert reader.count_frames() == 6
    assert len(videos) == 2


def test_a_policy_is_scored_with_its_interval(tmp_path):
    (tmp_path / "idle.py").write_text("def policy(env):\n    return lambda seen: [0] * 14\n")
    options = (
        "--policy",
        "idle.py:policy",
        "--episodes",
        3,
        "--jobs",
        1,
        "--set",
        "time_limit_s=0.1",
    )
    lines = foldpress("eval", "foldpress/Nose-v1", *options, cwd=tmp_path).stdout.splitlines()
    share = f"0 of 3, 0% (95% interval 0% to {1.96**2 / (3 + 1.96**2):.0%})"
    assert lines[1:] == [f"Success: {share}", f"Move 1: {share}", f"Move 2: {share}", "Faults: 0"]
