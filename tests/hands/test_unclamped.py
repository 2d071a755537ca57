"""Two hands with no clamp: where they stand, and each kind of move."""

import gymnasium
import numpy as np
import pytest
import shapely
from scipy.spatial.transform import Rotation

import foldpress
from foldpress.hands.build import attitude_of, axes_of
from foldpress.hands.interface import Sight
from foldpress.hands.stance import chart_of, stance_for
from foldpress.hands.steering import Steering
from foldpress.sheet.folding import Pile

HALF = {"bring_mm": [0, 75], "to_mm": [150, 75]}


def make(task, **options):
    return gymnasium.make(f"foldpress.envs:foldpress/{task}-v1", **options)


def test_an_attitude_leans_the_wrist_and_can_be_read_back():
    for yaw, azimuth, lean in np.random.default_rng(0).uniform([-3, -3, 0], [3, 3, 1.2], (20, 3)):
        axes = axes_of(yaw, lean * np.exp(1j * azimuth))
        wrist = Rotation.from_euler("yz", [lean, azimuth]).apply([0, 0, 1])
        assert -axes[:, 2] == pytest.approx(wrist)
        assert attitude_of(axes) == pytest.approx((yaw, lean * np.exp(1j * azimuth)))


def test_each_fold_of_the_plane_is_picked_on_its_flap_and_pinned_on_its_base():
    env = make("Plane")
    cell, seen = env.unwrapped.cell, env.reset(seed=0)[0]
    mesh, folds = cell.paper.sheet.mesh, [m for m in cell.layout.motions if m.kind == "fold"]
    for number, motion in enumerate(folds):
        sight = Sight(mesh, Pile(mesh, motion.before).resting(1e-4), 0, np.zeros(3), 0, None)
        stance = stance_for(motion, sight, Steering(seen, cell.builds), 1)
        chart, pin = chart_of(motion, None), shapely.Point(stance.pin)
        assert chart.flap.contains(shapely.Point(stance.station, stance.free))
        assert chart.base.contains(shapely.Point(stance.station, -stance.free))
        assert chart.base.contains(pin) and pin.y < 0 and np.sin(stance.azimuth) < 0.6
        assert stance.peels == (number == 3)  # only the first wing lies on paper that stays
        if number >= 3:  # a corner of the nose bends inside each wing, and is pinned
            assert chart.feet.contains(pin) and chart.feet.area < chart.base.area / 3


def test_they_fold_unfold_and_turn_over_and_each_move_is_paid_once():
    moves = [HALF, "unfold", "turn_over"]
    env = make("Corner", moves=moves, paper="kami")
    (seen, info), expert, paid = env.reset(seed=0), env.unwrapped.expert(), {}
    cell, won, cut = env.unwrapped.cell, False, False
    assert cell.simulation.spec.geom("clamp") is None and info["moves_done"] == 0
    while not (won or cut or expert.trouble):
        before = info["moves_done"]
        seen, reward, won, cut, info = env.step(expert(seen))
        if info["moves_done"] != before:
            paid[info["moves_done"]] = reward
        assert not len(cell.paper.grips.held)
    assert paid == pytest.approx({1: 1, 2: 1, 3: 5}, abs=0.1)
    assert abs(env.step(expert(seen))[1]) < 0.1
    a, b, c = cell.paper.positions_m[cell.paper.sheet.mesh.triangles].transpose(1, 0, 2)
    assert (np.cross(b - a, c - a)[:, 2] < 0).all()
    assert foldpress.judge(cell.paper.as_sheet(), moves).passed


def test_a_sheet_that_lies_far_off_is_slid_back_before_it_is_folded():
    env = make("Corner")
    cell, phases = env.unwrapped.cell, []
    env.reset(seed=0), cell.begin(np.random.default_rng(0), (-0.08, -0.08), 0.6)
    seen, expert = env.step(np.zeros(14))[0], env.unwrapped.expert()
    while "clear" not in phases and not expert.trouble:
        seen = env.step(expert(seen))[0]
        phases.append(expert._program.phase)
    points = seen["points_m"][:, :2]
    assert "slide" in phases and not cell.paper.remembered_deg.any()
    assert np.abs(points - seen["flat_m"]).max() < 0.03


@pytest.mark.parametrize("task", ["Corner", "Half", "Nose", "Plane"])
def test_the_target_scales_with_the_sheet(task):
    small, large = (make(task, size_mm=(side, side)).unwrapped for side in (100, 200))
    ends = [[c.ends for c in env.cell.layout.motions[-1].after.creases] for env in (small, large)]
    assert np.array(ends[1]) == pytest.approx(2 * np.array(ends[0]))


def test_the_time_limit_follows_the_moves():
    limits = [
        make("Corner", **options).spec.max_episode_steps
        for options in ({}, {"moves": [HALF | {"kind": "mountain"}]}, {"time_limit_s": 0.1})
    ]
    assert limits == [900, 2700, 3]
    env = make("Corner", time_limit_s=0.1)
    env.reset(seed=0)
    assert [env.step(np.zeros(14))[3] for _ in range(3)] == [False, False, True]
