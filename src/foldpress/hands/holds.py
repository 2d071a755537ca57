"""Where the jig holds the paper, and the way along which it carries a flap."""

from dataclasses import dataclass
from math import cos, sin

import numpy as np

from foldpress.arrays import Bools, Floats, Ints
from foldpress.compiled import kernel
from foldpress.sheet.folding import MeshFold, MeshMotion, Pile
from foldpress.sheet.material import Material
from foldpress.sheet.mesh import Mesh

FREE_LENGTH = 0.045
"""Metres of paper that are left free on each side of the line. They make a loop about 28 mm high,
as in the reference experiment."""
FREE_SHARE = 0.7
"""On a narrow flap or base, the share of its depth that is left free instead."""
FLAP_SPACING, BASE_SPACING = 2 / 3, 8 / 9
"""The distance between grips, in free lengths. Paper that is bent over one free length opens again
between grips that are further apart than that."""
HOVER = 0.12
"""The gripped part waits for the tool this share of the free length above the base."""
ARC = 1.6
"""The flap is carried as if this many free lengths bent into an arc. There are two, so the paper
always has some slack."""
BLUNT = 0.9
"""The tangent of the sharpest corner that still goes round a loop. A sharper one stands upright."""
TUCKED = 0.005
"""Metres. An edge of the base this near to the line is held down, or the flap would lift it. So is
an upper layer's within the free length, which would stand up in the flap's way."""
INNER_FIRMNESS = 0.1
"""Of the full stiffness, for a layer that does not lie on the table. It has to slide a millimetre
or so on its neighbours as they bend together, but no further."""
LAG = 0.1
"""The share of its turn by which a crease may lag behind the grips beside it."""


def ease(share: float) -> float:
    """Rise from 0 to 1 with no jump in speed, and stay within those bounds."""
    share = min(1.0, max(0.0, share))
    return share * share * (3 - 2 * share)


@dataclass(frozen=True, eq=False)
class Hold:
    """Some vertices that are held together."""

    vertices: Ints
    outer: Bools
    """Which of them are in the outermost layer, and are held firmly."""
    lying: Floats
    landed: Floats
    """Where they lie before the fold, and after it."""
    least_stiffness: Floats
    least_force: Floats
    """What a grip needs to bend the crease beside each. A narrow flap gives it little lever."""

    def among(self, chosen: Bools) -> "Hold":
        """The part of it that is on some `chosen` vertices of the sheet."""
        return Hold(*(values[chosen[self.vertices]] for values in vars(self).values()))


@dataclass(frozen=True)
class Choice:
    """What a fold's holds depend on, beside its geometry."""

    lone: bool
    """Whether the model has no other fold, and the mesh has rows along this one from the start."""
    last: bool = True
    """Whether the model is finished after it."""


class Holds:
    """The four holds of any fold, which are chosen from its geometry.

    `flap` carries the flap, and `base` keeps the far part of the base down. The other two are
    the guides: `behind` holds the base right behind the line, and `rim` draws in the edges of the
    flap between the line and its grips. The paper can then kink nowhere but on the line.
    """

    def __init__(self, fold: MeshFold, paper: Material, force: float, choice: Choice) -> None:
        """`force` is that of a grip on one layer.

        A loose fold is carried into a wide loop. That takes room, and rows of edges parallel to
        the line, which other creases break up. Any other is held at the line from the start.
        """
        radius = paper.collision_radius
        loose = choice.lone and has_room_for_a_loop(fold)
        self._fold, self._radius, self.force = fold, radius, force * fold.layers
        self.guide_force = 0.0 if loose else self.force
        """That of the holds behind the line and on the rim, before the tool comes down."""
        offsets, moving = fold.offsets, fold.moving
        outer = np.where(moving, fold.after.layers_above == 0, fold.before.layers_below == 0)
        flap_free = min(FREE_LENGTH, FREE_SHARE * offsets[moving].max())
        base_free = min(flap_free, -FREE_SHARE * offsets.min())
        beneath = fold.before.layers_below[moving & outer].max()  # layers that stay
        self._arc = ARC * base_free if loose else 2 * np.pi * radius * (fold.layers + beneath)
        self._hover = HOVER * (np.minimum(offsets, flap_free) if loose else offsets)
        self._sinking = radius * fold.after.layers_below * (not loose)
        flap = spread(fold.before, offsets * moving, flap_free, FLAP_SPACING)
        base = spread(fold.before, np.abs(offsets) * ~moving, base_free, BASE_SPACING)
        edges = _edges(fold)
        near = np.where(fold.before.layers_below[edges] > 0, FREE_LENGTH, TUCKED)
        tucked = edges[np.abs(offsets[edges]) < near]
        behind = np.union1d(beside_crease(fold.mesh, fold.crease), tucked)
        behind = np.setdiff1d(behind, np.append(base, moving.nonzero()))
        rim = edges[offsets[edges] < flap_free]
        rim = rim if loose else np.union1d(rim, beside_crease(fold.mesh, fold.crease))
        rim = np.setdiff1d(rim[moving[rim]], flap)
        self.lying = lying = fold.before.resting(radius)
        landed = fold.after.resting(radius)
        stiffness, forces = leverage(fold.mesh, fold.crease, paper) * (not loose)
        self.flap, self.base, self.behind, self.rim = (
            Hold(held, outer[held], lying[held], landed[held], stiffness[held], forces[held])
            for held in (flap, base, behind, rim)
        )

    def carried(self, hold: Hold, turn: float, lowered: float) -> Floats:
        """A hold's targets when the flap is turned by `turn` radians, and lowered from 0 to 1."""
        lowering = lowered and lowered * (self.waiting(hold, 0) - self._around(hold, np.pi))
        return self._around(hold, turn) + lowering

    def _around(self, hold: Hold, turn: float) -> Floats:
        """The paper around the line as a circular arc of fixed length, and straight beyond that.

        These targets never stretch it, and after a half turn they are above their folded places.
        """
        fold, line = self._fold, self._fold.line
        places = hold.vertices, fold.stations, fold.offsets, hold.lying
        return _on_arc(
            *places, line.origin, line.along, line.outward, self._radius, self._arc, turn
        )

    def waiting(self, hold: Hold, down: float) -> Floats:
        """A hold's targets while the tool works: from hovering (0) to down on the base (1)."""
        targets = hold.landed.copy()
        targets[:, 2] += ((1 - down) * self._hover - down * self._sinking)[hold.vertices]
        return targets


