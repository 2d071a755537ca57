"""The judge passes good folds in any pose, and refuses each way of spoiling one."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import SMALL, STAYS_SHUT, run_variant
from scipy.spatial.transform import Rotation

import foldpress
from foldpress import judge

MOVES = SMALL["folds"]
LINE = 0.06
ROLL = [{"bring_mm": [0, 100], "to_mm": [0, 50]}, {"bring_mm": [0, 0], "to_mm": [0, 70]}]


def released(runs, name, overrides=None):
    run_variant(runs, name, overrides)
    return foldpress.load_sheet(runs / "results" / name / "final.npz")


@pytest.fixture(scope="module")
def real(runs):
    return released(runs, "small")


@pytest.fixture(scope="module")
def shut(runs):
    return released(runs, "shut", STAYS_SHUT)


@pytest.fixture(params=["real", "shut"])
def good(request):
    return request.getfixturevalue(request.param)


def changed(sheet, **state):
    return replace(sheet, state=sheet.state | {k.replace("__", "/"): v for k, v in state.items()})


def at_angle(sheet, degrees, line=LINE):
    """Two flat facets, with the flap beyond y = line at an exact angle."""
    reach, turn = np.maximum(sheet.mesh.points[:, 1] - line, 0), np.radians(degrees)
    positions = sheet.mesh.flat + np.outer(reach, [0, np.cos(turn) - 1, np.sin(turn)])
    return changed(sheet, positions=positions)


def remembering(sheet, change):
    remembered = sheet.state["memory/remembered"].copy()
    change(remembered, np.flatnonzero(remembered))
    return changed(sheet, memory__remembered=remembered)


def refused(sheet, words, moves=MOVES):
    verdict = judge(sheet, moves)
    assert not verdict.passed
    assert any(words in reason for reason in verdict.reasons), verdict.reasons
    return verdict


def test_a_good_fold_passes_in_any_pose_and_however_it_is_written(good):
    for seed, moves in enumerate([MOVES, [{"bring_mm": [9, 100], "to_mm": [9, 20]}, "turn_over"]]):
        moved = Rotation.random(random_state=seed).apply(good.positions) + np.array([1, -2, 3])
        verdict = judge(changed(good, positions=moved), moves)
        assert (verdict.passed, verdict.reasons) == (True, [])
        assert (verdict.coverage, verdict.stray) == (1, 0)
        assert verdict.shape_error_m < 1e-6 and verdict.strain < 1e-3


def test_distances_are_raw(real):
    """A flap of 40 mm at 145 degrees is nearest to the ideal when it is tilted a little."""
    verdict = judge(at_angle(real, 145), MOVES)
    chord = 2 * 0.04 * np.sin(np.radians(35) / 2)
    assert chord / 3 < verdict.distance_m < chord and verdict.bulge_m < 1e-9
    arc = real.mesh.flat + np.outer(0.004 * np.isclose(real.mesh.points[:, 1], 0.03), [0, 0, 1])
    bent = changed(real, positions=at_angle(real, 145).positions + arc - real.mesh.flat)
    assert judge(bent, MOVES).bulge_m == pytest.approx(0.004, rel=0.01)


def test_no_limit_depends_on_how_the_sheet_lies(real):
    sheets = (at_angle(real, degrees) for degrees in (30, 100, 115))
    assert len({judge(one, MOVES).reasons[-1].partition("not")[2] for one in sheets}) == 1


def test_a_sheet_that_flutters(good):
    shaken = np.random.default_rng(0).normal(0, 0.05, good.positions.shape)
    refused(changed(good, velocities=shaken), "not at rest")


def test_a_flat_sheet_has_none_of_the_crease():
    verdict = refused(foldpress.make_sheet(60, 100), "no crease along 60 of")
    assert verdict.coverage == 0
    assert verdict.shape_error_m == pytest.approx(0.08, abs=1e-3)


@pytest.mark.parametrize("segment", [0, 3])
def test_a_crease_with_a_gap(good, segment):
    gapped = remembering(good, lambda angles, crease: angles.put(crease[segment], 0))
    assert refused(gapped, "no crease along 10 of").coverage == pytest.approx(5 / 6)


def test_a_gap_that_is_shorter_than_the_tolerance(real):
    fine = foldpress.make_sheet(60, 100, mesh="grid", spacing_mm=2, creases_mm=[[(0, 60), (1, 60)]])
    angles = np.zeros(len(fine.mesh.hinges))
    angles[fine.creases[0]] = np.radians(145)
    state = {f"memory/{key}": angles for key in ("angles", "remembered", "pressed", "age")}
    state["memory/stiffness"] = np.where(angles > 0, 0.015, np.inf)
    whole = at_angle(replace(fine, state=state), 145)
    assert judge(whole, MOVES).passed
    assert judge(whole, [{"line_mm": [[0, 61], [1, 61]], "move_mm": [0, 99]}]).passed
    for segment in (0, 15):
        gapped = remembering(whole, lambda angles, crease, i=segment: angles.put(crease[i], 0))
        refused(gapped, "no crease along 2 of")


def test_a_crease_beside_its_line(good):
    verdict = refused(
        good, "4.0 mm from one", [{"line_mm": [[0, 56], [9, 56]], "move_mm": [0, 99]}]
    )
    assert (verdict.coverage, verdict.stray) == (0, pytest.approx(1))


def test_a_crease_near_its_line_that_misplaces_the_flap(shut):
    """It lands twice as far from its place as the crease is from its line."""
    moves = [{"line_mm": [[0, 57.5], [9, 57.5]], "move_mm": [0, 99]}]
    verdict = refused(at_angle(shut, 179.5), "from the wanted shape", moves)
    assert verdict.coverage == 1 and len(verdict.reasons) == 1
    assert verdict.shape_error_m == pytest.approx(0.005, abs=4e-4)


def test_a_crease_of_the_wrong_sense(good):
    verdict = refused(good, "a valley where a mountain is", [MOVES[0] | {"kind": "mountain"}])
    assert verdict.coverage == 0


def test_a_stray_crease(good):
    marked = remembering(good, lambda angles, crease: angles.put(0, 2.0))
    verdict = refused(marked, "on no wanted line")
    assert verdict.stray == pytest.approx(good.mesh.hinge_lengths[0] / 0.06)
    assert verdict.coverage == 1 and len(verdict.reasons) == 1


def test_a_crease_that_was_not_pressed_shut(good):
    shallow = remembering(good, lambda angles, crease: angles.put(crease, np.radians(100)))
    refused(at_angle(shallow, 100), "remembers only 100.0°")


@pytest.mark.parametrize(
    ("sheet", "degrees", "words"),
    [
        ("real", 100, "rests at 100.0°, not between 116.0° and 190.0°"),
        ("real", 130, "not at rest"),
        ("real", 178, "not at rest"),
        ("shut", 165, "rests at 165.0°, not between 170.0°"),
        ("shut", 195, "rests at 195.0°"),
    ],
)
def test_a_crease_that_rests_against_its_law(request, sheet, degrees, words):
    sheet = request.getfixturevalue(sheet)
    assert judge(at_angle(sheet, sheet.made_creases[0].angle_deg), MOVES).passed
    refused(at_angle(sheet, degrees), words)


def test_a_flap_on_the_wrong_side_of_its_base(shut):
    verdict = refused(at_angle(shut, 182), "wrong order")
    assert len(verdict.reasons) == 1


def test_a_flap_through_its_base(shut):
    positions = at_angle(shut, 179).positions
    positions[-4, 2] = -1e-3
    refused(changed(shut, positions=positions), "pass through each other")


@pytest.mark.parametrize(("sheet", "words"), [("real", "over"), ("shut", "bulges by")])
def test_a_bulging_flap(request, sheet, words):
    """It is an arc, whose chord lies where the flap did. Its crease has not turned."""
    good = request.getfixturevalue(sheet)
    angle, reach = np.radians(good.made_creases[0].angle_deg), good.mesh.points[:, 1] - LINE
    lift = 0.006 * np.isclose(reach, 0.02) + 0.005 * np.isclose(reach, 0.03)
    outward = np.array([0, np.sin(angle), -np.cos(angle)])
    refused(changed(good, positions=good.positions + np.outer(lift, outward)), words)


def test_a_curled_base_that_nothing_holds_so(real):
    """It is within what spring-back could bulge it by, and no edge is strained."""
    ys = np.unique(real.mesh.points[:, 1].round(9))
    turns = np.where(np.isclose(ys, LINE), 145, 9.0 * (ys < LINE))[:-1]
    way = np.append(0, np.cumsum(np.diff(ys) * np.exp(1j * np.radians(np.cumsum(turns)))))
    way = way[np.searchsorted(ys, real.mesh.points[:, 1].round(9))]
    curled = changed(real, positions=np.column_stack([real.mesh.points[:, 0], way.real, way.imag]))
    assert refused(curled, "left on a table").bulge_m > 0.006


def test_stretched_paper(good):
    verdict = refused(changed(good, positions=good.positions * [1.02, 1, 1]), "strained by 2.0%")
    assert verdict.strain == pytest.approx(0.02, abs=1e-3) and len(verdict.reasons) == 1


def test_paper_that_is_still_gripped(good):
    refused(changed(good, grips__stiffness=np.arange(len(good.positions)) < 2), "still hold 2")


@pytest.mark.parametrize("key", ["positions", "memory/remembered", "memory/stiffness"])
def test_a_sheet_with_no_number(good, key):
    values = good.state[key].copy()
    values[3] = np.nan
    assert np.isnan(refused(changed(good, **{key: values}), key).shape_error_m)


def test_two_flaps_in_the_wrong_order(runs):
    """Either order gives the same creases, at the same angles."""
    sheet = released(runs, "roll", {"folds": ROLL})
    assert judge(sheet, ROLL).passed
    swapped = [ROLL[1], ROLL[0]]
    assert refused(sheet, "wrong order", swapped).coverage == 1


def test_an_opened_fold_must_stand_at_its_angle(runs):
    moves = [MOVES[0] | {"angle_deg": 90}]
    sheet = released(runs, "upright", {"folds": moves})
    assert judge(sheet, moves).passed
    refused(sheet, "remembers only")
    refused(at_angle(sheet, 96), "rests at 96.0°, not between 85.0° and 95.0°", moves)


def test_an_unfolded_crease_may_sag_but_must_be_pressed_flat(runs):
    moves = [*MOVES, "unfold"]
    sheet = released(runs, "unfolded", {"folds": moves})
    assert judge(sheet, moves).passed
    refused(at_angle(sheet, 50), "rests at 50.0°", moves)
    sprung = remembering(sheet, lambda angles, crease: angles.put(crease, np.radians(15)))
    refused(sprung, "remembers 15.0°", moves)


def test_a_step_and_a_score_that_are_spoilt(runs):
    scored = SMALL["sheet"] | {"scores_mm": [[0, 60, 60, 60, 0], [0, 20, 60, 20, 0]]}
    moves = [{"creases_mm": [[30, 60]], "to_deg": 60}]
    sheet = released(runs, "step", {"sheet": scored, "paper": {"preset": "card"}, "folds": moves})
    assert judge(sheet, moves).passed
    refused(at_angle(sheet, 53), "rests at 53.0°, not between 55.0°", moves)
    refused(sheet, "a valley where a mountain is", [moves[0] | {"to_deg": -60}])
    idle = np.isclose(sheet.mesh.points[sheet.mesh.hinges[:, :2], 1], 0.02).all(axis=1)
    bent = remembering(sheet, lambda angles, _: angles.put(np.flatnonzero(idle), 0.4))
    refused(bent, "(30.0, 20.0) mm remembers 22.9°", moves)


@pytest.mark.parametrize(
    ("paper", "length", "folds", "words"),
    [
        ("kami", 297, [{"bring_mm": [0, 0], "to_mm": [297, 0], "angle_deg": 90}], "rests at"),
        ("kami", 200, [{"bring_mm": [0, 0], "to_mm": [200, 0], "angle_deg": 15}], "bulges by"),
        (
            "copy",
            297,
            [
                {"bring_mm": [0, 0], "to_mm": [50, 0], "angle_deg": 90},
                {"bring_mm": [297, 0], "to_mm": [247, 0], "angle_deg": 90},
                "turn_over",
            ],
            "bulges by",
        ),
    ],
    ids=["wall", "ramp", "table"],
)
def test_a_model_that_cannot_stand_fails_for_its_weight(runs, paper, length, folds, words):
    values = {
        "sheet": {"width_mm": length, "height_mm": 40},
        "paper": {"preset": paper},
        "mesh": {"kind": "graded"},
        "folds": folds,
    }
    summary = run_variant(runs, "limp", values).summary
    assert any(words in failure for failure in summary["failures"]), summary["failures"]
    assert summary["handling"][-1]["distance_mm"] == summary["distance_mm"] > 5


def test_limits_and_bad_arguments(real):
    stretched = changed(real, positions=real.positions * [1.02, 1, 1])
    assert judge(stretched, MOVES, {"max_strain": 0.03}).passed
    for arguments, words in (
        ((real, MOVES, {"max_bulge": 3}), "limits.max_bulge: unknown"),
        ((real, ["turn_over"]), "has no fold"),
        ((real.positions, MOVES), "sheet: needs a Sheet"),
    ):
        with pytest.raises(foldpress.SettingsError, match=words):
            judge(*arguments)
