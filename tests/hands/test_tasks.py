"""A user's own task, and what a reset draws."""

import copy
import inspect
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pyarrow import parquet
from scenes import foldpress_in, table

import foldpress
from foldpress.envs import FoldingTask, Task

SCENE = """<mujoco><worldbody><geom name="table" type="box" size=".3 .3 .1" pos="1 2 0"/>
  <body pos="1 2 .13" gravcomp="1"><joint name="z" type="slide"/><geom size=".01" mass=".1"/></body>
</worldbody><actuator><position joint="z" kp="200" ctrlrange="-.025 0"/></actuator></mujoco>"""


class Apart(Task):
    """Push the upper card off the lower one."""

    time_limit_s = 1

    def sheets(self):
        card = foldpress.make_sheet(90, 55, "card", spacing_mm=15)
        return {"under": (card, (0, 0, 0)), "over": (card, (0.01, 0, 3e-4))}

    def watch(self, papers, free_s):
        self.state.setdefault("times", []).append(free_s)

    def score(self, papers):
        under, over = (paper.positions_m.mean(axis=0) for paper in papers.values())
        return np.linalg.norm(over - under)

    def succeeded(self, papers):
        return self.score(papers) > 0.11

    def info(self, papers):
        return {"looks": len(self.state["times"])}


def make(task=None, **options):
    return gymnasium.make("foldpress/Paper-v1", task=task or Apart(), **options)


@pytest.mark.parametrize("hands", ["grippers", "panda"])
def test_gymnasium_accepts_it(hands):
    check_env(make(hands=hands).unwrapped, skip_render_check=True)


def test_its_sheets_move_together_and_follow_each_other_in_an_observation():
    env = make()
    seen = env.reset(seed=0, options={"turn_deg": 90, "shift_mm": [30, 0]})[0]
    under, over = np.split(seen["points_m"], 2)
    assert over - under == pytest.approx(np.tile([0, 0.01, 3e-4], (len(under), 1)), abs=1e-6)
    assert (over + under).mean(axis=0)[:2] / 2 == pytest.approx([0.08, 0.0275], abs=1e-3)
    assert seen["keypoints_m"].shape == (50, 3) and seen["sheet_frame"].shape == (10,)


def test_the_rewards_add_up_to_the_change_of_its_score_and_success_ends_it():
    env = make(time_limit_s=5)
    env.reset(seed=0, options={"turn_deg": 0})
    over, total = env.unwrapped.papers["over"], 0
    over.grips.hold([0], over.positions_m[[0]] + [0.3, 0, 0.01], stiffness_n_m=0.2)
    for _ in range(150):
        _, reward, ended, _, info = env.step(np.zeros(14))
        total += reward
        if ended:
            break
    assert info["is_success"] and total + 0.01 == pytest.approx(
        Apart().score(env.unwrapped.papers), abs=1e-5
    )


def test_what_it_remembers_is_in_states_and_copies_and_is_not_shared():
    task = Apart()
    envs = gymnasium.make_vec("foldpress/Paper-v1", 2, "sync", task=task)
    envs.reset(seed=0)
    assert envs.step(envs.action_space.sample())[-1]["looks"].tolist() == [2, 2]
    env, action = envs.envs[0], envs.single_action_space.sample()
    state, twins = env.unwrapped.get_state(), [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    first = env.step(action)
    env.unwrapped.set_state(state)
    for one in (env, *twins):
        again = one.step(action)
        assert again[1:] == first[1:] and np.array_equal(again[0]["points_m"], first[0]["points_m"])
    assert env.reset()[1]["looks"] == 1 and not hasattr(task, "state")


def test_a_scene_bears_on_all_its_sheets(tmp_path):
    (tmp_path / "scene.xml").write_text(SCENE)
    env = make(scene=tmp_path / "scene.xml")
    env.reset(seed=0, options={"shift_mm": [0, 0]})
    seen = [env.step([-1.0])[0] for _ in range(29)][-1]
    assert seen["forces_n"][0, 2] == pytest.approx(200 * (0.025 + seen["joints"][0]), rel=0.05)
    assert seen["forces_n"][0, 2] > 0.5 and env.unwrapped.task.state["times"][-1] == 0


def test_a_folding_task_is_a_task_like_any_other():
    envs = make(FoldingTask("Corner")), gymnasium.make("foldpress/Corner-v1")
    seen, other = (env.reset(seed=3)[0] for env in envs)
    assert np.array_equal(seen["points_m"], other["points_m"])
    env, expert, ended = envs[0], envs[0].unwrapped.expert(), False
    assert not env.unwrapped.verdict().passed
    while not ended:
        seen, _, ended, cut, _ = env.step(expert(seen))
        assert not cut
    assert env.unwrapped.verdict().passed


def test_the_commands_take_a_task_from_a_file(tmp_path):
    policy = "def still(env):\n    return lambda seen: 0 * env.action_space.low\n"
    head = "import foldpress, numpy as np\nfrom foldpress.envs import Task\n"
    (tmp_path / "mine.py").write_text(head + inspect.getsource(Apart) + policy)
    given = ["foldpress/Paper-v1", "--episodes=2", "--set", "task=mine.py:Apart", "cameras=[]"]
    assert "Apart has no expert" in foldpress_in(tmp_path, "eval", *given, expect=2)
    given.append("--policy=mine.py:still")
    assert "Success: 0 of 2" in foldpress_in(tmp_path, "eval", *given)
    assert "has 2 episodes" in foldpress_in(tmp_path, "demos", *given, "--out=set")
    assert Apart.__doc__ in str(parquet.read_table(tmp_path / "set/meta/tasks.parquet"))
    source = (tmp_path / "mine.py").read_text()
    (tmp_path / "mine.py").write_text(source.replace("> 0.11", "> 0.12"))
    assert "another task" in foldpress_in(tmp_path, "demos", *given, "--out=set", expect=2)
    (tmp_path / "mine.py").write_text(source.replace("> 0.11", "> papers['ovr']"))
    said = foldpress_in(tmp_path, "eval", *given, expect=2)
    assert "raised KeyError: 'ovr' (mine.py, line " in said and "Traceback" not in said


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"name": "over", "pos": {"under": (0, 0, 0.1)}}, "has a place for 'under'"),
        ({"mass_scale": None}, "mass_scale: needs a number"),
    ],
)
def test_a_reset_ignores_nothing(given, words):
    with pytest.raises(foldpress.SettingsError, match=words):
        make().unwrapped.simulation.reset(**given)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"sheets": lambda _: {}}, "one sheet or more"),
        ({"sheets": lambda _: {"a": foldpress.make_sheet(50, 50)}}, "'a' needs a Sheet and three"),
        ({"score": lambda *_: np.nan}, "finite number"),
        ({"time_limit_s": 0}, "time_limit_s"),
    ],
)
def test_a_slip_in_a_task_is_named(change, words):
    with pytest.raises(foldpress.SettingsError, match=words):
        make(type("Slip", (Apart,), change)()).reset()


