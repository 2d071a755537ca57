"""Keeps sleeves on their geoms, and lets those that are far from any paper sleep.

A sleeping sleeve has no ties and no contacts, and its particles lie wherever they were left.
"""

import mujoco
import numpy as np

from foldpress.arrays import Arrays, Bools, Floats, Ints
from foldpress.collision import kernels
from foldpress.physics import layout
from foldpress.physics.contact import CONTACT_RANGE
from foldpress.physics.paper import Paper
from foldpress.physics.shapes import GEOM, touches_paper
from foldpress.physics.sleeves import FREE_MASS, PAPER_BIT, PREFIX, Sleeve, pressing_geoms

BRACED_SHARE, BRACED_MASS = 0.2, (1e-3, 2e-2)
"""IPC's contact is only as stiff as what it acts on is heavy, and a blow gets through a light
sleeve. So on the paper a sleeve has this share of its body's inertia, within this range for each
particle. It never has weight."""
STRUCK_MASS = 0.1
"""That of each particle for the instants of a hammer blow, which has got through the others."""
TIE_MASS = 1.0
"""A tie is as stiff as it would be on this mass, and gives a micrometre under ten newtons."""
ADRIFT = 2e-3
"""Metres. No load stretches a tie this far, so the user must have moved one of its ends."""
ALERT = 5e-3
"""Metres. A sleeve is awake within this of the paper, and within twice a step's way beyond it."""


