"""`foldpress demos` records what was seen and done, and `foldpress eval` scores it."""

import json
import os
import signal
import subprocess
import sys
import time

import gymnasium
import imageio.v2 as imageio
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scenes import EGL, HAMMER

POLICIES = """
import os, pathlib, time
import numpy as np
from beside import STRIDE

def untidy(env):
    action, rise = np.zeros(env.action_space.shape), np.loadtxt("weights.txt")
    def act(seen):
        seen["joints"] *= 0
        action[-1] += STRIDE * rise
        return action
    return act

def idle(env):
    return lambda seen: [0] * 14

def lost(env):
    return lambda seen: [0, np.nan if env.unwrapped.steps == 2 else 0] + [0] * 12

def broken(env):
    return lambda seen: 1 / 0

def noisy(env):
    with pathlib.Path(f"draws-{os.getpid()}").open("a") as file:
        print(np.random.random(), file=file)
    while len([*pathlib.Path().glob("draws-*")]) < 2:  # so that each worker takes an episode
        time.sleep(0.05)
    return idle(env)

def slow(env):
    pathlib.Path("started").touch()
    return lambda seen: time.sleep(600)
"""
SHORT = ("--jobs", 1, "--set", "time_limit_s=0.2")
BLIND = ("demos", "foldpress/Corner-v1", "--out", "set", *SHORT, "cameras=[]")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/policies.py").write_text(POLICIES)
    (tmp_path / "mine/beside.py").write_text("STRIDE = 0.1")
    (tmp_path / "weights.txt").write_text("2")
    return tmp_path


def command(*arguments):
    return [sys.executable, "-m", "foldpress", *map(str, arguments)]


def run(folder, *arguments, policy=None, expect=0):
    more = ["--policy", f"mine/policies.py:{policy}"] * bool(policy)
    ended = subprocess.run(command(*arguments, *more), cwd=folder, capture_output=True, text=True)
    assert ended.returncode == expect and "Traceback" not in ended.stderr, ended.stderr
    return ended.stderr if expect else ended.stdout


def meta(folder, name):
    return json.loads((folder / f"set/meta/{name}.json").read_text())


@pytest.mark.skipif(not EGL, reason="needs EGL")
def test_demonstrations_are_recorded_resumed_and_mended(folder):
    demos = ("demos", "foldpress/Corner-v1", "--out", "set", *SHORT, "task=Half", "--episodes")
    assert "2 are new" in run(folder, *demos, 2)
    first = pq.read_table(folder / "set/data")
    next(folder.glob("set/videos/*/*/file-000.mp4")).write_bytes(b"")
    next(folder.glob("set/data/*/file-001.parquet")).unlink()
    assert "has 3 episodes, of which 0 succeed. 3 are new" in run(folder, *demos, 3)
    rows, info = pq.read_table(folder / "set/data"), meta(folder, "info")
    assert (info["codebase_version"], info["total_frames"]) == ("v3.0", 18)
    assert rows[:12] == first and rows["index"].to_pylist() == [*range(18)]
    assert pq.read_table(folder / "set/meta/tasks.parquet")["task"][0].as_py().endswith("Half")
    for key in ("action", "observation.state", "observation.environment_state"):
        values, stats = np.array(rows[key].to_pylist()), meta(folder, "stats")[key]
        assert len(set(info["features"][key]["names"])) == values.shape[1]
        assert stats["std"] == pytest.approx(values.std(axis=0), abs=1e-6)
        assert stats["q10"] == pytest.approx(np.quantile(values, 0.1, axis=0), abs=1e-6)
    frames = [imageio.mimread(video) for video in folder.glob("set/videos/*/*/*.mp4")]
    assert [len(video) for video in frames] == [6, 6, 6]
    medians = np.ravel(meta(folder, "stats")["observation.images.front"]["q50"])
    assert medians == pytest.approx(np.median(frames, axis=(0, 1, 2, 3)) / 255, abs=0.03)


def test_what_is_recorded_was_seen_and_done_by_one_policy(folder):
    (folder / "scene.xml").write_text(HAMMER)
    demos = (*BLIND, "scene=scene.xml", "--state", "joints", "forces_n.tip.z", "--episodes")
    run(folder, *demos, 1, policy="untidy")
    rows, env = (
        pq.read_table(folder / "set/data"),
        gymnasium.make("foldpress.envs:foldpress/Corner-v1", scene=folder / "scene.xml"),
    )
    assert rows["action"].type == pa.float32()
    assert rows["action"].to_pylist() == pytest.approx([0.2, 0.4, 0.6, 0.8, 1, 1])
    names = meta(folder, "info")["features"]["observation.state"]["names"]
    assert names == ["joints.down", "forces_n.tip.z"]
    seen = env.reset(seed=0)[0]
    for row in rows.to_pylist():
        assert row["observation.state"] == [seen["joints"][0], seen["forces_n"][0, 2]]
        seen = env.step([row["action"]])[0]
    assert row["observation.state"][0] > 0
    for name, words in (
        ("mine/policies.py", "policies.py has changed"),
        ("mine/beside.py", "beside.py has changed"),
        ("weights.txt", "weights.txt has changed"),
        ("scene.xml", "another scene"),
    ):
        text = (folder / name).read_text()
        (folder / name).write_text(text.replace('mass=".3"', 'mass=".4"') + "\n")
        assert words in run(folder, *demos, 2, policy="untidy", expect=2)
        (folder / name).write_text(text)
    assert "2 episodes" in run(folder, *demos, 2, policy="untidy")


def test_a_policy_that_fails_is_named_and_leaves_the_folder_free(folder):
    words = run(folder, *BLIND, "--episodes", 1, policy="lost", expect=2)
    assert "policies.py:lost: at step 2 of seed 0, it gave nan as number 1" in words
    words = run(folder, "eval", "foldpress/Corner-v1", *SHORT, policy="broken", expect=2)
    assert "ZeroDivisionError: division by zero (mine/policies.py, line 21)" in words
    assert "1 are new" in run(folder, *BLIND, "--episodes", 1, policy="idle")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("way", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_nothing_outlives_the_command(folder, way):
    arguments = command(*BLIND, "--policy", "mine/policies.py:slow")
    with psutil.Popen(arguments, cwd=folder, stderr=subprocess.PIPE) as process:
        while not (folder / "started").exists():
            assert process.poll() is None
            time.sleep(0.05)
        workers = process.children(recursive=True)
        process.send_signal(getattr(signal, way))
        try:  # the pipe closes once the last of them has ended
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            for worker in filter(psutil.Process.is_running, workers):
                worker.kill()
    assert workers and process.returncode


def test_each_worker_draws_its_own_random_numbers(folder):
    options = "--set", "time_limit_s=0.2", "--episodes", 2, "--jobs", 2
    run(folder, "eval", "foldpress/Corner-v1", *options, policy="noisy")
    assert len({path.read_text() for path in folder.glob("draws-*")}) == 2


def test_a_policy_is_scored_with_its_interval(folder):
    lines = run(folder, "eval", "foldpress/Nose-v1", *SHORT, "--episodes", 3, policy="idle")
    share = f"0 of 3, 0% (95% interval 0% to {1.96**2 / (3 + 1.96**2):.0%})"
    wanted = [f"Success: {share}", f"Move 1: {share}", f"Move 2: {share}", "Faults: 0"]
    assert lines.splitlines()[1:] == wanted