def test_a_range_changes_no_other_draw():
    ranges = {"mass_scale": [2, 3], "thickness_scale": [1.5, 2], "back": [[0, 0, 0], [0, 0.2, 1]]}
    usual, wide = make(), make(ranges=ranges)
    model, masses = wide.unwrapped.simulation.model, set()
    for seed in range(3):
        one, other = (env.reset(seed=seed)[0] for env in (usual, wide))
        assert np.array_equal(one["hands"], other["hands"])
        assert np.array_equal(one["points_m"][:, :2], other["points_m"][:, :2])
        material = wide.unwrapped.papers["over"].sheet.material
        assert 0.32 <= material.areal_density <= 0.48 and 3e-4 <= material.thickness <= 4e-4
        assert (model.material("over/back").rgba[:3] <= [0, 0.2, 1]).all()
        masses.add(material.areal_density)
    assert len(masses) == 3 and wide.unwrapped.simulation.model is model
    with pytest.raises(foldpress.SettingsError, match="friction needs its least value first"):
        make(ranges={"friction": [0.5, 0.2]})


@pytest.mark.parametrize("scale", [0.6, 1.8])
def test_thicker_sheets_lie_further_apart_and_a_plain_reset_undoes_it(scale):
    spec, card = table(step=0.02), foldpress.make_sheet(60, 60, "card", spacing_mm=20)
    places = {"under": (0, 0, 0), "over": (0.003, 0.002, 0.001)}
    placed = [
        foldpress.add_sheet(spec, card, support="table", name=n, pos=p) for n, p in places.items()
    ]
    simulation, gaps = foldpress.Simulation(spec, *placed), []
    colour = simulation.model.material("over/front").rgba.copy()
    for changes in ({"thickness_scale": scale, "front": "red"}, {}):
        simulation.reset(**changes)
        simulation.step(0.5)
        gaps.append(np.diff([p.positions_m[:, 2].mean() for p in simulation.papers.values()])[0])
    assert gaps == pytest.approx([2e-4 * scale, 2e-4], rel=0.12)
    assert np.array_equal(simulation.model.material("over/front").rgba, colour)


@pytest.mark.parametrize("spring_back", [15, 55])
def test_a_crease_springs_back_by_what_the_reset_says(spring_back):
    env = gymnasium.make("foldpress/Corner-v1")
    seen = env.reset(seed=0, options={"spring_back_deg": spring_back})[0]
    expert, ended = env.unwrapped.expert(), False
    while not ended:
        seen, _, ended, cut, _ = env.step(expert(seen))
        assert not cut
    (crease,) = env.unwrapped.papers["paper"].made_creases
    assert 180 - crease.remembered_deg == pytest.approx(spring_back, abs=10)


@pytest.mark.parametrize("solver", ["shell", "flex"])
def test_a_saved_run_keeps_what_its_reset_changed(solver, tmp_path):
    spec = table(step=0.01)
    placed = foldpress.add_sheet(spec, foldpress.make_sheet(60, 60, "card"), support="table")
    simulation = foldpress.Simulation(spec, placed, solver=solver)
    simulation.reset(thickness_scale=1.8, spring_back_deg=20, back="red")
    simulation.step(0.2)
    foldpress.save_run(simulation, tmp_path / "run.npz")
    simulation.step(0.1)
    paper = simulation.papers["paper"]
    expected = paper.positions_m
    assert expected[:, 2].mean() == pytest.approx(1.8 * 2.2e-4, rel=0.15)
    simulation.reset()
    foldpress.load_run(simulation, tmp_path / "run.npz")
    simulation.step(0.1)
    assert np.array_equal(paper.positions_m, expected)
    assert np.degrees(paper.sheet.material.spring_back) == pytest.approx(20)
    assert simulation.model.material("paper/back").rgba.tolist() == [1, 0, 0, 1]
