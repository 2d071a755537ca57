"""Hands that no robot has: springs on the vertices, and a tool on three servo-driven slides."""

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from foldpress.arrays import Floats, Ints
from foldpress.config.sections import Gripping, Tool
from foldpress.physics.grips import FAR
from foldpress.physics.scene import SOLIMP, SOLREF
from foldpress.physics.simulation import Simulation
from foldpress.sheet.tools import tool_core

TOOL = "tool"
TOOL_MASS = 0.005  # kg
TOOL_GIVE = 5e-3
"""Metres by which the height servo yields under the tool's load."""
SIDEWAYS = 20
"""How much stiffer the two level servos are, so that the loop cannot push the tool off its path."""
DESCENT = 0.15
"""The height command moves at this speed, in m/s, times the relative error of the reaction. With
the servo's give, the load then settles in 1/30 s, which is as fast as the longest step allows."""
FASTEST_DESCENT = 0.06
"""Metres per second, or 1 mm in a default step, so that the first touch is no blow."""
_SLIDES = tuple(f"{TOOL}_{axis}" for axis in "xyz")


def add_tool(spec: mujoco.MjSpec, tool: Tool, along: Floats, skin: float) -> None:
    """The tool is a rigid flex, because IPC ignores geoms that move. It travels `along` a line.

    IPC keeps a one-dimensional flex at its true radius, so a very short one is an exact sphere.
    """
    body = spec.worldbody.add_body(
        name=TOOL, mass=TOOL_MASS, inertia=[1e-7] * 3, explicitinertial=True, gravcomp=1
    )
    for name, axis in zip(_SLIDES, np.eye(3), strict=True):
        body.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=1, kv=1)  # `IdealHands` sets both from the load
    points, radius = tool_core(tool.shape, tool.radius_mm / 1000, along)
    spec.add_flex(
        name=TOOL,
        dim=1 if radius else 2,
        vertbody=[TOOL],
        vert=points.ravel(),
        elem=[0, 1] if radius else ConvexHull(points).simplices.ravel(),
        radius=radius or skin,
        selfcollide=mujoco.mjtFlexSelf.mjFLEXSELF_NONE,
        condim=3 if tool.friction else 1,
        friction=[tool.friction, 0, 0],
        solref=SOLREF,
        solimp=SOLIMP,
        priority=2,
    )


class IdealHands:
    """All their commands are in the simulation's own state, so a run resumes with no more."""

    def __init__(
        self, simulation: Simulation, grips: Gripping, tool: Tool | None = None, load: float = 1.0
    ) -> None:
        """With a `tool`, the scene has one from `add_tool`, and `load` sets its servos."""
        self._model, self._data = simulation.model, simulation.data
        self._grips, self._stiffness = simulation.papers["paper"].grips, grips.stiffness_n_m or 0.0
        self._below = np.array([0, 0, tool.radius_mm / 1000 if tool else 0])
        self._servos = [self._model.actuator(name).id for name in _SLIDES if tool]
        self._slides = [self._model.joint(name).qposadr[0] for name in _SLIDES if tool]
        if tool:
            self._tune(load)

    def hold(
        self, vertices: Ints, targets: Floats, force: Floats | float, firmness: Floats
    ) -> None:
        stiffness = firmness * self._stiffness
        self._grips.hold(vertices, targets, stiffness_n_m=stiffness, force_n=force)

    def weigh_down(self, vertices: Ints, places: Floats, force: float) -> None:
        """A spring so long that it pulls the same wherever the vertex is."""
        self._grips.hold(
            vertices, places - [0, 0, FAR], stiffness_n_m=force / FAR, force_n=2 * force
        )

    def let_go(self) -> None:
        self._grips.release()

    @property
    def tool_tip(self) -> Floats:
        return np.asarray(self._data.qpos[self._slides] - self._below)

    @property
    def table_reaction(self) -> float:
        return float(self._data.joint(_SLIDES[2]).qfrc_constraint[0])

    def poise_tool(self, tip: Floats) -> None:
        self._data.ctrl[self._servos] = self._data.qpos[self._slides] = tip + self._below

    def move_tool(self, spot: Floats, stride: float) -> None:
        move = spot - self._data.ctrl[self._servos[:2]]
        self._data.ctrl[self._servos[:2]] += move * stride / max(stride, np.linalg.norm(move))

    def bear_down(self, load: float, reaction: float, interval: float) -> None:
        self._tune(load)
        error = min(reaction / load - 1, 1)
        self.lift_tool(max(DESCENT * error, -FASTEST_DESCENT) * interval)

    def lift_tool(self, rise: float) -> None:
        self._data.ctrl[self._servos[2]] += rise

    def _tune(self, load: float) -> None:
        """Critically damped servos that give the same under any load."""
        stiffness = np.array([SIDEWAYS, SIDEWAYS, 1]) * load / TOOL_GIVE
        self._model.actuator_gainprm[self._servos, 0] = stiffness
        self._model.actuator_biasprm[self._servos, 1] = -stiffness
        self._model.actuator_biasprm[self._servos, 2] = -2 * np.sqrt(stiffness * TOOL_MASS)
