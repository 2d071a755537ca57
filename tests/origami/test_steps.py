import numpy as np
import pytest
from scenes import ROOT

from foldpress import SettingsError
from foldpress.config.reading import read_config
from foldpress.config.sections import Settings
from foldpress.origami.named import lies_flat
from foldpress.pipeline.geometry import check_settings, motions
from foldpress.pipeline.study import Study

SQUARE = {"width_mm": 100, "height_mm": 100}
CRANE = read_config(ROOT / "examples/crane.yaml")["variants"]["crane"]
HALF = {"line_mm": [[0, 50], [100, 50]], "move_mm": [50, 100]}
REVERSE = {"kind": "inside_reverse", "line_mm": [[70, 50], [90, 0]], "move_mm": [95, 40]}


def planned(sheet, folds):
    settings = Settings(sheet=sheet, paper={"preset": "kami"}, folds=folds)
    check_settings(settings)
    return motions(settings.sheet, settings.folds)


def vertex(*degrees):
    turns = np.radians([10, 70, 160, 280])
    ends = 50 + 80 * np.column_stack([np.cos(turns), np.sin(turns)])
    return SQUARE | {"scores_mm": [[50, 50, *end, d] for end, d in zip(ends, degrees, strict=True)]}


def test_a_vertex_of_four_creases_follows_its_closed_form():
    """Opposite creases turn alike, and the two pairs' half angles have tangents in one ratio."""
    step = planned(vertex(180, -180, 180, 180), ["collapse"])[0].step
    rays = (step.linkage.ends.mean(axis=1) - 0.05) @ [1, 1j]
    own = np.flatnonzero(step.linkage.creases)
    angles = step.path.angles[3:-3, own[np.argsort(np.angle(rays[own]) % (2 * np.pi))]]
    assert np.allclose(np.abs(angles[:, :2]), np.abs(angles[:, 2:]), atol=0.01)
    ratio = np.cos(np.radians(60 + 90) / 2) / np.cos(np.radians(60 - 90) / 2)
    assert np.abs(np.tan(angles[:, 1] / 2) / np.tan(angles[:, 0] / 2)) == pytest.approx(ratio, 0.05)


@pytest.mark.parametrize(
    ("sheet", "folds", "message"),
    [
        (vertex(180, 180, 180, 90), ["collapse"], r"no path: the creases around \(50.0, 50.0\) mm"),
        (vertex(180, 180, 180, 180), ["collapse"], "has no path|would pass"),
        (vertex(0, 0, 0, 0), [{"creases_mm": [[5, 5]], "to_deg": 9}], "no crease .* within 3 mm"),
        (SQUARE, [{"to_deg": 90}], "needs a sheet with scores"),
        (SQUARE, [REVERSE], "crosses no folded edge"),
        (SQUARE, [HALF, REVERSE | {"kind": "outside_reverse"}], "would fit as an inside_reverse"),
        (SQUARE, [HALF, REVERSE | {"kind": "petal"}], "meets 1 of the top layer's folded edges"),
    ],
)
def test_a_step_that_cannot_be_made_is_refused(sheet, folds, message):
    with pytest.raises(SettingsError, match=message):
        planned(sheet, folds)


def test_a_reverse_fold_turns_its_spine_inside_out_and_is_creased_first():
    made = planned(SQUARE, [HALF, REVERSE])
    assert [one.kind for one in made] == ["fold", "fold", "unfold", "step"]
    spine = made[-1].after.angles_at(np.array([[0.03, 0.05], [0.09, 0.05]]))
    assert np.allclose(spine, [np.pi, -np.pi])
    assert [one.kind for one in planned(SQUARE | {"scored": True}, [HALF, REVERSE])] == ["step"] * 2


def test_every_inner_vertex_of_the_crane_obeys_maekawa_and_every_step_has_a_path():
    made = planned(CRANE["sheet"], CRANE["folds"])
    model = made[-1].after.changed(bends=())
    ends = np.array([join.flat for join in model.joins]).reshape(-1, 2)
    senses, inner = np.sign(model.angles).repeat(2), ((ends > 1e-4) & (ends < 0.1499)).all(axis=1)
    for point in ends[inner]:
        meeting = senses[np.abs(ends - point).max(axis=1) < 1e-4]
        assert abs(meeting.sum()) == 2 or np.count_nonzero(meeting) == 0
    assert lies_flat(model) and max(one.step.path.fault for one in made) < 0.5


def test_a_tuck_goes_inside_its_carton_and_the_glue_keeps_the_sleeve_closed():
    study = Study.load(ROOT / "config.yaml", [ROOT / "examples/carton.yaml"])
    settings = study.settings["carton"]
    step = motions(settings.sheet, settings.folds)[-1].step
    tuck = step.changing & (step.linkage.ends[:, 0, 1] > 0.17)
    assert np.degrees(step.path.angles[:, tuck].max()) > 100
    folds = [*settings.folds[:3], {"creases_mm": [[64, 95]], "to_deg": 45}]
    with pytest.raises(SettingsError, match="would tear the glue"):
        planned(settings.sheet, folds)


def test_a_slit_across_a_panel_leaves_its_linkage_whole():
    slits = [[[40, 30], [80, 30]], [[40, 26], [40, 34]], [[80, 26], [80, 34]]]
    sheet = {"width_mm": 100, "height_mm": 60, "scores_mm": [[20, 0, 20, 60, 0]], "cuts_mm": slits}
    settings = Settings(sheet=sheet, folds=[{"to_deg": 90}])
    step = motions(settings.sheet, settings.folds)[0].step
    assert np.ptp(step.linkage.shape(step.ends[1])[..., 2]) == pytest.approx(0.02, abs=1e-4)


@pytest.mark.parametrize("ear_mm", [20, 23], ids=["along a score", "beside it"])
def test_an_ear_cannot_be_turned_through_the_floor(ear_mm):
    sheet = {
        "outline_mm": [
            [0, 0],
            [80, 0],
            [80, 100],
            [0, 100],
            [0, 62],
            [ear_mm, 62],
            [ear_mm, 60],
            [0, 60],
        ],
        "scores_mm": [[20, 0, 20, 60, 90], [ear_mm, 60, 80, 60, 90], [ear_mm, 62, ear_mm, 100, 90]],
    }
    ear = {"creases_mm": [[ear_mm, 80]], "to_deg": 90}
    planned(sheet, [ear, {"creases_mm": [[50, 60]], "to_deg": 90}])
    with pytest.raises(SettingsError, match="would pass the panel"):
        planned(sheet, [ear, {"creases_mm": [[50, 60]], "to_deg": 135}])
