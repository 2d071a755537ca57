"""A creased strip of copy paper in a testing machine, under the elastoplastic law.

The strip floats without gravity. Grips on all its vertices turn its flap about the line, and two
jaws slide in along the line to squeeze it. Moments come from the grips' forces, not from the law.
"""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from foldpress import Simulation, add_sheet, make_sheet
from foldpress.arrays import Floats
from foldpress.sheet import elastica
from foldpress.sheet.crease import left_after
from foldpress.studies.physics.strips import PAPER, settle, thicken_air

PANEL, WIDTH = 0.03, 0.02
"""Metres of paper on each side of the line, and along it."""
HARD_SQUEEZE = 5.0
"""Newtons, which is four times the load of the pipeline's tool on this paper."""
TURN = np.radians(3)
"""In one step."""
_JAW = """
<body name="{name}" pos="0 0 {z}">
  <joint name="{name}_x" type="slide" axis="1 0 0"/><joint name="{name}_z" type="slide"/>
  <geom name="{name}" type="capsule" size=".003" fromto="0 .002 0 0 .018 0" mass=".05" condim="1"/>
</body>"""
_SERVOS = """
<position joint="{name}_x" kp="2000" kv="20"/><position joint="{name}_z" kp="500" kv="100"/>"""
_OPEN, _AWAY, _GIVE = 0.004, 0.1, HARD_SQUEEZE / 500


class Machine:
    def __init__(self, cells: int, step: float = 1 / 30, **paper: Any) -> None:
        """The strip has `cells` on each side of the line, which is the world's y axis."""
        jaws = (("upper", _OPEN), ("lower", -_OPEN))
        spec = mujoco.MjSpec.from_string(
            f'<mujoco><option integrator="discrete" timestep="{step}" gravity="0 0 0"/><worldbody>'
            + "".join(_JAW.format(name=name, z=z) for name, z in jaws)
            + "</worldbody><actuator>"
            + "".join(_SERVOS.format(name=name) for name, _ in jaws)
            + "</actuator></mujoco>"
        )
        self._spacing, line = PANEL / cells, [(1000 * PANEL, 0), (1000 * PANEL, 1000 * WIDTH)]
        sheet = make_sheet(
            2000 * PANEL,
            1000 * WIDTH,
            PAPER | paper,
            creases_mm=[line],
            spacing_mm=1000 * self._spacing,
            memory={"law": "elastoplastic"},
        )
        self.material, self._radius = sheet.material, sheet.material.collision_radius
        pos = (-PANEL, 0, -self._radius)
        placed = add_sheet(spec, sheet, support=None, press=["upper", "lower"], pos=pos)
        self.simulation = Simulation(spec, placed)
        self.paper, self.angle = self.simulation.papers["paper"], 0.0
        self._flat = self.paper.positions_m.round(12)
        self.log: list[tuple[float, float]] = []
        """For each step of turning, the angle and the moment per length that it takes."""
        self._park(_AWAY)
        self.turn_to(0)

    @property
    def remembered(self) -> float:
        return float(np.radians(self.paper.remembered_deg[self.paper.sheet.creases[0]].mean()))

    @property
    def age(self) -> float:
        return float(self.paper.memory.creasing.state["age"][self.paper.sheet.creases[0]].mean())

    def turn_to(self, angle: float) -> None:
        """The flap is one flat panel, which stops where its first row meets the base."""
        closed = np.pi - self._radius / self._spacing
        goal, flap = np.clip(angle, -closed, closed), self._flat[:, 0] > 0
        reach, targets = self._flat[flap, 0], self._flat.copy()
        for turn in np.linspace(self.angle, goal, 2 + int(abs(goal - self.angle) / TURN))[1:]:
            self.angle = turn
            targets[flap, 0], targets[flap, 2] = reach * np.cos(turn), reach * np.sin(turn)
            self.paper.grips.hold(np.arange(len(flap)), targets, stiffness_n_m=500, force_n=1)
            self.simulation.step(1 / 30)
            places = self.paper.positions_m[flap]
            forces = self.paper.grips.forces[flap]
            self.log.append((turn, float(np.cross(places, forces)[:, 1].sum() / -WIDTH)))

    def squeeze(self) -> None:
        """Close the jaws just behind the line, and take them away again."""
        self._park(-0.6 * self._spacing)
        for reach, seconds in ((_OPEN - 0.003 + _GIVE, 0.3), (0.0, 0.2)):
            self.simulation.data.ctrl[[1, 3]] = -reach, reach
            self.simulation.step(seconds)
        self._park(_AWAY)

    def _park(self, x: float) -> None:
        data = self.simulation.data
        data.qpos[:4] = data.ctrl[:] = x, 0, x, 0
        data.qvel[:4] = 0

    def crease(self) -> "Machine":
        self.turn_to(np.pi)
        self.squeeze()
        return self

    def let_go(self) -> None:
        """Ease the flap to where it rests, and free it."""
        self.turn_to(self.remembered)
        self.paper.grips.release(self._flat[:, 0] > 0)


