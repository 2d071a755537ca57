"""One sheet inside a running simulation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import mujoco
import numpy as np

from foldpress.arrays import Arrays, Floats, Ints, nest, unnest
from foldpress.collision.proximity import box_tree
from foldpress.config.values import numbers
from foldpress.physics.adapting import Adapter, Change
from foldpress.physics.appearance import Canvas
from foldpress.physics.contact import Touch, pack_touches, unpack_touches
from foldpress.physics.external import ExternalForces
from foldpress.physics.glue import Glue
from foldpress.physics.grips import Grips
from foldpress.physics.laws import law_of
from foldpress.physics.layout import SheetLayout
from foldpress.physics.membrane import Membrane
from foldpress.physics.memory import Memory
from foldpress.physics.scene import Placement
from foldpress.sheet.crease import SHORTEST_BEARING
from foldpress.sheet.hinges import hinge_angles
from foldpress.sheet.made import MadeCrease, made_creases
from foldpress.sheet.material import Material
from foldpress.sheet.mesh import Mesh
from foldpress.sheet.sheet import Sheet

ForceLaw = Callable[[Floats, Floats, Floats], Floats]


@dataclass(frozen=True, eq=False)
class Episode:
    """How a sheet begins, which a reset may change without compiling."""

    pos: Floats
    rotation: Floats
    stiffness_scale: float
    mass_scale: float
    friction: float
    seed: int
    reference_law: bool = False
    """Whether it follows the reference's rule in place of its own law."""


