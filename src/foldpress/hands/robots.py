"""Two robot hands, which know only a cell's observations and answer only with its actions.

The left one pinches the flap, the right one's pad is the tool, and the clamp pins the base.
"""

from dataclasses import replace

import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.collision import kernels
from foldpress.hands.cell import CONTROL_S, Cell
from foldpress.hands.fingertips import LENGTH, PAD_CENTRE, PAD_RADIUS, TIGHTEST
from foldpress.hands.interface import Keeping, Sight
from foldpress.hands.pinch import AJAR, CLEAR, TILT, Pinch, PinchState, leaning
from foldpress.hands.steering import LEFT, RIGHT, Steering
from foldpress.origami.sequence import Motion
from foldpress.physics.contact import CONTACT_RANGE, Approach, Touch
from foldpress.physics.step import Step
from foldpress.sheet.mesh import Mesh

TOUCHING = 0.05
"""Newtons from which a finger is on the paper."""
DESCENT = 0.04
"""The pad's top speed downward, in m/s."""
GIVE = 2e-4
"""Metres that it moves in a step for each newton that it lacks, well under the wrist's give."""
SOFT = 0.003
"""Metres. A loop that is higher is soft, so the pad moves that much further for each newton."""
STEERING = (0.005, 0.02)
"""While the pad is between these heights in metres, the pinch steers the loop's lip to the line."""
LIP = 0.1
"""The lip then lies inside the coming crease by this share of the loop's height."""
STEER = 0.3
"""In each step the pinch makes up for this share of what it is off."""
BESIDE = 0.016
"""Metres along the line from the pad, within which the lip is looked for."""