def moments(pulls: Sequence[float], cells: int) -> Floats:
    """Pull the far edges apart. Rows of the turn between the panels, the moment at the crease, and
    the elastica's moment at that turn. Moments are in D / L, and the crease does not age."""
    machine = Machine(cells, ageing_deg=0, creep=0).crease()
    machine.let_go()
    simulation, paper, material = machine.simulation, machine.paper, machine.material
    assert material.crease is not None
    paper.grips.release()
    mesh = paper.sheet.mesh
    thicken_air(simulation, paper, 100)
    rows = [np.isclose(mesh.points[:, 0], x) for x in (0, PANEL, 2 * PANEL)]
    shares = [row * mesh.vertex_areas / (row @ mesh.vertex_areas) for row in rows]
    first, _, last = shares @ paper.positions_m
    apart, found = (last - first) / np.linalg.norm(last - first), []
    for pull in pulls:
        force = pull * material.rigidity / PANEL**2 * WIDTH
        forces = force * np.outer(shares[2] - shares[0], apart)
        simulation.data.xfrc_applied[paper.bodies, :3] = forces
        settle(simulation, paper)
        first, crease, last = shares @ paper.positions_m
        one, other = crease - first, last - crease
        turn = np.arctan2(np.linalg.norm(np.cross(one, other)), one @ other)
        found.append((turn, pull * np.linalg.norm(np.cross(one, apart)) / PANEL))
    hinge, loads = PANEL / material.crease.origami_length, np.linspace(1.3 * max(pulls), 0, 60)
    exact = np.array([elastica.pulled_crease(load, hinge, machine.remembered) for load in loads])
    return np.column_stack([found, np.interp(np.array(found)[:, 0], *exact.T)])


def ageing(times: Sequence[float], step: float, *, held: bool) -> Floats:
    """Rows of the crease's age, its remembered angle, and the law's closed form for that."""
    machine = Machine(3, step).crease()
    if not held:
        machine.let_go()
    crease, start, rest, found = machine.material.crease, machine.age, machine.remembered, []
    assert crease is not None
    for time in times:
        machine.simulation.step(start + time - machine.age)
        if held:
            exact = machine.angle - (machine.angle - rest) * left_after(
                crease.creep, start, start + time
            )
        else:
            exact = rest * left_after(crease.ageing, start, start + time)
        found.append((start + time, machine.remembered, exact))
    return np.array(found)


def cycles(count: int) -> list[Floats]:
    """Fold, open, flatten and reverse. For each round, rows of angle and moment per length."""
    machine, rounds = Machine(3).crease(), []
    for _ in range(count):
        machine.log = machine.log[-1:]
        for angle in (0, -np.pi, 0, np.pi):
            machine.turn_to(angle)
            machine.squeeze()
        rounds.append(np.array(machine.log))
    return rounds
