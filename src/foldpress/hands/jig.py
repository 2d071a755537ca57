"""The jig: hands that no robot has, with a grip on any vertex and a tool on three slides."""

import math

import numpy as np

from foldpress.arrays import Floats, Ints
from foldpress.config.sections import Gripping, Tool
from foldpress.hands.holds import (
    INNER_FIRMNESS,
    Choice,
    Hold,
    Holds,
    all_over,
    beside_crease,
    ease,
    leverage,
)
from foldpress.hands.sight import Keeping, Sight
from foldpress.hands.swing import Swing, turning_over
from foldpress.hands.tool import Slides
from foldpress.origami.motion import Motion
from foldpress.physics.contact import Touch
from foldpress.physics.glue import REACH
from foldpress.physics.grips import FAR
from foldpress.physics.simulation import Simulation
from foldpress.physics.step import Step
from foldpress.sheet.folding import on_mesh
from foldpress.sheet.tools import PARKED
from foldpress.skills import Bear, Draw, Reach, Skill

GRASP_S = 0.3
"""The least time in which the grips draw flat whatever has sprung up."""
GRASP_SPEED = 0.06
"""Metres per second, on average, for the vertex that has furthest to go then."""
CARRY_S = 3.4
"""With the grasp and the settling, the 4 s in which the reference experiment makes its loop."""
GUIDED_CARRY_S = 2.0
"""A fold among others is held at its line, and has no loop that could swing."""
TURNED_BY = 0.85
"""The share of the carry after which the flap is over."""
LOWERING_FROM = 0.65
"""And that from which it comes down, so that it is never pulled taut."""
SETTLE_S = {"flex": 15.0, "shell": 2.0}
"""The longest that it waits for a loop to rest, which the published experiment's must."""
SWING_S = 2.0
"""The time in which the pile is turned over, or a flap is unfolded."""
LAID_S = 0.2
"""That for which the sheet is then held where it was laid."""
GUIDE_SHARE = 0.2
"""Of the tool's load. With so little, the guides leave the closing of the crease to the tool."""
GUIDE_RAMP_S = 1.0
"""They come on in this time, as the tool comes down."""
WEIGHT_SHARE = 0.08
"""Of the load, on each vertex that is weighed down. It may slide, so only its crease places it."""
WEIGHT_AREA = 1e-3
"""The square metres that have so much on them, when the whole pile is."""
LIGHTEN_S, LAST_LIGHTEN_S = 0.8, 2.0
"""The time in which those weights come off, and that for a model that stands or is finished.
A flap that sprang up faster would swing on, and friction would keep it wherever it had got to."""
FADING = 5
"""They fall with this power of the time that is left, since only their last part matters."""
CLEARANCE = 0.02
"""Metres from the lifted tool to where the flap would reach if it sprang upright."""
FIRM_FORCE = 4.0
"""Times a grip's force, for those that hold firmly in a step, and draw flaps past each other."""
GLUE_REACH = 0.003
"""Metres within which glue is pinched onto the paper that it faces, unless that is thick."""
PINCH_N = 3.0
"""The force on each vertex there."""


