"""Put two hands into a scene."""

from typing import Protocol

import mujoco
import numpy as np

from foldpress.arrays import Floats
from foldpress.config.hands import HandsKind
from foldpress.robots import arm
from foldpress.robots.gripper import Gripper

NAMES = ("left", "right")
ARM_DISTANCE = 0.52
"""Metres from the sheet's middle to each arm's base, where a Panda is most dexterous."""


class Hand(Protocol):
    """A model with a site "tool", and a servo for each of its joints and then of its two fingers."""

    spec: mujoco.MjSpec
    count: int
    home: Floats

    def pose(self, joints: Floats) -> tuple[Floats, Floats]:
        """The tool frame's origin, and its axes as columns."""

    def joints(self, position: Floats, axes: Floats, near: Floats) -> Floats: ...


def add_hands(spec: mujoco.MjSpec, hands: HandsKind, middle: Floats) -> list[Hand]:
    """Their joints and actuators come in the order of `NAMES`. Arms stand on either side."""
    made: list[Hand] = []
    for name, side in zip(NAMES, (-1, 1), strict=True):
        if hands.kind == "grippers":
            made.append(Gripper())
        else:
            base = np.array([middle[0] + side * ARM_DISTANCE, middle[1], 0])
            made.append(
                arm.Arm(
                    *(arm.load(hands.arm) if hands.arm else arm.panda()), base, np.pi * (side > 0)
                )
            )
        own = made[-1].spec.copy()
        own.option.timestep, own.option.integrator, own.memory = (
            spec.option.timestep,
            spec.option.integrator,
            spec.memory,
        )
        spec.attach(own, prefix=f"{name}/", frame=spec.worldbody.add_frame())
    return made