@kernel
def _on_arc(
    vertices: Ints,
    stations: Floats,
    offsets: Floats,
    lying: Floats,
    origin: Floats,
    along: Floats,
    outward: Floats,
    radius: float,
    length: float,
    turn: float,
) -> Floats:
    targets = np.empty((len(vertices), 3))
    for i, vertex in enumerate(vertices):
        reach, lift = offsets[vertex] + length / 2, lying[i, 2] - radius
        arc = min(max(reach, 0.0), length)
        beyond, angle = reach - arc, turn * arc / length
        chord = arc * sin(angle / 2) / (angle / 2) if angle else arc
        out = chord * cos(angle / 2) + beyond * cos(angle) - lift * sin(angle) - length / 2
        for k in range(2):
            targets[i, k] = origin[k] + stations[vertex] * along[k] + out * outward[k]
        targets[i, 2] = radius + chord * sin(angle / 2) + beyond * sin(angle) + lift * cos(angle)
    return targets


def beside_crease(mesh: Mesh, crease: Ints) -> Ints:
    """In every layer, the vertices of a crease and the first row on each side of it."""
    chosen, beside = np.zeros(len(mesh.hinges) + 1, bool), np.zeros(len(mesh.points), bool)
    chosen[crease] = True
    beside[mesh.hinges[chosen[mesh.segments]]] = True
    return beside.nonzero()[0]


def leverage(mesh: Mesh, segments: Ints, paper: Material, give: float = 0.0) -> Floats:
    """For each vertex, the stiffness and the force of a grip that turns `segments` beside it.

    If they are creases already, they `give` by so many more radians per moment per length, and
    need less force.
    """
    sharp, needs = mesh.sharp, np.zeros((2, len(mesh.sharp.points)))
    lengths, hinges = sharp.hinge_lengths[segments], sharp.hinges[segments]
    compliances = paper.hinge_compliance(sharp)[segments]
    moments, most = lengths / compliances, lengths / (compliances + give)
    levers = 2 * sharp.areas[sharp.hinge_triangles[segments]] / lengths[:, None]
    levers = np.column_stack([levers.min(axis=1)] * 2 + [levers])
    np.maximum.at(needs[0], hinges, moments[:, None] / levers**2 / LAG)
    np.maximum.at(needs[1], hinges, 2 * np.pi * most[:, None] / levers)
    return needs[:, mesh.sharp_vertices]


def all_over(made: MeshMotion) -> Ints:
    """Vertices all over a pile, beside the creases that are to open, and all along the paper's
    edge, which would droop and catch on the table."""
    pile, mesh = made.before, made.before.mesh
    outward = np.linalg.norm(pile.table - pile.table.mean(axis=0), axis=1) + FREE_LENGTH
    rim = np.flatnonzero(np.isin(mesh.sharp_vertices, mesh.sharp.border))
    guides = [beside_crease(mesh, made.fold.crease)] if made.motion.kind == "unfold" else []
    inner = spread(pile, outward, FREE_LENGTH, FLAP_SPACING)
    return np.unique(np.concatenate([inner, rim, *guides]))


def _edges(fold: MeshFold) -> Ints:
    """The vertices that lie on an edge of the pile before the fold, cut or folded."""
    sharp = fold.sharp
    facets = sharp.before.facets[sharp.mesh.hinge_triangles]
    edges = np.vstack([sharp.mesh.border, sharp.mesh.hinges[facets[:, 0] != facets[:, 1], :2]])
    return np.flatnonzero(np.isin(fold.mesh.sharp_vertices, edges))


def spread(pile: Pile, depths: Floats, free: float, spacing: float) -> Ints:
    """In each layer, vertices at least `free` deep, about `spacing` free lengths apart.

    A layer that is too short for that is held at its four deepest, apart from any near the line.
    """
    facets, chosen = pile.vertex_facets, []
    for facet in np.unique(facets[depths > 0]):
        own = np.flatnonzero((facets == facet) & (depths > 0))
        deepest = np.sort(depths[own])[-4:]
        least = min(free, max(deepest[0], FREE_SHARE * deepest[-1] / 2))
        candidates = own[depths[own] > least - 1e-9]
        points = pile.mesh.points[candidates]
        picked = [int(depths[candidates].argmax())]
        distances = np.linalg.norm(points - points[picked[0]], axis=1)
        while distances.max() > (spacing * free if len(picked) >= 4 else 0):
            picked.append(int(distances.round(9).argmax()))
            distances = np.minimum(distances, np.linalg.norm(points - points[picked[-1]], axis=1))
        chosen.append(candidates[picked])
    return np.concatenate(chosen)


def has_room_for_a_loop(fold: MeshFold) -> bool:
    """Whether the paper widens fast enough from both ends of the crease to bend in a wide loop."""
    first, last = fold.extent
    reach = min(FREE_LENGTH / 2, (last - first) / 2)
    return bool(fold.widths(np.array([first + reach, last - reach])).min() >= BLUNT * reach)