class Ties:
    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, sleeves: list[Sleeve], papers: list[Paper]
    ) -> None:
        self._model, self._data, self.sleeves, self._papers = model, data, sleeves, papers
        self._ties = [i for i in range(model.neq) if model.equality(i).name.startswith(PREFIX)]
        self._free, self._fixed = model.eq_obj1id[self._ties], model.eq_obj2id[self._ties]
        self.particles: Ints = model.site_bodyid[self._free]
        joints = model.body_jntadr[self.particles][:, None] + np.arange(3)
        self._qpos, self._dofs = model.jnt_qposadr[joints], model.jnt_dofadr[joints]
        self._geoms = np.array([sleeve.geom for sleeve in sleeves], dtype=np.int64)
        self._flexes = np.array([layout.flex_id(model, s.flex) for s in sleeves], dtype=np.int64)
        self._slacks = np.array([sleeve.slack for sleeve in sleeves])
        owner = {b: i for i, f in enumerate(self._flexes) for b in layout.flex_bodies(model, f)}
        self._owners = np.array([owner[body] for body in self.particles], dtype=np.int64)
        """The number of each particle's sleeve."""
        self._carriers = model.body_mocapid[model.body_rootid[model.geom_bodyid[self._geoms]]]
        self._mocaps = np.setdiff1d(self._carriers, -1)
        names = [name for paper in papers for name in paper.placement.press]
        self._pressing = np.isin(self._geoms, [g for n in names for g in pressing_geoms(model, n)])
        self._moving = np.isin(np.arange(len(sleeves)), self._owners)
        self._terrain = np.array(
            [g for g in range(model.ngeom) if _is_terrain(model, g)], dtype=np.int64
        )
        self.on_terrain = False
        """Whether paper is near a height field or a distance field, which only IPC checks."""
        mobility = model.body_invweight0[model.site_bodyid[self._fixed], 0]
        corners = model.flex_vertnum[self._flexes[self._owners]]
        self._braced = np.clip(BRACED_SHARE / np.maximum(mobility * corners, 1e-9), *BRACED_MASS)
        self._bracing: tuple[set[int], bool] = set(), False
        self.note()

    @property
    def _awake(self) -> Bools:
        """The engine's state says which are, since their ties are active."""
        asleep = self._owners[self._data.eq_active[self._ties] == 0]
        return np.asarray(np.bincount(asleep, minlength=len(self.sleeves)) == 0)

    @property
    def sleeping(self) -> Ints:
        return np.asarray(self._flexes[~self._awake])

    @property
    def waking_dofs(self) -> Ints:
        return np.asarray(self._dofs[self._awake[self._owners]])

    @property
    def slack(self) -> float:
        """The furthest that a sleeve at the paper stands off its geom."""
        return float(self._slacks[self._awake].max(initial=0))

    def force_on(self, geom: int, contact_forces: Floats) -> Floats:
        """The paper's, through the geom's sleeve."""
        return np.asarray(contact_forces[self._dofs[self._geoms[self._owners] == geom]].sum(axis=0))

    def any_of(self, flexes: set[int]) -> bool:
        """Whether there is a sleeve among some flexes. Default contact lets paper inside one."""
        return not flexes.isdisjoint(self._flexes.tolist())

    def _gaps(self, geoms: Ints) -> Floats:
        """At most each geom's distance from any paper."""
        model, data = self._model, self._data
        boxes = data.geom_xpos[geoms], data.geom_xmat[geoms], model.geom_aabb[geoms]
        gaps = [
            kernels.box_gaps(*boxes, paper.sheet.mesh.triangles, paper.layout.positions(data))
            for paper in self._papers
        ]
        return np.asarray(np.min(gaps, axis=0))

    def _places(self) -> tuple[Floats, Floats, Floats]:
        data, geoms = self._data, self._geoms
        vertices = np.concatenate([paper.layout.positions(data) for paper in self._papers])
        return data.geom_xpos[geoms], data.geom_xmat[geoms], vertices

    def _may_have_met(self, gaps: Floats, then: tuple[Floats, Floats, Floats]) -> Bools:
        """Which geoms have gone far enough, since they had these gaps, to have touched paper."""
        shifts, turns, vertices = (
            np.linalg.norm(now - before, axis=1)
            for now, before in zip(self._places(), then, strict=True)
        )
        way = shifts + turns * self._model.geom_rbound[self._geoms] + vertices.max()
        reach = CONTACT_RANGE * max(p.collision_radius_m for p in self._papers) + self._slacks
        return np.asarray(gaps + self._gaps(self._geoms) <= way + 2 * reach)

    def approaching(self, step: float) -> Bools:
        """The sleeves that should be awake in a step from the present state."""
        model, data = self._model, self._data
        mujoco.mj_kinematics(model, data)
        if not (len(self._geoms) or len(self._terrain)):
            return self._moving
        fastest = max(np.linalg.norm(p.velocities_m_s, axis=1).max() for p in self._papers)
        alert = ALERT + 2 * step * fastest + np.linalg.norm(model.opt.gravity) * step**2
        self.on_terrain = bool(len(self._terrain) and self._gaps(self._terrain).min() < alert)
        self._start = self._gaps(self._geoms), self._places()
        # One that is awake stays so a little further out, so that it does not wake in every step.
        near = self._start[0] < (1 + self._awake) * alert + self._slacks
        return np.asarray(~self._moving | (near & self._solid))

    @property
    def _solid(self) -> Bools:
        model, geoms = self._model, self._geoms
        return np.asarray((model.geom_contype[geoms] | model.geom_conaffinity[geoms]) & 1 > 0)

    def surprised(self) -> Bools:
        """The sleeves that slept through a step in which they may have been needed."""
        asleep = ~self._awake & self._solid
        return asleep & self._may_have_met(*self._start) if asleep.any() else asleep

    def wake(self, needed: Bools) -> None:
        """Wake these sleeves, and put the others to sleep."""
        data, was = self._data, self._awake
        if (needed != was).any():
            data.eq_active[self._ties] = needed[self._owners]
            self.snap(needed & ~was)
            data.qvel[self._dofs[~needed[self._owners]]] = 0
        self._model.flex_conaffinity[self._flexes] = PAPER_BIT * needed

    def brace(self, flexes: set[int], *, struck: bool = False) -> None:
        """Make these sleeves heavy enough to take a blow, and the others all but massless."""
        if len(self.particles) and (flexes, struck) != self._bracing:
            heavy = np.isin(self._flexes[self._owners], list(flexes))
            masses = np.where(heavy, STRUCK_MASS if struck else self._braced, FREE_MASS)
            layout.set_inertia(self._model, self._dofs, masses)
            self._bracing = set(flexes), struck

    def note(self) -> None:
        """Remember where the geoms are. Their kinematics must be up to date."""
        data = self._data
        self._anchors = data.site_xpos[self._fixed].copy()
        self._poses = np.hstack([data.mocap_pos, data.mocap_quat])[self._mocaps]

    def snap(self, chosen: Bools | None = None) -> None:
        """Put the particles of some sleeves, or of those awake, at their places and speeds."""
        model, data, motion = self._model, self._data, np.empty(6)
        for update in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
            update(model, data)
        for sleeve in np.flatnonzero(self._awake if chosen is None else chosen):
            own, geom = self._owners == sleeve, self._geoms[sleeve]
            places = data.site_xpos[self._fixed[own]]
            mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_GEOM, geom, motion, 0)
            turning = np.cross(motion[:3], places - data.geom_xpos[geom])
            data.qpos[self._qpos[own]] = places - model.body_pos[self.particles[own]]
            data.qvel[self._dofs[own]] = motion[3:] + turning
        mujoco.mj_kinematics(model, data)

    def begin(self, duration: float, *, restarted: bool) -> None:
        """Prepare a call of `step`.

        A joint that was set has jumped. A mocap body travels, if it presses or may meet paper.
        """
        model, data = self._model, self._data
        if not len(self.sleeves):
            return
        layout.stiffen(model, self.particles, TIE_MASS)
        model.flex_friction[self._flexes, 0] = model.geom_friction[self._geoms, 0]
        model.flex_conaffinity[self._flexes] = PAPER_BIT * self._awake
        self._goals = np.hstack([data.mocap_pos, data.mocap_quat])[self._mocaps]
        self._span, self._from = (data.time, duration), self._goals
        mujoco.mj_kinematics(model, data)
        if len(self._mocaps) and not restarted:
            at_goal, self._from = (self._gaps(self._geoms), self._places()), self._poses
            self.drive(data.time)
            mujoco.mj_kinematics(model, data)
            travels = self._carriers[self._pressing | self._may_have_met(*at_goal)]
            self._from = np.where(np.isin(self._mocaps, travels)[:, None], self._poses, self._goals)
            self.drive(data.time)
            mujoco.mj_kinematics(model, data)
        anchors, awake = data.site_xpos[self._fixed], self._awake[self._owners]
        moved = np.abs(anchors - self._anchors)[awake].max(initial=0) > 1e-9
        if moved or np.abs(anchors - data.site_xpos[self._free])[awake].max(initial=0) > ADRIFT:
            self.snap()

    def drive(self, time: float) -> None:
        """Put the mocap bodies that have sleeves where they are at a time within the call."""
        if len(self._mocaps):
            share = (time - self._span[0]) / self._span[1]
            poses, same_way = self._from.copy(), (self._from * self._goals)[:, 3:].sum(1) >= 0
            poses[~same_way, 3:] *= -1
            poses = self._goals + (1 - share) * (poses - self._goals) * (share < 1 - 1e-9)
            self._data.mocap_pos[self._mocaps] = poses[:, :3]
            self._data.mocap_quat[self._mocaps] = poses[:, 3:]

    def get_state(self) -> Arrays:
        return {"anchors": self._anchors, "poses": self._poses}

    def set_state(self, state: Arrays) -> None:
        self._anchors, self._poses = state["anchors"], state["poses"]
        self._model.flex_conaffinity[self._flexes] = PAPER_BIT * self._awake


def _is_terrain(model: mujoco.MjModel, geom: int) -> bool:
    unchecked = model.geom_type[geom] in (GEOM.mjGEOM_HFIELD, GEOM.mjGEOM_SDF)
    return unchecked and touches_paper(model, geom)
