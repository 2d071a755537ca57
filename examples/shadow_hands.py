"""Two Shadow hands, with their own fingers, tendons and sensors, at the task Corner.

The model comes with Gymnasium-Robotics, which `pip install '.[robot]'` installs.
"""

import sys
import time
from importlib.util import find_spec
from pathlib import Path
from xml.sax.saxutils import quoteattr

import gymnasium
import mujoco
import numpy as np

import foldpress.envs  # noqa: F401

TABLE = """<mujoco><option timestep="0.0167"/><worldbody>
  <light type="directional" dir=".3 .4 -1" castshadow="false"/>
  <geom name="table" type="plane" size="1 1 .1" rgba=".45 .52 .6 1"/>
</worldbody></mujoco>"""


def hand() -> mujoco.MjSpec:
    """Palm down, with its fingers along y, on three slides."""
    package = find_spec("gymnasium_robotics")
    assert package and package.origin
    assets = Path(package.origin).parent / "envs/assets"
    meshes, textures, shared, looks, robot = (
        quoteattr(str(assets / name))
        for name in (
            "stls/hand",
            "textures",
            *(f"hand/{n}.xml" for n in ("shared", "shared_asset", "robot")),
        )
    )
    spec = mujoco.MjSpec.from_string(
        f'<mujoco><compiler angle="radian" meshdir={meshes} texturedir={textures}/>'
        f"<include file={shared}/><asset><include file={looks}/></asset>"
        f"<worldbody><include file={robot}/></worldbody></mujoco>"
    )
    mount = spec.worldbody.first_body()
    mount.pos, mount.alt.type, mount.quat = (
        [0, 0, 0],
        mujoco.mjtOrientation.mjORIENTATION_QUAT,
        [0, 0, 1, 1],
    )
    for name, axis in zip("xyz", np.eye(3), strict=True):
        mount.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis, damping=1500)
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=3000, kv=0)
        servo.ctrlrange, servo.ctrllimited = [-0.04, 0.04], True
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    return spec


def scene() -> mujoco.MjSpec:
    spec = mujoco.MjSpec.from_string(TABLE)
    for name, x in (("left", -0.065), ("right", 0.065)):
        own = hand()
        for key in ("njmax", "nconmax", *(key for key in dir(own) if key.startswith("nuser_"))):
            setattr(own, key, getattr(spec, key))
        own.option.timestep = spec.option.timestep
        spec.attach(own, prefix=f"{name}/", frame=spec.worldbody.add_frame(pos=[x, -0.37, 0.085]))
    return spec


def main(actions: int = 5000) -> tuple[int, int]:
    env = gymnasium.make("foldpress/Corner-v1", scene=scene())
    env.reset(seed=0)
    env.action_space.seed(0)
    faults, touches, started = 0, 0, time.process_time()
    for _ in range(actions):
        seen, _, terminated, truncated, info = env.step(env.action_space.sample())
        faults, touches = faults + bool(info["fault"]), touches + bool(seen["forces_n"].any())
        if terminated or truncated:
            env.reset()
    pace = actions / 30 / (time.process_time() - started)
    print(
        f"{actions} random actions, {touches} on the paper, {faults} faults, {pace:.1f} × real time"
    )
    return faults, touches


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
