import runpy
from pathlib import Path

import pytest

from foldpress.origami.blank import flat_sheet
from foldpress.origami.by_hand import by_hand
from foldpress.origami.sequence import motions_of
from foldpress.origami.state import overlaps
from foldpress.origami.target import Target

random_model = runpy.run_path(Path(__file__).parents[2] / "benchmarks/random_models.py")[
    "random_model"
]


def described(motion):
    """The creases, and which facet lies on which side of which, whichever way up the pile is."""
    state = motion.after
    names = [tuple(facet.flat.mean(axis=0).round(6)) for facet in state.facets]
    sides = {(names[a], names[b], state.facets[a].face_up) for a, b in overlaps(state.facets).T}
    sides |= {
        (names[b], names[a], not state.facets[b].face_up) for a, b in overlaps(state.facets).T
    }
    seams = Target.after(motion).seams
    return sides, {(*s.join.flat.mean(axis=0).round(6), s.sense, s.angle) for s in seams}


@pytest.mark.parametrize("seed", range(8))
def test_hands_fold_the_short_side_and_reach_the_same_model(seed):
    values = random_model(seed)
    written = motions_of(flat_sheet(values["sheet"]), values["folds"])
    made = by_hand(written)
    assert described(made[-1]) == described(written[-1])
    first = made[0]
    base, flap = first.before.depths(first.line)
    assert flap <= 1.05 * base
    for motion in (one for one in made if one.kind != "turn"):
        folded = motion.after if motion.kind == "fold" else motion.before
        assert folded.closed[-1].on_top
        assert motion.fold in folded.facets[-1].carried_by