class Paper:
    """A sheet in a `Simulation`. Arrays follow `sheet.mesh`: its `points` and its `hinges`."""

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
        self.layout = SheetLayout(model, self.name, mesh)
        self.layout.set_material(material)
        self.memory = Memory(mesh, material, law_of(material, mesh.sharp, self.sheet.scores))
        self.glue = Glue(model, data, self.layout, self.name, self.sheet)
        self.grips, self.membrane = Grips(self.layout), Membrane(self.layout)
        self.touches = self._untouched()
        """What each presser did in the last accepted step."""
        self.force_law: ForceLaw | None = None
        """If set, replaces the engine's forces: (positions, velocities, rest angles) -> forces."""
        if material.forces == "external":
            self.force_law = ExternalForces(self.sheet)
        self.adapter = Adapter(mesh) if self.sheet.adaptive else None
        self._canvas = Canvas(model, self.name, mesh) if self.adapter else None
        self._drawn: tuple[Mesh, int] | None = None
        self._fresh = self._own_state()
        self.first = Episode(
            placement.pos, placement.rotation, 1, 1, material.friction, self.sheet.seed
        )
        self._episode: Episode | None = None
        if self.adapter:  # so that going back to this mesh gives the very same numbers
            self.layout.reshape(
                mesh, material, placement.pos + self.sheet.lying @ placement.rotation.T
            )
        self.begin(self.first)

    @property
    def positions_m(self) -> Floats:
        """The vertices in the world frame (N x 3)."""
        self._reconcile()
        return self.layout.positions(self._data)

    @property
    def velocities_m_s(self) -> Floats:
        return np.asarray(self._data.qvel[self.layout.dofs])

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
        return float(self._model.flex_radius[self.layout.flex])

    @collision_radius_m.setter
    def collision_radius_m(self, radius: float) -> None:
        self._model.flex_radius[self.layout.flex] = radius

    @property
    def episode(self) -> Episode:
        return self._episode or self.first

    @cached_property
    def tree(self) -> Ints:
        """A tree of boxes over its triangles, for casting rays."""
        return box_tree(self.sheet.mesh.flat[self.sheet.mesh.triangles].mean(axis=1))

    def vertex_at(self, x_mm: float, y_mm: float) -> int:
        """The vertex that is nearest to a point of the flat sheet."""
        offsets = self.sheet.mesh.points - numbers("x_mm and y_mm", [x_mm, y_mm]) / 1000
        return int(np.linalg.norm(offsets, axis=1).argmin())

    def as_sheet(self) -> Sheet:
        """The sheet as it is now, to be added to another scene at any pose."""
        positions, place, grips = self.positions_m, self.episode, self.grips.get_state()
        grips["targets"] = (grips["targets"] - place.pos) @ place.rotation
        state = {
            "positions": (positions - place.pos) @ place.rotation,
            "velocities": self.velocities_m_s @ place.rotation,
            **self.layout.get_contact_state(self._data),
            **self._own_state(),
            **nest("grips", grips),
        }
        return replace(self.sheet, state=state)

    # What follows is for the simulation.

    def begin(self, episode: Episode) -> None:
        """Become the sheet that was added to the scene, with these changes."""
        self._vary(episode)
        self._reshape(self.placement.sheet.mesh.points)
        data, layout, state = self._data, self.layout, self.placement.sheet.state
        pos, rotation = episode.pos, episode.rotation
        self.touches = self._untouched()
        self.turns: Floats = np.zeros(len(layout.bodies))
        """How often each vertex has turned back of late."""
        memory, grips = (unnest(part, state or self._fresh) for part in ("memory", "grips"))
        self._set_tracks(state or self._fresh)
        positions = state["positions"] if state else self.sheet.lying
        data.qpos[layout.qpos] = pos + positions @ rotation.T - layout.origins
        data.qvel[layout.dofs] = state["velocities"] @ rotation.T if state else 0
        if state:
            layout.set_contact_state(data, state)
        self.grips.set_state({**grips, "targets": pos + grips["targets"] @ rotation.T})
        self.memory.set_state(memory)
        self.write_memory()

    def _vary(self, episode: Episode) -> None:
        before, self._episode = self._episode, episode
        if before is episode:
            return
        given = self._given
        if before and before.reference_law != episode.reference_law:
            self.memory.reshape(self.sheet.mesh, given)
        material = replace(
            given,
            rigidity=given.rigidity * episode.stiffness_scale,
            membrane_stiffness=given.membrane_stiffness * episode.stiffness_scale,
            areal_density=given.areal_density * episode.mass_scale,
            friction=episode.friction,
        )
        changed = material != self.sheet.material
        self.sheet = replace(self.sheet, material=material, seed=episode.seed)
        self.memory.curl = self.sheet.curl_angles
        self.layout.vary(episode.stiffness_scale, episode.mass_scale, episode.friction)
        if changed and isinstance(self.force_law, ExternalForces):
            self.force_law = ExternalForces(self.sheet)

    @property
    def _given(self) -> Material:
        """The material as it was added to the scene, under this episode's law."""
        material = self.placement.sheet.material
        return replace(material, crease=None) if self.episode.reference_law else material

    def _untouched(self) -> tuple[Touch, ...]:
        return tuple(Touch(name, np.zeros(3)) for name in self.placement.press)

    def get_state(self) -> Arrays:
        return {
            "radius": np.array(self.collision_radius_m),
            **nest("episode", {key: np.asarray(v) for key, v in vars(self.episode).items()}),
            **nest("touches", pack_touches(self.touches, len(self.memory.angles))),
            **self._own_state(),
            "reached": self.grips.reached,
            "turns": self.turns,
            **({"points": self.sheet.mesh.points} if self.adapter else {}),
        }

    def _own_state(self) -> Arrays:
        tracks = nest("adapter", self.adapter.get_state()) if self.adapter else {}
        tracks |= {"stiffening": self.membrane.stiffening} | nest("glue", self.glue.get_state())
        return (
            nest("memory", self.memory.get_state()) | nest("grips", self.grips.get_state()) | tracks
        )

    def _set_tracks(self, state: Arrays) -> None:
        self.membrane.stiffening = state["stiffening"]
        self.glue.set_state(unnest("glue", state))
        if self.adapter:
            self.adapter.set_state(unnest("adapter", state))
            self.sheet = replace(self.sheet, creases=self.adapter.hinges)

    def changes(self) -> Iterator[Change]:
        """The changes of an adaptive mesh that are worth trying now, from the largest down."""
        if self.adapter:
            memory, shape = self.memory, (self.layout.positions(self._data), self.velocities_m_s)
            remembers = memory.remembered != 0
            yield from self.adapter.changes(
                self.sheet.mesh, *shape, memory.angles, remembers, self.grips.held
            )

    def change(self, change: Change | None) -> None:
        """Make one of the `changes`, or none."""
        if change:
            self._reshape(change.mesh.points)
            self._data.qpos[self.layout.qpos] = change.positions - self.layout.origins
            self._data.qvel[self.layout.dofs] = change.velocities
            self.memory.follow(hinge_angles(change.positions, change.mesh.hinges))
            self.write_memory()
        if self.adapter:
            self.sheet = replace(self.sheet, creases=self.adapter.hinges)

    def show(self, layout: SheetLayout | None = None) -> None:
        """Keep the pictures on an adaptive sheet in place, here or in a copy of the model."""
        mesh, count = self.sheet.mesh, sum(map(len, self.sheet.creases))
        if self._canvas and (layout or self._drawn != (mesh, count)):
            self._canvas.draw(layout or self.layout, mesh, self.sheet.creases)
            self._drawn = self._drawn if layout else (mesh, count)

    def _reshape(self, points: Floats) -> None:
        if np.array_equal(points, self.sheet.mesh.points):
            return
        self.sheet = replace(self.sheet, mesh=self.sheet.mesh.moved(points))
        mesh, place, episode = self.sheet.mesh, self.placement, self.episode
        self.layout.reshape(
            mesh, place.sheet.material, place.pos + self.sheet.lying @ place.rotation.T
        )
        self.layout.vary(episode.stiffness_scale, episode.mass_scale, episode.friction)
        self.layout.stiffen_contacts()
        self.memory.reshape(mesh, self._given)
        self.memory.curl = self.sheet.curl_angles
        if isinstance(self.force_law, ExternalForces):
            self.force_law = ExternalForces(self.sheet)

    def set_state(self, state: Arrays) -> None:
        self.collision_radius_m = float(state["radius"])
        stored: dict[str, Any] = {
            k: v if v.ndim else v.item() for k, v in unnest("episode", state).items()
        }
        self._vary(Episode(**stored))
        self._reshape(state.get("points", self.sheet.mesh.points))
        self._set_tracks(state)
        self.memory.set_state(unnest("memory", state))
        self.write_stiffness(self.layout)
        self.grips.set_state(unnest("grips", state))
        self.grips.reached, self.turns = state["reached"], state["turns"]
        self.touches = unpack_touches(self.placement.press, unnest("touches", state))

    def replace_forces(self) -> None:
        """In the passive stage, put `force_law` in the place of the flex's springs and dampers."""
        if self.force_law is not None:
            data, dofs = self._data, self.layout.dofs
            positions = self.layout.positions(data)
            forces = self.force_law(positions, self.velocities_m_s, self.memory.rest_angles)
            built_in = data.qfrc_spring[dofs] + data.qfrc_damper[dofs]
            data.qfrc_passive[dofs] += forces + self.grips.forces(positions) - built_in

    def follow_stress(self, step: float) -> bool:
        """Let the membrane take in an attempt at a step, and say whether that overshot."""
        mesh, material = self.sheet.mesh, self.sheet.material
        if not material.slack:
            return False
        bends = hinge_angles(self.layout.positions(self._data), mesh.hinges)
        return self.membrane.follow(material, self._data, step, bends * ~self.memory.creased)

    def accept(self, positions: Floats, touches: tuple[Touch, ...], step: float) -> int:
        """Take in an accepted step and update the memory. Count its changes."""
        self.touches, self.membrane.stiffening = touches, self.membrane.trial
        self.memory.follow(hinge_angles(positions, self.sheet.mesh.hinges))
        changes = self.memory.update(self._squeeze(), step)
        self.write_memory()
        self.glue.accept(positions, step)
        return changes

    def _squeeze(self) -> Floats:
        """On each segment, the pressers' load over the length that bears it, in N/m.

        It is given for the paper as it was added, since a stiffer one needs more in proportion.
        """
        mesh, material = self.sheet.mesh, self.sheet.material
        squeeze = np.zeros(len(mesh.sharp.hinges))
        for touch in self.touches:
            elsewhere = touch.backed if material.crease else touch.squeezing
            if touch.supported or (material.creases_anywhere and elsewhere):
                loaded = mesh.segments[touch.hinges]
                squeeze[loaded[loaded >= 0]] += np.linalg.norm(touch.force_n) / max(
                    SHORTEST_BEARING, touch.patch_m
                )
        if self.grips.squeezing:  # each side of a crease bears its own weights, and those above
            loads = self.layout.squeezes(self._data)[mesh.triangles[~mesh.in_band]].sum(axis=1)
            borne = loads[mesh.sharp.hinge_triangles].min(axis=1) / 2
            lengths = np.maximum(SHORTEST_BEARING, mesh.sharp.hinge_lengths)
            squeeze += self.memory.creasing.made * borne / lengths
        return squeeze / self.episode.stiffness_scale

    def write_memory(self) -> None:
        """Give the engine what the law last said."""
        self.layout.set_rest_angles(self._data, self.memory.rest_angles)
        self.write_stiffness(self.layout)

    def write_stiffness(self, layout: SheetLayout) -> None:
        layout.set_creasing(self.memory.creasing)
        if self.adapter:
            crushed = self.adapter.crushed(self.sheet.mesh, self.memory.remembered != 0)
            layout.scale_membranes(np.where(crushed, self.sheet.material.flank_share, 1.0))
