"""A table with a sheet under a clamp, and two hands that take actions."""

from collections.abc import Sequence

import mujoco
import numpy as np
import shapely
from scipy.spatial.transform import Rotation

from foldpress.arrays import Arrays, Floats
from foldpress.config.hands import HandsKind
from foldpress.origami.sequence import Motion
from foldpress.physics.guard import ContactMode
from foldpress.physics.scene import add_sheet
from foldpress.physics.simulation import Simulation
from foldpress.robots.fingertips import NO_PAPER, TIGHTEST, WIDEST
from foldpress.robots.hands import NAMES, add_hands
from foldpress.sheet.sheet import Sheet

CONTROL_S, STEP_S = 1 / 30, 1 / 60
STRIDE, TURN = 0.006, 0.1
"""Metres and radians, along and about each axis, that the largest action moves a hand's command."""
LEAD, STEEPEST = 0.012, np.radians(60)
"""A command stays within these metres of its hand, which bounds the force, and within this angle
of pointing down."""
MARGIN, HIGHEST = 0.12, 0.2
"""Metres that the hands may go beyond the sheet, and above the table."""
CURL = 1.5
"""Per metre. It lifts the corner of a small sheet by a millimetre or so."""
CLAMP_WIDTH, CLAMP_THICKNESS, CLAMP_FORCE, CLAMP_CLEARANCE = 0.012, 6e-4, 4.0, 0.045
"""A strip of spring steel, in metres and newtons, and how far it keeps from the lines if it can.
It is so thin that a flap may land on it."""
PRESSERS = (*(f"{hand}/{tip}" for hand in NAMES[::-1] for tip in ("pad", "nail")), "clamp")


def clamp_for(motions: Sequence[Motion]) -> tuple[Floats, float, float]:
    """Its middle, its turn and its length, on the paper that the first valley folds leave in place."""
    folds = [motions[0]]
    folds += [
        one for i, one in enumerate(motions[1:]) if all(m.kind == "fold" for m in motions[: i + 2])
    ]
    still = max((f.footprint for f in folds[-1].after.facets if not f.carried_by), key=shapely.area)
    corners = shapely.get_coordinates(still)
    for line in (one.line for one in folds):
        keep = min(CLAMP_CLEARANCE, -0.6 * line.offset(corners).min())
        allowed = line.point(np.array([-9, 9, 9, -9]), np.array([-keep, -keep, -9, -9]))
        still = rest if (rest := still & shapely.Polygon(allowed)).area else still
    middle, outward = (
        shapely.get_coordinates(still.centroid)[0],
        sum(one.line.outward for one in folds),
    )
    turn = (
        np.arctan2(*(outward if np.linalg.norm(outward) > 0.1 else folds[0].line.outward)[::-1])
        + np.pi / 2
    )
    along = np.array([np.cos(turn), np.sin(turn)])
    return (
        middle,
        float(turn),
        0.7 * (still & shapely.LineString([middle - 9 * along, middle + 9 * along])).length,
    )


def add_clamp(spec: mujoco.MjSpec, motions: Sequence[Motion], height: float) -> None:
    middle, turn, length = clamp_for(motions)
    mount = spec.worldbody.add_body(
        name="mount", mocap=True, pos=[*middle, 0], quat=[np.cos(turn / 2), 0, 0, np.sin(turn / 2)]
    )
    clamp = mount.add_body(
        pos=[0, 0, height + CLAMP_THICKNESS / 2],
        mass=CLAMP_FORCE / 9.81,
        inertia=[1e-4] * 3,
        explicitinertial=True,
    )
    clamp.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=[0, 0, 1], damping=20)
    size = np.array([length, CLAMP_WIDTH, CLAMP_THICKNESS]) / 2
    clamp.add_geom(
        name="clamp", type=mujoco.mjtGeom.mjGEOM_BOX, size=size, rgba=[0.6, 0.62, 0.66, 1]
    )


