"""What the contacts of a step add up to, on the paper and on the solids."""

from typing import NamedTuple

import numpy as np

from foldpress.arrays import Floats, Records
from foldpress.collision.broad import Geometry
from foldpress.compiled import loop
from foldpress.vectors import at, cross, gain, sub, vector


class Reactions(NamedTuple):
    forces: Floats
    """On each vertex."""
    loads: Floats
    """The sum of the normal forces on each."""
    wrenches: Floats
    """The force of each sheet on each solid, and its torque about that one's centre."""
    gaps: Floats
    """Between each sheet and each solid, and last that within the paper. Infinite out of reach."""


def reactions_of(contacts: Records, geometry: Geometry, sheets: int, centres: Floats) -> Reactions:
    """For so many `sheets`, and for solids with these `centres`."""
    count = len(geometry.flat)
    found = Reactions(
        np.zeros((count, 3)),
        np.zeros(count),
        np.zeros((sheets, len(centres), 2, 3)),
        np.full((sheets, len(centres) + 1), np.inf),
    )
    _add_up(found, contacts, geometry.owners, geometry.reaches, centres)
    return found


@loop
def _add_up(
    found: Reactions, contacts: Records, owners: np.ndarray, reaches: Floats, centres: Floats
) -> None:
    for contact in contacts:
        force, vertex, solid = vector(contact.force), min(contact.a, contact.d), contact.solid
        for k in range(4):
            if contact.weights[k]:
                gain(found.forces, contact.vertices[k], contact.weights[k], force)
                found.loads[contact.vertices[k]] += abs(contact.weights[k]) * contact.load
        sheet = -1 - owners[vertex]
        if solid >= 0:
            lever = sub(vector(contact.spot), at(centres, solid))
            gain(found.wrenches[sheet, solid], 0, -1.0, force)
            gain(found.wrenches[sheet, solid], 1, -1.0, cross(lever, force))
        # Parts with a shorter reach are neighbours in the flat sheet, and are no two layers.
        if solid >= 0 or contact.reach >= min(reaches[contact.a], reaches[contact.d]):
            found.gaps[sheet, solid] = min(found.gaps[sheet, solid], contact.gap)
