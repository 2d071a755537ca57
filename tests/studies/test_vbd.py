"""The cross-section study, as far as it runs without the optional solver."""

from importlib.util import find_spec

import numpy as np
import pytest
from scenes import foldpress_in

from foldpress.records.result import Film
from foldpress.studies.vbd.distance import section_distance
from foldpress.studies.vbd.plan import SETTINGS
from foldpress.studies.vbd.runs import run_mujoco


@pytest.mark.skipif(find_spec("newton") is not None, reason="the extra is installed")
def test_without_the_extra_it_says_what_to_install(tmp_path):
    assert "pip install '.[vbd]'" in foldpress_in(tmp_path, "vbd", expect=2)
    assert not (tmp_path / "results").exists()


def test_general_plasticity_keeps_a_fold_with_no_tool(tmp_path):
    run_mujoco(SETTINGS | {"ticks_per_s": 60}, tmp_path / "run.parquet")
    film = Film.read(tmp_path / "run.parquet")
    end, base = film.positions_m[-1], film.mesh.points[:, 1] <= 0.1
    assert end[base] == pytest.approx(film.positions_m[0][base], abs=1e-5)
    assert end[-1, 1] < 0.1
    assert not film.frames["intersections"].any()
    shifted = end + np.array([0, 0.003, 0.004])
    assert section_distance(film.folds[0], end, shifted) == pytest.approx((0.005, 0.005))
