import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from scenes import SMALL

from foldpress.stages.direct import run_stages


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A folder in which small runs share their stages."""
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="session")
def stages(runs):
    """The fold, checkpoint, press and release folders of the small sheet."""
    return run_stages(runs, SMALL)
