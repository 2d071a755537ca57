r"""The two fingertips of a hand, in its tool frame: z points along the fingers, and x opens them.

A parallel gripper cannot pinch paper that lies flat, so one finger has a nail that slides under its
edge. The other is round and smooth, and a little longer. It pinches, and it presses creases::

        |\   |  |
        | \  |  |        x <---.
    nail \ | |  | pad          | z
          \| (__)              v
"""

import mujoco
import numpy as np

from foldpress.arrays import Floats

LENGTH, PAD_RADIUS, PAD_LEAD = 0.04, 0.004, 0.004
"""Metres: that of both tips, the round one's radius, and how much further it reaches."""
NAIL = np.array(
    [(0, side * 0.004, 0) for side in (1, -1)]
    + [(x, side * 0.009, -LENGTH) for x in (0, 0.005) for side in (1, -1)]
)
NAIL_FRICTION, PAD_FRICTION = 0.4, 0.1
"""The nail holds the paper, but lets its edge ride up. The pad slides along a crease."""
WIDEST, TIGHTEST, FINGER_STIFFNESS = 0.02, -0.003, 2000.0
"""Each finger's command, in metres from the middle. Past it, the fingers pinch with up to 6 N."""
LAG = 0.04
"""Seconds. Every servo's damping over its stiffness."""
CAMERA = np.array([0, 0.055, -0.055])
"""Where the wrist's camera is."""
ROBOT = 2
SOLID = {"contype": 1 | ROBOT, "conaffinity": ROBOT}
"""A robot's parts meet paper and the table through the first bit, and each other through this."""
PAD_CENTRE = np.array([-PAD_RADIUS, 0, PAD_LEAD - PAD_RADIUS])


def add_fingertips(
    spec: mujoco.MjSpec,
    fingers: list[mujoco.MjsBody],
    frames: list[tuple[Floats, Floats]],
    stem: float = 0.0,
) -> None:
    """`frames` are the tool frame's origin and axes in each finger's own, when they are closed.

    A `stem` of some metres joins each tip to a finger that ends further back.
    """
    for finger, (origin, axes), side in zip(fingers, frames, (1, -1), strict=True) if stem else ():
        ends = np.array([(side * PAD_RADIUS, 0, -LENGTH - back) for back in (0, stem)])
        finger.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CAPSULE,
            fromto=(origin + ends @ axes.T).ravel(),
            size=[0.9 * PAD_RADIUS, 0, 0],
            rgba=[0.3, 0.33, 0.38, 1],
            group=0,
            margin=0,
            **SOLID,
        )
    (nail_at, nail_axes), (pad_at, pad_axes) = frames
    spec.add_mesh(name="nail", uservert=(nail_at + NAIL @ nail_axes.T).ravel())
    ends = pad_at + np.array([PAD_CENTRE, PAD_CENTRE - [0, 0, LENGTH]]) @ pad_axes.T
    shared = {
        **SOLID,
        "condim": 3,
        "group": 0,
        "margin": 0,
    }
    for finger, name, friction, shape in (
        (
            fingers[0],
            "nail",
            NAIL_FRICTION,
            {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": "nail"},
        ),
        (
            fingers[1],
            "pad",
            PAD_FRICTION,
            {
                "type": mujoco.mjtGeom.mjGEOM_CAPSULE,
                "fromto": ends.ravel(),
                "size": [PAD_RADIUS, 0, 0],
            },
        ),
    ):
        # The higher priority gives it its own friction on the table too.
        finger.add_geom(
            name=name,
            friction=[friction, 0, 0],
            priority=1,
            rgba=[0.9, 0.55, 0.1, 1],
            **shared,
            **shape,
        )


def add_servo(spec: mujoco.MjSpec, joint: str, stiffness: float) -> None:
    servo = spec.add_actuator(
        spec.default, name=joint, target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT
    )
    servo.set_to_position(kp=stiffness, kv=LAG * stiffness)


def add_wrist_camera(body: mujoco.MjsBody, origin: Floats, axes: Floats) -> None:
    """Beside the fingers, looking at their tips. The tool frame is given in the body's."""
    across, back = axes[:, 0], axes @ CAMERA / np.linalg.norm(CAMERA)
    frame = [*across, *np.cross(back, across)]
    body.add_camera(name="wrist", pos=origin + axes @ CAMERA, xyaxes=frame, fovy=70)