class Robots:
    carry_s, settle_s, lag = 1.8, 0.5, 0.0
    tool_radius, tool_speed, chatter_s = PAD_RADIUS, 0.06, 0.12

    def __init__(self, cell: Cell) -> None:
        self.cell, self.state, self._sheet = cell, PinchState(), cell.paper.placement.sheet
        self.doing: str | None = None
        self.seen: Sight = self._sight(cell.observe(), None)

    def look(self, step: Step | None) -> None:
        self.see(self.cell.observe())

    def see(self, observation: Arrays) -> None:
        self.seen, self.doing = self._sight(observation, self.seen), None

    def _sight(self, observation: Arrays, last: Sight | None) -> Sight:
        self._hands = hands = Steering(observation)
        hands.open(RIGHT, 0.0)
        hands.open(LEFT, AJAR)
        points, flat = (observation[key].astype(float) for key in ("points_m", "flat_m"))
        mesh = last.mesh if last else self._sheet.mesh
        if self._sheet.adaptive and not np.array_equal(flat, mesh.points):
            mesh = mesh.moved(flat)
        moved = np.linalg.norm(points - last.points, axis=1).max() if last else 0.0
        centre, force = hands.tip(RIGHT, PAD_CENTRE, "hands"), hands.forces[RIGHT].sum(axis=0)
        tip, touch = centre - [0, 0, PAD_RADIUS], self._touch(mesh, points, force)
        return Sight(mesh, points, float(moved) / CONTROL_S, tip, float(force[2]), touch)

    def _touch(self, mesh: Mesh, points: Floats, force: Floats) -> Touch:
        """The triangles that are seen under the pad while it feels the paper."""
        radius, ends = self._sheet.material.collision_radius, (0, LENGTH)
        pad = np.array([self._hands.tip(RIGHT, PAD_CENTRE - [0, 0, z], "hands") for z in ends])
        near = Approach.measure(pad, PAD_RADIUS, mesh, points, PAD_RADIUS)
        if force[2] <= 0 or np.isinf(near.clearance):
            return Touch("pad", force)
        touched, down = near.clearances <= near.clearance + radius, np.array([0, 0, -1.0])
        loaded, layers, on_top = kernels.pressed_layers(
            touched, near.spots, down, mesh.triangles, points, CONTACT_RANGE * radius
        )
        hinges = np.flatnonzero(loaded[mesh.hinge_triangles].any(axis=1))
        return Touch("pad", force, near.point, force[2], force[2], on_top, layers, hinges)

    def plan(self, motion: Motion) -> None:
        self._line, self._pinch = motion.line, Pinch(motion, self.cell.hands[LEFT].lean)

    @property
    def action(self) -> Floats:
        return self._hands.action.ravel()

    def act(self) -> None:
        self.cell.act(self.action)

    def _wait(self) -> bool:
        """Send the right hand out of the way."""
        waiting = self.cell.layout.waiting(RIGHT)
        self._hands.move(RIGHT, *waiting)
        return bool(np.linalg.norm(self._hands.tip(RIGHT) - waiting[0]) < CLEAR)

    def pin(self, elapsed: float) -> bool:
        self.state, self.doing = PinchState(), "reach"
        return True

    def pick(self, elapsed: float) -> bool:
        self._wait()
        self.doing = self.state.part
        return self._pinch.pick(self._hands, self.seen, self.state, elapsed)

    def carry(self, share: float) -> bool:
        self._wait()
        self._hands.open(LEFT, TIGHTEST)
        return self._pinch.carry(self._hands, self.seen, self.state, share)

    @property
    def holding(self) -> bool:
        return bool(np.linalg.norm(self._hands.forces[LEFT], axis=1).min() > TOUCHING)

    @property
    def pinch(self) -> Floats:
        return self._hands.tip(LEFT)

    def keep(self, how: Keeping) -> None:
        self._hands.open(LEFT, how.strength * TIGHTEST if how.strength else AJAR)
        if how.seated:
            return
        seen, line, height = self.seen, self._line, self.seen.tip[2]
        if seen.reaction > TOUCHING and STEERING[0] < height < STEERING[1]:
            near = np.abs(line.station(seen.points) - line.station(seen.tip)) < BESIDE
            lip = float(line.offset(seen.points[near]).max(initial=-BESIDE))
            self.state = replace(self.state, slack=self.state.slack - STEER * (lip + LIP * height))
        self._pinch.carry(self._hands, seen, self.state, 1.0)

    def weigh_down(self, load: float) -> None:
        """The open fingers keep the flap between them."""

    def _send_pad(self, place: Floats) -> bool:
        """The right hand leans away from the left, and opens along the line."""
        across, other, along = leaning(self._line, TILT).T
        side = 1 if other @ self._hands.pose(RIGHT)[1][:, 0] > 0 else -1
        axes = np.column_stack([side * other, -side * across, along])
        return self._hands.move(RIGHT, place, axes, PAD_CENTRE)

    def poise_tool(self, tip: Floats, load: float) -> bool:
        return self._send_pad(tip + np.array([0, 0, 2 * PAD_RADIUS]))

    def press_tool(self, spot: Floats, load: float, interval: float) -> None:
        force, height, sink = self.seen.reaction, self.seen.tip[2], DESCENT * interval
        if force > TOUCHING or height < SOFT / 2:
            lack = max(load - force, -load)
            sink = float(np.clip(GIVE * max(1.0, height / SOFT) * lack, -sink, sink))
        # Beyond the paper's end only the table bears the pad, and no force is felt.
        level = max(self._hands.tip(RIGHT, PAD_CENTRE)[2] - sink, PAD_RADIUS - 5 * GIVE * load)
        self._send_pad(np.append(spot, level))

    def lift_tool(self, load: float, interval: float) -> bool:
        station = self._line.station(self._hands.tip(RIGHT, PAD_CENTRE))
        return self._send_pad(np.append(self._line.point(station, 0.0), CLEAR))

    def withdraw(self, load: float, elapsed: float) -> bool:
        self.doing = "withdraw"
        return self._wait() & self._pinch.withdraw(self._hands)

    def let_go(self) -> None:
        """They are out of the way already, and stay there."""