class Jig:
    """Each command is for the next control interval. One that gives a bool says if it is done."""

    def __init__(
        self, simulation: Simulation, grips: Gripping, tool: Tool, choice: Choice, load: float
    ) -> None:
        """The scene has the `tool` only if it has a presser, and `load` sets its servos."""
        self._paper = paper = simulation.papers["paper"]
        self.settle_s = SETTLE_S[simulation.solver]
        self._gripping, self._choice = grips, choice
        self._mesh, self._found = paper.sheet.mesh, paper.positions_m
        self._motion: Motion | None = None
        self._sent: Floats | None = None
        """Where the flap's present holds have last been sent."""
        self.tool_radius, self.tool_speed = tool.radius_mm / 1000, tool.speed_mm_s / 1000
        self._tool = Slides(simulation, self.tool_radius) if paper.touches else None
        if self._tool:
            self._tool.tune(load)
        self.look(None)

    def look(self, step: Step | None) -> None:
        paper, tool = self._paper, self._tool
        if (mesh := paper.sheet.mesh) is not self._mesh and self._motion:
            self._mesh, self._found = mesh, self._mesh.sample(self._found, mesh.points)
            self.plan(self._motion)
            if step:  # it takes new holds, unless a state has brought those along
                self.let_go()
        touch = paper.touches[0] if tool else Touch("", np.zeros(3))
        velocities = paper.velocities_m_s
        self.seen = Sight(
            paper.sheet.mesh,
            paper.positions_m,
            math.sqrt(np.vecdot(velocities, velocities).max()),
            tool.tip if tool else np.array(PARKED),
            tool.reaction if tool else 0.0,
            touch,
            step.breach if step else None,
            paper.squeeze if self._gripping.guides else None,
        )

    def plan(self, motion: Motion) -> None:
        self._motion, self._sent = motion, None
        (self.made,) = on_mesh(self._mesh, [motion], undeclared=self._paper.sheet.adaptive)
        radius = self.radius
        self.lying, self.landed = self.made.before.resting(radius), self.made.after.resting(radius)
        """Where the vertices are once the pile is drawn flat, and where the motion leaves them."""
        self.lighten_s = LAST_LIGHTEN_S if self._choice.last or motion.after.bends else LIGHTEN_S
        self._force, self._away = self._gripping.force_n or 0.0, self._found - self.lying
        if motion.fold is not None:
            self._holds = Holds(
                self.made.fold, self._paper.sheet.material, self._force, self._choice
            )
        if motion.kind == "step":
            self._soft, self._hard = self._guides()
        elif motion.kind != "fold":
            self._all = all_over(self.made)

    @property
    def carry_s(self) -> float:
        return CARRY_S if self._choice.lone else GUIDED_CARRY_S

    @property
    def radius(self) -> float:
        """The paper's collision radius."""
        return self._paper.sheet.material.collision_radius

    def do(self, *skills: Skill, interval: float = 0.0) -> None:
        """Carry them out with the grips, or with the tool over an `interval` in seconds."""
        for skill in skills:
            match skill:
                case Draw(vertices, targets, stiffness, force):
                    grips = self._paper.grips
                    grips.hold(vertices, targets, stiffness_n_m=stiffness, force_n=force)
                case Bear(_, load):
                    self._slides.bear_down(load, skill.error(self), interval)
                case Reach(speed=speed):
                    self._slides.move(skill.error(self), speed * interval)
                case _:
                    raise TypeError("The jig has no wrists or fingers")

    def tip(self, hand: int) -> Floats:
        return self._slides.command

    def force(self, hand: int) -> float:
        return self.seen.reaction

    def pin(self, elapsed: float) -> bool:
        """A flap's rise goes with its angle, and its shift with the square of that. So each turns
        about its crease as it is drawn flat, and is not pushed together."""
        duration = max(GRASP_S, float(np.abs(self._away).max()) / GRASP_SPEED)
        left = 1 - ease(elapsed / duration)
        away = self._away * [left**2, left**2, left]
        self.let_go()
        if self.made.motion.kind == "fold":
            self._carry(0.0, away)
        else:
            self.shape(self.lying + away)
        return elapsed >= duration

    def pick(self) -> None:
        """The grips that drew the flap flat have it already."""
        if self.made.motion.kind == "fold":
            self.carry(0.0)

    def turn(self, elapsed: float) -> bool:
        made, share, late = self.made, elapsed / SWING_S, elapsed - SWING_S - LAID_S
        eases = made.motion.kind == "turn" and self._choice.last
        if made.motion.kind == "turn":
            targets = turning_over(made.motion.line, self.lying, self.landed, share)
            self.shape(targets, self.lightened(late * eases))
        else:
            height = self.lying[beside_crease(made.before.mesh, made.fold.crease), 2].max() / 2
            swing = Swing(made.fold.line, height, made.fold.moving)
            self.shape(swing.between(self.lying, self.landed, ease(share)))
        return late >= self.lighten_s * eases

    def carry(self, share: float) -> None:
        self._carry(share, np.zeros_like(self.lying))

    def _carry(self, share: float, away: Floats) -> None:
        holds, turn = self._holds, np.pi * ease(share / TURNED_BY)
        lowered = ease((share - LOWERING_FROM) / (1 - LOWERING_FROM))
        self._sent = holds.carried(holds.flap, turn, lowered)
        for hold, targets, force in (
            (holds.flap, self._sent, holds.force),
            (holds.rim, holds.carried(holds.rim, turn, lowered), holds.guide_force),
            (holds.base, holds.base.lying, holds.force),
            (holds.behind, holds.behind.lying, holds.guide_force),
        ):
            self._draw(hold, targets + away[hold.vertices], force)

    @property
    def lag(self) -> float:
        if self._sent is None:
            return 0.0
        flap = self._holds.flap
        behind = self._sent - self.seen.points[flap.vertices]
        return float(np.abs(behind[flap.outer]).max(initial=0))

    def _draw(
        self, hold: Hold, targets: Floats, force: float, strength: Floats | float = 1.0
    ) -> None:
        if not len(hold.vertices):
            return
        stiffness = np.where(hold.outer, 1.0, INNER_FIRMNESS) * (self._gripping.stiffness_n_m or 0)
        stiffness = strength * np.maximum(stiffness, hold.least_stiffness)
        self.do(
            Draw(hold.vertices, targets, stiffness, strength * np.maximum(force, hold.least_force))
        )

    def shape(self, targets: Floats, firmness: float = 1.0) -> None:
        """Draw the whole pile softly to a place for each vertex, so that its layers can slide."""
        held, stiffness = (
            self._all,
            firmness * INNER_FIRMNESS * (self._gripping.stiffness_n_m or 0.0),
        )
        self.do(Draw(held, targets[held], stiffness, self._force))

    def _guides(self) -> tuple[Floats, Floats]:
        """The stiffness and the force of a step's grips, when they are soft and when driven."""
        mesh, full = self._mesh, np.array([[self._gripping.stiffness_n_m or 0.0], [self._force]])
        paper = self._paper.sheet.material
        give = paper.crease.origami_length / paper.plate_rigidity if paper.crease else 0.0
        needs = leverage(mesh, self.made.turning, paper, give)
        firm = (needs[0] > 0) | np.isin(mesh.sharp_vertices, mesh.sharp.border)
        soft = full * [[INNER_FIRMNESS], [1]]
        return soft, np.maximum(needs, np.where(firm, full * [[1], [FIRM_FORCE]], soft))

    def guide(self, targets: Floats, driven: float, firmness: float, pinches: Floats) -> None:
        """Draw every vertex to its place in `targets`, with a share of the grips' `firmness`.

        They are soft. As `driven` goes from 0 to 1 they become firm on the paper's edge and beside
        turning creases. `pinches` are further forces, which squeeze.
        """
        stiffness, force = firmness * self._soft * (self._hard / self._soft) ** driven
        targets = targets + pinches / stiffness[:, None] if pinches.any() else targets
        force = force + np.abs(pinches).max(axis=1)
        self.do(Draw(np.arange(len(targets)), targets, stiffness, force))
        self._paper.grips.squeezing = bool(pinches.any())

    def onto_glue(self) -> Floats:
        """The forces that pinch fresh glue onto the paper that it faces."""
        forces, triangles = np.zeros_like(self.seen.points), self._mesh.triangles
        reach = max(GLUE_REACH, REACH * self.radius)
        for _, own, other, way in self._paper.glue.opposite(self.seen.points, reach):
            forces[triangles[own]], forces[triangles[other]] = PINCH_N * way, -PINCH_N * way
        return forces

    def onto_creases(self, senses: Floats) -> Floats:
        """Unit forces that pinch shut each segment which has a sense. Inner layers get none."""
        mesh, ways = self._mesh, np.zeros(len(self._mesh.points))
        triangles, normals = mesh.triangles[~mesh.in_band], np.zeros_like(self.seen.points)
        a, b, c = self.seen.points[triangles.T]
        np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
        np.add.at(ways, triangles[mesh.sharp.hinge_triangles], senses[:, None, None])
        return np.asarray(
            np.sign(ways)[:, None] * normals / np.linalg.norm(normals, axis=1)[:, None]
        )

    def onto_table(self) -> Floats:
        """Unit forces that press a flat pile as a soft pad would.

        Lower layers get a little too, in case thicker parts beside them bear the top one.
        """
        return np.outer(1 / (1 + self.made.after.layers_above), [0, 0, -1.0])

    def keep(self, how: Keeping) -> None:
        holds, down = self._holds, ease(how.down)
        closed = min(1.0, how.elapsed / GUIDE_RAMP_S) ** 2 * bool(self._gripping.guides)
        guide = max(holds.guide_force, closed * GUIDE_SHARE * how.load)
        guided = np.zeros(len(self.lying), dtype=bool)
        guided[beside_crease(self._mesh, how.waiting)] = holds.guide_force > 0
        ahead = np.maximum(how.ahead, guided)[holds.rim.vertices]
        self._draw(holds.base, holds.base.lying, holds.force)
        self._draw(holds.behind, holds.behind.lying, guide)
        self._draw(holds.rim, holds.waiting(holds.rim, down), guide, ahead)
        self._draw(holds.flap, holds.waiting(holds.flap, down), holds.force, how.strength)
        weight = WEIGHT_SHARE * how.load
        if self._paper.sheet.material.crease and how.strength * holds.force <= weight:
            self._weigh(holds.flap.vertices, weight)
        near = holds.flap.among(guided)
        self._draw(near, holds.waiting(near, down), holds.force)

    def weigh_down(self, load: float) -> None:
        """Evenly, so that the pile rises level as the weight comes off, and does not topple."""
        if self._paper.sheet.material.crease:
            forces = WEIGHT_SHARE * load * self._mesh.vertex_areas / WEIGHT_AREA
            self._weigh(np.arange(len(forces)), forces)

    def _weigh(self, vertices: Ints, forces: Floats | float) -> None:
        """The spring is so long that it pulls the same anywhere."""
        targets = self.landed[vertices] - [0, 0, FAR]
        self.do(Draw(vertices, targets, forces / FAR, 2 * forces))

    @property
    def _slides(self) -> Slides:
        assert self._tool, "only a stage with the tool presses"
        return self._tool

    def poise_tool(self, tip: Floats, load: float) -> None:
        self._slides.tune(load)
        self._slides.place(tip)

    def lift_tool(self, load: float, interval: float) -> bool:
        self._slides.tune(load)
        self._slides.lift(interval)
        high = self.seen.tip[2] >= self.made.after.state.reach + CLEARANCE
        return bool(high and self.seen.touch.point_m is None)

    def withdraw(self, load: float, elapsed: float) -> bool:
        """The weights come off gently, so that no flap is flung open."""
        if not self._paper.sheet.material.crease:
            return True
        self.weigh_down(load * self.lightened(elapsed))
        return elapsed >= self.lighten_s

    def lightened(self, elapsed: float) -> float:
        """The share of a hold that is left some seconds after it began to let go."""
        return (1 - min(1.0, max(0.0, elapsed / self.lighten_s))) ** FADING

    def let_go(self) -> None:
        self._paper.grips.release()
