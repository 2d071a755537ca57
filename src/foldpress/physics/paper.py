"""One sheet inside a running simulation."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from foldpress.arrays import Arrays, Floats, Ints, Records, nest, unnest
from foldpress.collision.proximity import box_tree
from foldpress.config.values import numbers
from foldpress.errors import SettingsError, expect
from foldpress.physics.adapting import Adapter, Change
from foldpress.physics.appearance import Canvas, Looks
from foldpress.physics.attachments import Attachments
from foldpress.physics.contact import Touch, pack_touches, unpack_touches
from foldpress.physics.episode import Episode
from foldpress.physics.external import ExternalForces
from foldpress.physics.glue import Glue
from foldpress.physics.grips import Grips, vertices_of
from foldpress.physics.laws import law_of
from foldpress.physics.memory import Memory
from foldpress.physics.readings import Energy, Readings
from foldpress.physics.scene import Placement
from foldpress.physics.stiffness import Stiffness
from foldpress.sheet.crease import SHORTEST_BEARING
from foldpress.sheet.hinges import hinge_angles
from foldpress.sheet.lines import SHARP
from foldpress.sheet.made import MadeCrease, made_creases
from foldpress.sheet.material import Material
from foldpress.sheet.mesh import Mesh
from foldpress.sheet.resampling import carried_shape
from foldpress.sheet.sheet import Sheet

ForceLaw = Callable[[Floats, Floats, Floats], Floats]


class Paper(ABC):
    """A sheet in a `Simulation`. Arrays follow `sheet.mesh`: its `points` and its `hinges`.

    A hinge is an edge between two triangles. `grips` hold vertices, `touches` say what each presser
    did, and `force_law` may be set to a function of the positions in metres, the velocities in m/s
    and the rest angles in radians, which gives the newtons on each vertex.

    >>> corner = paper.vertex_at(0, 80)
    >>> paper.grips.hold([corner], [[0, 0.07, 0.02]])
    >>> steps = simulation.step(0.3)
    >>> float(paper.positions_m[corner, 2].round(2)), bool(paper.remembered_deg.any())
    (0.02, False)
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        placement: Placement,
        reconcile: Callable[[], object],
    ) -> None:
        """`reconcile` makes good what MuJoCo's own functions have done to the sheet."""
        self.name, self.sheet, self.placement = placement.name, placement.sheet, placement
        self._model, self._data, self._reconcile = model, data, reconcile
        mesh, material = self.sheet.mesh, self.sheet.material
        self.all_bodies: Ints = model.body(f"{self.name}/0").id + np.arange(
            self.sheet.most_vertices
        )
        """With those that an adaptive mesh has in reserve."""
        self.stiffness = Stiffness(mesh, material)
        self.memory = Memory(mesh, material, law_of(material, mesh.sharp, self.sheet.scores))
        self.glue, self.attachments = Glue(self.sheet), Attachments(data)
        self.grips, self._radius = Grips(mesh, len(self.all_bodies)), material.collision_radius
        self.touches = self._untouched()
        """What each presser did in the last accepted step."""
        self.force_law: ForceLaw | None = None
        """If set, replaces the built-in forces: (positions, velocities, rest angles) -> forces."""
        if material.forces == "external":
            self.force_law = ExternalForces(self.sheet)
        lattice = self.sheet.lattice
        self.adapter = Adapter(mesh, lattice, material.collision_radius) if lattice else None
        self._canvas = Canvas(model, self.name, self.sheet) if self.adapter else None
        self._looks = Looks(model, self.name)
        self._drawn: Mesh | None = None
        self._tree: Ints | None = None
        self._fresh = self._own_state()
        self.first = Episode(
            placement.pos, placement.rotation, 1, 1, material.friction, self.sheet.seed
        )
        self._episode: Episode | None = None

    @property
    def bodies(self) -> Ints:
        """MuJoCo's number for the body at each vertex."""
        return self.all_bodies[: len(self.sheet.mesh.points)]

    @property
    def positions_m(self) -> Floats:
        """The vertices in the world frame (N x 3)."""
        self._reconcile()
        return self.positions.copy()

    @property
    def velocities_m_s(self) -> Floats:
        """Those of the vertices, in the world frame (N x 3)."""
        self._reconcile()
        return self.velocities.copy()

    @property
    def angles_deg(self) -> Floats:
        """Each hinge's angle: 0 when flat, and positive for a valley seen from the front."""
        self._reconcile()
        return np.degrees(self.memory.angles)

    @property
    def remembered_deg(self) -> Floats:
        """Each hinge's remembered angle, 0 where it has none."""
        self._reconcile()
        return np.degrees(self.memory.remembered)

    @property
    def crease_angles_deg(self) -> list[float]:
        """The median size of the angles along each declared line, or else each crease made."""
        if self.adapter:
            return [crease.angle_deg for crease in self.made_creases]
        mesh = self.sheet.mesh
        sizes = np.abs(mesh.by_segment(self.angles_deg))
        return [float(np.median(sizes[mesh.segments[hinges]])) for hinges in self.sheet.creases]

    @property
    def moments_n_m(self) -> Floats:
        """The elastic moment about each hinge. A positive one holds it in a valley."""
        return self.readings().hinge_moments

    @property
    def crease_moments_n_m(self) -> list[float]:
        """The whole moment that holds each line of `crease_angles_deg` at its angle.

        It is positive if the line would spring open, and negative if it would close further.
        """
        return self.readings().crease_moments

    @property
    def energy_j(self) -> Energy:
        """The elastic energy of its `bending`, `creases` and `membrane`, and its `kinetic` one."""
        return self.readings().energy

    @property
    def made_creases(self) -> list[MadeCrease]:
        """The straight creases that the paper remembers, wherever they are, from the longest."""
        self._reconcile()
        mesh, memory = self.sheet.mesh, self.memory
        return made_creases(mesh.sharp, memory.segment_angles, mesh.by_segment(memory.remembered))

    @property
    def bonded(self) -> list[float]:
        """For each patch of glue, the share of it that holds."""
        return self.glue.shares

    @property
    def collision_radius_m(self) -> float:
        """The distance that its layers keep between their mid-surfaces. It can be set."""
        return self._radius

    @collision_radius_m.setter
    def collision_radius_m(self, radius: float) -> None:
        self._radius = float(radius)

    @property
    def episode(self) -> Episode:
        return self._episode or self.first

    @property
    def tree(self) -> Ints:
        """A tree of boxes over its triangles, for casting rays."""
        if self._tree is None:
            self._tree = box_tree(self.sheet.mesh.flat[self.sheet.mesh.triangles].mean(axis=1))
        return self._tree

    def vertex_at(self, x_mm: float, y_mm: float) -> int:
        """The number of the vertex that is nearest to a point.

        Args:
            x_mm, y_mm: The point, on the flat sheet.

        >>> sheet.mesh.points[paper.vertex_at(60, 80)].round(3).tolist()
        [0.06, 0.08]
        """
        offsets = self.sheet.mesh.points - numbers("x_mm and y_mm", [x_mm, y_mm]) / 1000
        return int(np.linalg.norm(offsets, axis=1).argmin())

    def attach(self, vertices: ArrayLike, body: str) -> None:
        """Fix some vertices to a body as they lie now, so that each moves and bears on the other.

        One row of vertices makes a hinge, and two make a clamp. A reset undoes it.

        Args:
            vertices: Their numbers, or a mask.
            body: The body's name, such as "world".

        >>> paper.attach(paper.positions_m[:, 1] < 0.011, "world")  # as if taped down
        """
        expect("body", body, str, "the name of a body")
        found = mujoco.mj_name2id(self._model, mujoco.mjtObj.mjOBJ_BODY, body)
        if found < 0:
            raise SettingsError(f"body: the scene has no body called {body!r}")
        if found in self.all_bodies:
            raise SettingsError(f"body: {body!r} only shows where a vertex is, and bears no force")
        chosen = np.unique(vertices_of(vertices, len(self.sheet.mesh.points)))
        if not len(chosen):
            raise SettingsError("vertices: names no vertex")
        positions = self.positions_m[chosen]
        mujoco.mj_kinematics(self._model, self._data)
        self.attachments.add(self.sheet.mesh.points[chosen], positions, found)

    def detach(self, body: str | None = None) -> None:
        """Undo `attach`.

        Args:
            body: The name of the body to come off, or else it comes off all.

        >>> paper.attach([0], "world")
        >>> paper.detach("world")
        """
        expect("body", body, str | None, "the name of a body")
        self._reconcile()
        own = [body in (None, self._model.body(one).name) for one in self.attachments.bodies]
        if body is not None and not any(own):
            raise SettingsError(f"body: {self.name!r} is attached to no body called {body!r}")
        self.attachments.remove(self.attachments.places[own])

    def as_sheet(self) -> Sheet:
        """The sheet as it is now, to be judged, saved, or added to another scene at any pose.

        >>> paper.as_sheet().positions.shape == paper.positions_m.shape
        True
        """
        positions, place, grips = self.positions_m, self.episode, self.grips.get_state()
        grips["targets"] = (grips["targets"] - place.pos) @ place.rotation
        state = {
            "positions": (positions - place.pos) @ place.rotation,
            "velocities": self.velocities_m_s @ place.rotation,
            **self._contact_state(),
            **self._own_state(),
            **nest("grips", grips),
        }
        return replace(self.sheet, state=state)

    # Each solver keeps the vertices in its own way.

    @property
    @abstractmethod
    def positions(self) -> Floats:
        """As they are within a step. They are not to be written to."""

    @property
    @abstractmethod
    def velocities(self) -> Floats: ...

    @abstractmethod
    def place(self, positions: Floats, velocities: Floats) -> None: ...

    @abstractmethod
    def is_at_origins(self) -> bool:
        """Whether MuJoCo's data has the vertices' bodies where `mj_resetData` puts them."""

    def shown_shape(self) -> Floats | None:
        """What MuJoCo's data has in place of `positions`, if that is anything else."""
        return None

    @abstractmethod
    def note(self) -> None:
        """Bring MuJoCo's data up to date, and remember it."""

    @abstractmethod
    def recall(self) -> None:
        """Put back what `note` has remembered."""

    @abstractmethod
    def _take_material(self) -> None:
        """After a change of the mesh, or of the episode."""

    @abstractmethod
    def membrane_energy(self) -> float: ...

    def _take_memory(self) -> None:  # noqa: B027
        """After a change of what the crease law says."""

    def _contact_state(self) -> Arrays:
        """What the solver would like a sheet to bring along to another scene."""
        return {}

    # What follows is for the simulation.

    @property
    def membrane_shares(self) -> Floats:
        """Each triangle's share of the paper's stiffness in its plane."""
        return self.stiffness.shares(self.memory.creasing.made)

    @property
    def bending(self) -> Floats:
        """Each triangle's moments on its sides per angle of each."""
        return self.episode.stiffness_scale * self.stiffness.bending(self.memory.creasing.stiffness)

    def begin(self, episode: Episode) -> None:
        """Become the sheet that was added to the scene, with these changes."""
        self._vary(episode)
        if self.sheet.mesh is not self.placement.sheet.mesh:
            self._lay_on(self.placement.sheet.mesh)
        state, pos, rotation = self.placement.sheet.state, episode.pos, episode.rotation
        self.touches = self._untouched()
        self.squeeze: Floats = np.zeros(len(self.sheet.mesh.sharp.hinges))
        """That on each segment in the last step, in N/m."""
        self.collision_radius_m = self.sheet.material.collision_radius
        fresh = {key: values for key, values in self._fresh.items() if key != "memory/lean"}
        memory, grips = (unnest(part, fresh | state) for part in ("memory", "grips"))
        self._set_extras(fresh | state)
        self.attachments.set_state({})
        positions = state["positions"] if state else self.sheet.lying
        velocities = state["velocities"] if state else np.zeros_like(positions)
        self.place(pos + positions @ rotation.T, velocities @ rotation.T)
        self.grips.set_state(
            {**grips, "targets": pos + grips["targets"] @ rotation.T}, self.sheet.mesh
        )
        self.memory.set_state(memory)
        self._take_memory()

    def _vary(self, episode: Episode) -> None:
        if self._episode is episode:
            return
        self._episode = episode
        material = episode.varied(self.placement.sheet.material)
        if material.crease != self.sheet.material.crease:
            self.memory.take_law(self._given, self.sheet.scores)
        if self.adapter:
            self.adapter.radius = material.collision_radius
        self._looks.vary(self._model, episode.thickness_scale, episode.front, episode.back)
        changed = material != self.sheet.material
        self.sheet = replace(self.sheet, material=material, seed=episode.seed)
        self.memory.curl[:] = self.sheet.curl_angles
        self._weigh()
        if changed and isinstance(self.force_law, ExternalForces):
            self.force_law = ExternalForces(self.sheet)

    def _weigh(self) -> None:
        self.masses: Floats = self.sheet.material.areal_density * self.sheet.mesh.vertex_areas
        self._take_material()

    @property
    def _given(self) -> Material:
        """The material as it was added to the scene, under this episode's law."""
        return self.episode.creasing(self.placement.sheet.material)

    def _untouched(self) -> tuple[Touch, ...]:
        return tuple(Touch(name, np.zeros(3)) for name in self.placement.press)

    def get_state(self) -> Arrays:
        return {
            "radius": np.array(self.collision_radius_m),
            **nest("episode", {key: np.asarray(v) for key, v in vars(self.episode).items()}),
            **nest("touches", pack_touches(self.touches, len(self.memory.angles))),
            **self._own_state(),
            **nest("attachments", self.attachments.get_state()),
            "reached": self.grips.reached,
            "positions": self.positions,
            "velocities": self.velocities,
            **(nest("mesh", self.sheet.mesh.stored()) if self.adapter else {}),
        }

    def _own_state(self) -> Arrays:
        state = nest("memory", self.memory.get_state()) | nest("grips", self.grips.get_state())
        state |= nest("adapter", self.adapter.get_state()) if self.adapter else {}
        return state | nest("glue", self.glue.get_state())

    def _set_extras(self, state: Arrays) -> None:
        self.glue.set_state(unnest("glue", state))
        if self.adapter:
            self.adapter.set_state(unnest("adapter", state), self.sheet.mesh)
            self.sheet = replace(self.sheet, creases=self.adapter.lines.hinges)

    def wanted_change(self, contacts: Callable[[], Records], *, touched: bool) -> Change | None:
        """That which an adaptive mesh needs, to follow the folds that are being made.

        It is `touched` if a moving solid is in contact with it, and `contacts` gives those.
        """
        if not self.adapter:
            return None
        handled = touched or bool(len(self.grips.held) or len(self.attachments))
        return self.adapter.wanted(
            self.positions, self.memory, self.bending_energy, contacts, handled=handled
        )

    def readings(self) -> Readings:
        self._reconcile()
        return Readings(self)

    def bending_energy(self) -> float:
        return Readings(self).bending_energy

    def take_mesh(self, change: Change) -> None:
        """Put the vertices of another mesh on the present surface, and carry the memory over.

        This replaces what it changes, so that it can be tried on a shallow copy.
        """
        assert self.adapter, "no other mesh changes"
        old, mesh, memory = self.sheet.mesh, change.lines.mesh, self.memory
        sharp = np.append(memory.segment_angles * (self.adapter.lines.layers == SHARP), 0)
        positions = carried_shape(old, self.positions, mesh, sharp[change.sources])
        velocities = old.sample(self.velocities, mesh.points)
        self._lay_on(mesh)
        self.place(positions, velocities)
        self.memory.carry_over(memory, change.sources, hinge_angles(positions, mesh.hinges))

    def keep_mesh(self, change: Change) -> None:
        """Go on for good with the mesh that has been taken."""
        assert self.adapter, "no other mesh changes"
        self.grips.carry_over(self.sheet.mesh)
        self.adapter.take(change, self.memory.segment_angles, self.bending_energy())
        self.sheet = replace(self.sheet, creases=change.lines.hinges)

    def show(self, copy: mujoco.MjModel | None = None) -> None:
        """Bind the skins of an adaptive sheet to its mesh, here or in a `copy` of the model."""
        if self._canvas and (copy or self._drawn is not self.sheet.mesh):
            self._canvas.draw(copy or self._model, self.sheet.mesh, self.sheet.creases)
            self._drawn = self._drawn if copy else self.sheet.mesh

    def _lay_on(self, mesh: Mesh) -> None:
        """It has no shape and no memory there as yet."""
        self.sheet = replace(self.sheet, mesh=mesh)
        self.stiffness = Stiffness(mesh, self.placement.sheet.material)
        self.memory, self.squeeze = Memory(mesh, self._given), np.zeros(len(mesh.sharp.hinges))
        self.memory.curl[:], self.touches = self.sheet.curl_angles, self._untouched()
        self._tree = None
        self._weigh()
        if isinstance(self.force_law, ExternalForces):
            self.force_law = ExternalForces(self.sheet)

    def set_state(self, state: Arrays) -> None:
        self.collision_radius_m = float(state["radius"])
        stored: dict[str, Any] = {
            k: v if v.ndim else v.item() for k, v in unnest("episode", state).items()
        }
        self._vary(Episode(**stored))
        if self.adapter and not self.sheet.mesh.same_as(
            mesh := Mesh.restored(unnest("mesh", state))
        ):
            self._lay_on(mesh)
        self._set_extras(state)
        self.attachments.set_state(unnest("attachments", state))
        self.memory.set_state(unnest("memory", state))
        self._take_memory()
        self.place(state["positions"].copy(), state["velocities"].copy())
        self.grips.set_state(unnest("grips", state), self.sheet.mesh)
        self.grips.reached = state["reached"]
        self.touches = unpack_touches(self.placement.press, unnest("touches", state))

    def measure_angles(self) -> None:
        self.memory.follow(hinge_angles(self.positions, self.sheet.mesh.hinges))

    def accept(
        self, touches: tuple[Touch, ...], squeeze: Floats, loads: Floats, step: float
    ) -> int:
        """Take in an accepted `step` whose angles are measured, and count the memory's changes.

        `squeeze` is the pressers' on each segment in N/m, and `loads` has all contacts' newtons
        on each vertex. The law is that of the paper as it was added, and a stiffer one needs more.
        """
        self.touches, mesh = touches, self.sheet.mesh
        if self.grips.squeezing:  # each side of a crease bears its own weights, and those above
            wings = loads[mesh.triangles[~mesh.in_band]].sum(axis=1)
            borne = wings[mesh.sharp.hinge_triangles].min(axis=1) / 2
            lengths = np.maximum(SHORTEST_BEARING, mesh.sharp.hinge_lengths)
            squeeze = squeeze + self.memory.creasing.made * borne / lengths
        self.squeeze = squeeze
        if self.adapter:
            self.adapter.passed(step)
        changes = self.memory.update(squeeze / self.episode.stiffness_scale, step)
        self._take_memory()
        return changes
