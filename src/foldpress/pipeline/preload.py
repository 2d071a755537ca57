"""What the process that jobs are forked from loads, once for them all."""

import gc
import signal

# ruff: noqa: E402
# Importing MuJoCo starts a process, which prints a traceback if this one is dismissed meanwhile.
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
import mujoco  # noqa: F401

signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldpress.collision.proximity import Proximity, count_intersections
from foldpress.compiled import if_compiled
from foldpress.config.paper import MemoryRules, PaperKind
from foldpress.config.sections import Contact, Engine, Tool
from foldpress.hands.table import alone, set_table
from foldpress.hands.tool import Slides, add_tool
from foldpress.pipeline import job, simulate, validate  # noqa: F401
from foldpress.records.files import versions
from foldpress.sheet import graded, mesh_kernels  # noqa: F401
from foldpress.sheet.grid import grid_mesh
from foldpress.sheet.sheet import Sheet


def _load_kernels() -> None:
    """Numba loads each at its first call, so the tool presses a scrap of paper for a moment."""
    material = PaperKind(preset="copy").material(MemoryRules())
    sheet, tool = Sheet(grid_mesh(0.02, 0.02, 0.01), material), Tool()
    adding = partial(add_tool, tool=tool, along=np.array([1.0, 0.0]), skin=1e-4)
    simulation = set_table(alone(sheet), 1 / 60, Contact(), Engine(solver="shell"), adding)
    slides = Slides(simulation, tool.radius_mm / 1000)
    slides.place(np.array([0.01, 0.01, 5e-4]))
    slides.bear_down(1.0, -1.0, 1 / 60)
    simulation.step(1 / 30)
    triangles, flat = sheet.mesh.triangles, sheet.mesh.flat
    count_intersections(triangles, flat)
    Proximity(triangles, flat).measure(flat, flat)
    sum(simulation.papers["paper"].energy_j)


with if_compiled():
    _load_kernels()
# Arrow sets itself up for its first table, and imports pandas if that is installed.
pq.write_table(pa.table({"x": np.zeros(1)}), pa.BufferOutputStream())
versions()
gc.freeze()
