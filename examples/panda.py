"""Two Panda grippers fold a sheet by contact alone, and the run is filmed.

Usage: python examples/panda.py [panda.mp4] [seed], after: pip install '.[robot]'
"""

import sys
from collections.abc import Iterator

from arm import film  # first, since it chooses how MuJoCo draws

# isort: split
import mujoco
import numpy as np

import foldpress
from foldpress.hands.arm import panda

FRAME_S = 1 / 30
SIDE, DEPTH = 0.2, 0.16 / np.sqrt(2)  # the sheet, and how far its corner is from the line
TIP = 0.26  # how far the fingertips are from the wrist
SHUT = -0.008  # 8 N
LEAN = -0.7  # the presser leans away from the picker, whose hand is as wide as the sheet
SCENE = """
<mujoco>
  <option integrator="discrete" timestep="0.0166667"/>
  <size memory="200M"/>
  <visual>
    <global offwidth="800" offheight="450"/>
    <quality shadowsize="0"/>
    <headlight ambient=".45 .45 .45" diffuse=".3 .3 .3" specular="0 0 0"/>
  </visual>
  <worldbody>
    <light directional="true" dir=".3 .4 -1" diffuse=".4 .4 .4" specular="0 0 0"/>
    <camera name="side" pos=".55 .2 .24" xyaxes="-.4 .92 0 -.28 -.12 .95" fovy="32"/>
    <geom name="table" type="box" pos="0 -.235 -.01" size=".3 .3 .01" rgba=".42 .5 .58 1"/>
  </worldbody>
</mujoco>"""


def add_hand(spec: mujoco.MjSpec, name: str, quat: list[float]) -> None:
    """The gripper points down from a wrist that has three slides, and a tilt at its fingertips."""
    wrist = spec.worldbody.add_body(name=name, mass=0.5, inertia=[1e-3] * 3, explicitinertial=True)
    slide, hinge = mujoco.mjtJoint.mjJNT_SLIDE, mujoco.mjtJoint.mjJNT_HINGE
    for joint, kind, axis, stiffness, damping in (
        ("x", slide, [1, 0, 0], 5000, 150),
        ("y", slide, [0, 1, 0], 5000, 150),
        ("z", slide, [0, 0, 1], 2000, 100),
        ("tilt", hinge, [1, 0, 0], 200, 10),
    ):
        wrist.add_joint(name=f"{name}/{joint}", type=kind, axis=axis)
        servo = spec.add_actuator(target=f"{name}/{joint}", trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness, kv=damping)
    arm = panda()[0]
    hand = arm.body("panda0_link7")
    arm.delete(hand.first_joint())
    hand.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
    hand.pos, hand.quat = [0, 0, 0], [np.cos(np.pi / 8), 0, 0, np.sin(np.pi / 8)]
    arm.option.timestep, arm.option.integrator = spec.option.timestep, spec.option.integrator
    arm.memory, arm.nuser_actuator = spec.memory, spec.nuser_actuator
    hand = wrist.add_frame(pos=[0, 0, TIP], quat=quat).attach_body(hand, f"{name}/")
    for body in (wrist, hand, *hand.bodies):
        body.gravcomp = 1
    for finger in hand.bodies:
        servo = spec.add_actuator(
            target=finger.first_joint().name, trntype=mujoco.mjtTrn.mjTRN_JOINT
        )
        servo.set_to_position(kp=1000)
    hand.first_site().group = 5


def build(seed: int) -> foldpress.Simulation:
    """The fold line is the x axis, and the corner to be picked up points along y, past the
    table's edge."""
    spec = mujoco.MjSpec.from_string(SCENE)
    add_hand(spec, "picker", [0, 1, 0, 0])  # its fingers close across the line
    add_hand(spec, "presser", [0, 1, 1, 0])  # and these along it
    for finger in spec.body("presser/panda0_link7").bodies:  # it has to slide along the fold
        for geom in finger.geoms:
            geom.friction[0] = 0.1
    line = [(40, 200), (200, 40)]
    sheet = foldpress.make_sheet(
        200, 200, creases_mm=[line], spacing_mm=20, curl_per_m=2, seed=seed
    )
    fingers = [
        f"{hand}/panda0_{side}finger"
        for hand in ("picker", "presser")
        for side in ("left", "right")
    ]
    pos, quat = (0, DEPTH - SIDE * np.sqrt(2), 0), (np.cos(np.pi / 8), 0, 0, np.sin(np.pi / 8))
    placed = foldpress.add_sheet(
        spec, sheet, support="table", press=fingers, pos=pos, quat=quat, back="#3f86c6"
    )
    return foldpress.Simulation(spec, placed)


