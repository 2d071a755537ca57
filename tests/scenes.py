"""Small scenes and runs that several test files share."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import mujoco
import numpy as np

import foldpress
from foldpress.origami.motion import Motion
from foldpress.origami.moves import Fold
from foldpress.origami.state import FoldedSheet
from foldpress.pipeline import direct
from foldpress.pipeline.geometry import motions
from foldpress.sheet.folding import folds_among, on_mesh
from foldpress.sheet.meshing import mesh_for

ROOT = Path(__file__).parents[1]
EGL = not subprocess.run(
    [sys.executable, "-c", "import mujoco.egl"], capture_output=True
).returncode
SMALL = {
    "sheet": {"width_mm": 60, "height_mm": 100},
    "paper": {"preset": "copy"},
    "folds": [{"line_mm": [[0, 60], [60, 60]], "move_mm": [0, 100]}],
}
STAYS_SHUT = {"memory": {"law": "reference"}}


def table(bodies="", rest="", step=0.005):
    return mujoco.MjSpec.from_string(f"""
    <mujoco>
      <option integrator="discrete" timestep="{step}"/>
      <worldbody><geom name="table" type="plane" size="1 1 .1"/>{bodies}</worldbody>
      {rest}
    </mujoco>""")


def flat_scene(paper="copy", contact="ipc_retry", **options):
    spec = table()
    placed = foldpress.add_sheet(spec, foldpress.make_sheet(60, 60, paper), support="table")
    simulation = foldpress.Simulation(spec, placed, contact=contact, **options)
    return simulation, simulation.papers["paper"]


def colliding_sheets(contact, paper="kami", **options):
    """One sheet that is thrown down on another, far too fast for default contact."""
    spec, sheet = table(), foldpress.make_sheet(40, 40, paper)
    lower = foldpress.add_sheet(spec, sheet, support="table", name="lower")
    upper = foldpress.add_sheet(spec, sheet, support="table", name="upper", pos=(3e-3, 4e-3, 1e-3))
    simulation = foldpress.Simulation(spec, lower, upper, contact=contact, **options)
    throw(simulation.papers["upper"], (0, 0, -0.3))
    return simulation


def throw(paper, velocity):
    paper.place(paper.positions_m, 0 * paper.positions_m + velocity)


def same_state(first, second):
    return first.keys() == second.keys() and all(np.array_equal(first[k], second[k]) for k in first)


def spoiled(whole, odd, chance, stop):
    """A copy with one of the odd values in a random place. `stop` is the chance to go no deeper."""
    content = place = copy.deepcopy(whole)
    while True:
        key = chance.choice(list(place) if isinstance(place, dict) else range(len(place)))
        if not (place[key] and isinstance(place[key], dict | list)) or chance.random() < stop:
            break
        place = place[key]
    place[key] = chance.choice(odd)
    return content


def run_variant(folder, name, overrides=None):
    return direct.run_variant(folder, name, SMALL | (overrides or {}))


def write_config(folder, **settings):
    (folder / "config.yaml").write_text(json.dumps({**SMALL, **settings}))


def command(*arguments):
    return [sys.executable, "-m", "foldpress", *map(str, arguments)]


def foldpress_in(folder, *arguments, expect=0, **options):
    """Run the command as a user would, and give all that it printed."""
    done = subprocess.run(
        command(*arguments), cwd=folder, capture_output=True, text=True, **options
    )
    output = done.stdout + done.stderr
    assert done.returncode == expect, output
    assert "Traceback" not in output, output
    return output


def folded_sheet(sheet, folds):
    return motions(sheet, folds)[-1].after


def valleys(flat, lines):
    """The motions that fold a sheet through all its layers along some lines."""
    made = []
    for number, line in enumerate(lines):
        before = made[-1].after if made else flat
        made.append(Motion("fold", number, before, Fold(line).apply(before), line, number))
    return made


def mesh_folds(mesh, lines):
    return folds_among(on_mesh(mesh, valleys(FoldedSheet.flat(*mesh.sharp.points.max(0)), lines)))


def mesh_for_folds(state, kind, spacing, band_radius):
    made = valleys(FoldedSheet.polygon(state.outline), state.lines)
    return mesh_for(made, kind, spacing, band_radius or 0, banded=band_radius is not None)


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
"""A user's own scene for an environment."""