class Cell:
    """All that changes is in `simulation`, so its state is the whole cell's."""

    def __init__(
        self,
        sheet: Sheet,
        hands: HandsKind,
        motions: Sequence[Motion],
        step: float = STEP_S,
        contact: ContactMode = "ipc_retry",
        max_halvings: int = 6,
    ) -> None:
        spec, corners = mujoco.MjSpec(), motions[0].before.outline
        spec.option.integrator, spec.option.timestep = mujoco.mjtIntegrator.mjINT_DISCRETE, step
        spec.memory, self.middle = (100 + len(sheet.mesh.points) // 2) << 20, corners.mean(axis=0)
        self._low = np.append(corners.min(axis=0) - MARGIN, -0.003)
        self._high = np.append(corners.max(axis=0) + MARGIN, HIGHEST)
        _furnish(spec, self.middle, float(np.ptp(corners, axis=0).max()))
        self.hands = add_hands(spec, hands, self.middle)
        add_clamp(spec, motions, 2 * sheet.material.collision_radius)
        placed = add_sheet(spec, sheet, support="table", press=PRESSERS, back="#3f86c6")
        self.simulation = Simulation(spec, placed, contact=contact, max_halvings=max_halvings)
        self.paper, each = self.simulation.papers["paper"], self.hands[0].count + 2
        self._arms = [slice(k * each, (k + 1) * each - 2) for k in range(2)]
        self._tools = [self.simulation.model.site(f"{name}/tool").id for name in NAMES]
        self._mount = (
            self.simulation.data.mocap_pos[0].copy(),
            self.simulation.data.mocap_quat[0].copy(),
        )

    def begin(
        self,
        random: np.random.Generator,
        shift: Floats | None = None,
        turn: float = 0.0,
        **paper: float,
    ) -> None:
        """Reset the sheet, turned about its middle and shifted, with the hands somewhere above it."""
        simulation, data, rotation = (
            self.simulation,
            self.simulation.data,
            Rotation.from_euler("z", turn),
        )
        middle = np.append(self.middle, 0)
        pos = (
            middle - rotation.apply(middle) + np.append(np.zeros(2) if shift is None else shift, 0)
        )
        quat = np.roll(rotation.as_quat(), 1)
        simulation.reset(
            pos=pos.tolist(), quat=quat.tolist(), seed=int(random.integers(2**31)), **paper
        )  # type: ignore[arg-type]
        data.mocap_pos[0] = pos + rotation.apply(self._mount[0])
        mujoco.mju_mulQuat(data.mocap_quat[0], quat, self._mount[1])
        for hand, arm, side in zip(self.hands, self._arms, (-1, 1), strict=True):
            place, joints = (
                middle + [0.12 * side, 0, 0.07] + random.uniform(-0.01, 0.01, 3),
                hand.home,
            )
            start, axes = hand.pose(joints)
            wanted = Rotation.from_matrix(
                np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1.0]]) @ axes.T
            ).as_rotvec()
            for share in np.linspace(0, 1, 12)[1:]:
                turned = Rotation.from_rotvec(share * wanted).as_matrix() @ axes
                joints = hand.joints(start + share * (place - start), turned, joints)
            data.qpos[arm] = data.ctrl[arm] = joints
        mujoco.mj_kinematics(simulation.model, data)

    def act(self, action: Floats) -> None:
        """For each hand, a shift, a turn about the world's axes, and the opening, each from -1 to 1."""
        data = self.simulation.data
        parts = np.nan_to_num(np.asarray(action, dtype=float)).clip(-1, 1).reshape(2, 7)
        for hand, arm, tool, part in zip(self.hands, self._arms, self._tools, parts, strict=True):
            position, axes = hand.pose(data.ctrl[arm])
            now = data.site_xpos[tool]
            position = np.clip(position + STRIDE * part[:3], now - LEAD, now + LEAD).clip(
                self._low, self._high
            )
            turned = Rotation.from_rotvec(TURN * part[3:6]).as_matrix() @ axes
            if -turned[2, 2] > min(np.cos(STEEPEST), -axes[2, 2]):
                axes = turned
            data.ctrl[arm] = hand.joints(position, axes, data.ctrl[arm])
            data.ctrl[arm.stop : arm.stop + 2] = np.interp(part[6], (-1, 1), (TIGHTEST, WIDEST))

    def observe(self) -> Arrays:
        """docs/robots.md describes the keys."""
        data, count = self.simulation.data, self._arms[1].stop + 2
        actual, commanded = [], []
        for hand, arm, tool in zip(self.hands, self._arms, self._tools, strict=True):
            position, axes = hand.pose(data.ctrl[arm])
            commanded.append([*position, *axes.ravel(), data.ctrl[arm.stop]])
            actual.append(
                [
                    *data.site_xpos[tool],
                    *data.site_xmat[tool],
                    data.qpos[arm.stop : arm.stop + 2].mean(),
                ]
            )
        return {
            "hands": np.array(actual),
            "commands": np.array(commanded),
            "joints": data.qpos[:count].copy(),
            "joint_speeds": data.qvel[:count].copy(),
            "forces_n": np.array([t.force_n for t in self.paper.touches[3::-1]]).reshape(2, 2, 3),
            "points_m": self.paper.positions_m,
            "flat_m": self.paper.sheet.mesh.points.copy(),
        }

    @property
    def touching(self) -> bool:
        return any(touch.point_m is not None for touch in self.paper.touches[:4])


def _furnish(spec: mujoco.MjSpec, middle: Floats, size: float) -> None:
    bits, world = 1 | NO_PAPER, spec.worldbody
    world.add_geom(
        name="table",
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        size=[3, 3, 0.1],
        contype=bits,
        conaffinity=bits,
        rgba=[0.45, 0.52, 0.6, 1],
    )
    world.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=[0.3, 0.4, -1],
        diffuse=[0.4] * 3,
        specular=[0] * 3,
        castshadow=False,
    )
    light = spec.visual.headlight
    light.ambient, light.diffuse, light.specular = [0.45] * 3, [0.3] * 3, [0] * 3
    spec.visual.global_.offwidth, spec.visual.global_.offheight = 1280, 960
    spec.stat.extent = 1.0
    world.add_camera(
        name="front",
        pos=[middle[0], middle[1] - 2.6 * size, 2.1 * size],
        xyaxes=[1, 0, 0, 0, 0.56, 0.83],
        fovy=38,
    )