class Hand:
    def __init__(self, simulation: foldpress.Simulation, number: int, start: list[float]) -> None:
        """A pose is x, y and z of the fingertips' middle, the tilt, and half the opening."""
        self._simulation, self._first, self.pose = simulation, 6 * number, np.array(start)
        self.command(self.pose)
        simulation.data.qpos[self._first : self._first + 6] = simulation.data.ctrl[
            self._first : self._first + 6
        ]

    def command(self, pose: np.ndarray) -> None:
        self.pose = pose
        self._simulation.data.ctrl[self._first : self._first + 6] = *pose, pose[4]

    def go(self, pose: list[float], seconds: float) -> Iterator[list[foldpress.Step]]:
        for between in np.linspace(self.pose, pose, round(seconds / FRAME_S) + 1)[1:]:
            self.command(between)
            yield self._simulation.step(FRAME_S)


def fold_and_press(simulation: foldpress.Simulation) -> Iterator[list[foldpress.Step]]:
    paper = simulation.papers["paper"]
    taped = paper.positions_m[:, 1] < -0.01  # the base is taped down, and nothing else is
    paper.grips.hold(taped, paper.positions_m[taped])
    picker = Hand(simulation, 0, [0, DEPTH + 0.03, 0.003, -1, 0.015])
    presser = Hand(simulation, 1, [0, 0.3, 0.05, LEAN, 0])

    # It comes at the overhanging corner from the side, and pinches it.
    yield from picker.go([0, DEPTH - 0.028, 0, -1, 0.015], 0.8)
    yield from picker.go([0, DEPTH - 0.028, 0, -1, SHUT], 0.8)
    # It carries the corner over, to where the paper between it and the line will just lie flat.
    free = DEPTH - np.linalg.norm(paper.positions_m[paper.vertex_at(200, 200)] - picker.pose[:3])
    for share in np.linspace(0, 1, 9)[1:]:
        turn, reach = share * (np.pi - 0.15), free * (1 - 0.2 * np.sin(np.pi * share))
        tilt = np.interp(share, (0, 0.7), (-1, 0.9))
        yield from picker.go([0, reach * np.cos(turn), reach * np.sin(turn), tilt, SHUT], 0.3)

    # The presser comes down behind the crest, and then slides to each end of the fold.
    def press(x: float, y: float, z: float, seconds: float) -> Iterator[list[foldpress.Step]]:
        return presser.go([x, y - 0.006, z + 0.002, LEAN, 0], seconds)

    yield from press(0, 0.02, 0.06, 0.7)
    yield from press(0, -0.03, 0.05, 0.3)
    yield from press(0, -0.025, 0.006, 0.6)
    yield from press(0, -0.008, -0.002, 0.6)
    for end in (-0.105, 0.105):
        yield from press(end, -0.008, -0.002, 1.8)
        yield from press(end, -0.008, 0.03, 0.2)
        yield from press(0, -0.008, 0.03, 0.4)
        yield from press(0, -0.008, -0.002 if end < 0 else 0.04, 0.3)
    yield from press(0, 0.2, 0.06, 0.6)
    yield from picker.go([*picker.pose[:4], 0.006], 0.4)
    yield from picker.go([0, -0.15, 0.05, 0.9, 0.006], 0.8)
    paper.grips.release()
    yield from picker.go([0, -0.2, 0.12, 0.9, 0.006], 1.2)


def main(video: str = "panda.mp4", seed: str = "0") -> None:
    simulation = build(int(seed))
    film(simulation, fold_and_press(simulation), video)


if __name__ == "__main__":
    main(*sys.argv[1:])
