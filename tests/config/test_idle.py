"""No setting is silently ignored."""

import gymnasium
import pytest
from scenes import ROOT

import foldpress
from foldpress import SettingsError
from foldpress.config.reading import merge, nested, read_config
from foldpress.pipeline.study import Study

ROBOTS = {"hands": {"kind": "grippers"}}


def study(user):
    return Study(read_config(ROOT / "config.yaml"), user)


@pytest.mark.parametrize(
    ("key", "value", "idle", "working"),
    [
        ("tool.radius_mm", 4, ROBOTS, {}),
        ("grips.force_n", 1, ROBOTS, {}),
        ("stages.press.collision_radius_mm", 0.3, ROBOTS, {}),
        ("hands.seed", 3, {}, ROBOTS),
        ("grips.timer_start_s", 2, {}, {"grips": {"let_go": "timer"}}),
        ("tool.patience_s", 1, {"tool": {"load_n": 2}}, {}),
        ("paper.grain_ratio", 3, {}, {"paper": {"grain_deg": 0}}),
        ("paper.spring_back_deg", 20, {}, {"paper": {"preset": "copy"}}),
        ("sheet.width_mm", 150, {"sheet": {"outline_mm": [[0, 0], [200, 220], [0, 220]]}}, {}),
    ],
)
def test_a_setting_must_have_an_effect_in_some_variant_that_gets_it(key, value, idle, working):
    given = nested(key, value)
    with pytest.raises(SettingsError, match=rf"{key}: has no effect, since .*variant a"):
        study({"variants": {"a": merge(idle, given), "b": merge(working, given)}})
    with pytest.raises(SettingsError, match=rf"{key}: has no effect"):
        study(given | {"variants": {"a": idle}})
    with pytest.raises(SettingsError, match="In sweep s"):
        study({"sweeps": {"s": {"base": idle, "vary": {key: [value, 2 * value]}}}})
    assert study(given | {"variants": {"a": idle, "b": working}}).build == ["a", "b"]


def test_what_a_pattern_or_a_list_of_moves_leaves_idle(tmp_path):
    with pytest.raises(SettingsError, match=r"sheet\.lines\.valley: has no effect"):
        study({"sheet": {"lines": {"valley": ["green"]}}})
    with pytest.raises(SettingsError, match="turn_over takes no load_n"):
        study({"folds": [{"kind": "turn_over", "load_n": 2}]})
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9cm" viewBox="0 0 9 9" fill="none">'
        '<path d="M0 0H9V9H0z" stroke="black"/><path d="M0 4H9" stroke="green"/></svg>'
    )
    drawn = {"folds": str(tmp_path / "a.svg"), "sheet": {"lines": {"valley": ["green"]}}}
    assert study({"variants": {"a": drawn}}).settings["a"].sheet.width_mm == 90
    with pytest.raises(SettingsError, match=r"sheet\.join_mm: has no effect"):
        study({"variants": {"a": merge(drawn, {"sheet": {"join_mm": 2}})}})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"paper": {"preset": "copy", "grain_ratio": 3}}, "paper.grain_ratio"),
        ({"band_layers": 2}, "band_layers"),
        ({"outline_mm": [[0, 0], [50, 0], [0, 50]]}, "outline_mm"),
    ],
)
def test_in_the_library(options, words):
    with pytest.raises(SettingsError, match=words):
        foldpress.make_sheet(50, 50, **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"size_mm": (100,)}, "size_mm"),
        ({"size_mm": 100}, "size_mm"),
        ({"hands": {"kind": "grippers", "seed": 2}}, "hands.seed"),
        ({"moves": [{"bring_mm": [0, 0], "to_mm": [75, 75], "load_n": 2}]}, "load_n"),
    ],
)
def test_in_an_environment(options, words):
    with pytest.raises(SettingsError, match=words):
        gymnasium.make("foldpress.envs:foldpress/Corner-v0", **options)
