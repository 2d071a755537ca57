"""The moves that books have names for. Each takes a flat model to another."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from foldpress.errors import SettingsError
from foldpress.origami.line import TOLERANCE, FoldLine
from foldpress.origami.moves import Fold
from foldpress.origami.state import FoldedSheet, Join

NAMED = ("inside_reverse", "outside_reverse", "squash", "petal")
PROBE = 3e-4
"""Metres beside a crease at which the layers inside it are looked for."""


@dataclass(frozen=True, eq=False)
class Reverse:
    """The two halves of a flap's tip fold opposite ways, so its spine turns inside out."""

    fold: Fold
    inside: bool

    def creasing(self, state: FoldedSheet) -> list[Fold]:
        """The simple folds that leave its creases."""
        return [_through_all(self.fold, state)]

    def apply(self, state: FoldedSheet) -> FoldedSheet:
        if found := self._tried(state):
            return found
        other = "outside_reverse" if self.inside else "inside_reverse"
        hint = f" It would fit as an {other}." * bool(
            replace(self, inside=not self.inside)._tried(state)
        )
        raise SettingsError(f"does not fit: its tip would pass through other paper.{hint}")

    def _tried(self, state: FoldedSheet) -> FoldedSheet | None:
        fold = _through_all(self.fold, state)
        base, flap, creases, _ = fold.parted(state)
        layers = sorted({index for index, _ in flap})
        spines = [join for join in _spines(state, fold.line) if join.facets[0] in layers]
        if not spines:
            raise SettingsError("does not fit: its line crosses no folded edge of the flap")
        gaps = {
            k
            for k, layer in enumerate(layers)
            for j in spines
            if j.facets[0] < layer <= j.facets[1]
        }
        hung = {index: index for index, _ in base if index in layers}
        for one, other in (pair for j in state.joins for pair in (j.facets, j.facets[::-1])):
            if one in layers and other not in layers:  # along a crease that is there already
                hung.setdefault(one, other)
        for gap in sorted(gaps, key=lambda k: abs(2 * k - len(layers))):
            middle = layers[gap]
            below, above = (
                [hung[k] for k in half if k in hung] for half in (layers[:gap], layers[gap:])
            )
            if not (below and above):
                continue
            inner = max(below) + 0.5, min(above) - 0.5
            outer = (min(below) - 0.5, -1), (max(above) + 0.5, len(state.facets))
            for lower, upper in product(*((inner, inner) if self.inside else outer)):
                ranked = [((index, 0, 0), part) for index, part in base]
                ranked += [
                    ((upper, 1, -index) if index >= middle else (lower, 0, -index), part)
                    for index, part in flap
                ]
                model = state.changed(
                    facets=tuple(part for _, part in sorted(ranked, key=lambda pair: pair[0])),
                    creases=(*state.creases, *creases),
                    lines=(*state.lines, fold.line),
                    closed=(),
                )
                if lies_flat(model):
                    return model
        return None


@dataclass(frozen=True, eq=False)
class Squash:
    """The top of a flap turns over a line, and each folded edge that meets the line opens flat.

    With one such edge this is a squash, and with two a petal. It ends as if each edge had been
    reversed onto the line first.
    """

    fold: Fold
    edges: int

    def _reverses(self, state: FoldedSheet) -> list[Fold]:
        line, at = self.fold.line, self.fold.at
        assert at is not None
        if not (under := state.layers_at(at)):
            raise SettingsError("does not fit: its point is on no paper")
        regions = state.regions(state.angles == 0)
        spines = [j for j in _spines(state, line) if regions[j.facets[1]] == regions[under[-1]]]
        if len(spines) != self.edges:
            raise SettingsError(
                f"does not fit: its line meets {len(spines)} of the top layer's folded edges. A "
                "squash needs 1, and a petal 2."
            )
        return [_onto(line, join, state) for join in spines]

    def creasing(self, state: FoldedSheet) -> list[Fold]:
        folds = self._reverses(state)
        uncreased = state.facets[self._top(state)].parts(self.fold.line)[2]
        return folds + [replace(self.fold, layers=1)] * bool(uncreased)

    def apply(self, state: FoldedSheet) -> FoldedSheet:
        folds = self._reverses(state)
        model = state.after(Reverse(fold, inside=True) for fold in folds)
        line, origins = self.fold.line, state.facets_at(np.array([f.inside for f in model.facets]))
        own = [model.facets[index] for index in np.flatnonzero(origins == self._top(state))]
        part = [part for facet in own for part in facet.parts(line)[1]][-1]
        model = Fold(line, 1, part.on_table(part.inside)).apply(model).changed(closed=())
        if not lies_flat(model):
            raise SettingsError("does not fit: its flap would pass through other paper")
        return model

    def _top(self, state: FoldedSheet) -> int:
        assert self.fold.at is not None
        return state.layers_at(self.fold.at)[-1]


def named(kind: str, fold: Fold) -> Reverse | Squash:
    if kind.endswith("reverse"):
        return Reverse(fold, kind == "inside_reverse")
    return Squash(fold, 1 + (kind == "petal"))


def _through_all(fold: Fold, state: FoldedSheet) -> Fold:
    """Unless it says otherwise, it takes all the layers at its point."""
    assert fold.at is not None
    if not (layers := fold.layers or len(state.layers_at(fold.at))):
        raise SettingsError("does not fit: its point is on no paper")
    return replace(fold, layers=layers)


def _spines(state: FoldedSheet, line: FoldLine) -> list[Join]:
    """The closed creases that go on from a line, into its moving side."""
    return [
        join
        for join, angle in zip(state.joins, state.angles, strict=True)
        if angle
        and line.offset(join.table).min() < TOLERANCE < line.offset(join.table).max() - PROBE
    ]


def _onto(line: FoldLine, spine: Join, state: FoldedSheet) -> Fold:
    """The fold that lays a spine along a line, on the side that its paper is on."""
    near, far = spine.table[np.argsort(line.offset(spine.table))]
    corner = near + (far - near) * line.offset(near) / (line.offset(near) - line.offset(far))
    edge = FoldLine.through(corner, far, state.facets[spine.facets[1]].table.mean(axis=0))
    inward = line.along * np.sign(line.along @ edge.outward)
    at = (corner + far) / 2 + 3 * PROBE * edge.outward
    layers = sum(index >= spine.facets[0] for index in state.layers_at(at))
    return Fold(FoldLine.through(corner, corner + edge.along + inward, at), layers, at)


def lies_flat(pile: FoldedSheet) -> bool:
    """Whether every layer inside a closed crease ends there, or turns back inside it."""
    closed = [join for join, angle in zip(pile.joins, pile.angles, strict=True) if angle]
    tables, pairs = (np.array([getattr(j, key) for j in pile.joins]) for key in ("table", "facets"))
    for join in closed:
        (low, high), (start, end) = join.facets, join.table
        line = FoldLine.through(start, end)
        stations = np.linalg.norm(end - start) * np.array([0.1, 0.5, 0.9])
        both = pile.covering(line.point(stations, PROBE)) & pile.covering(
            line.point(stations, -PROBE)
        )
        spans, between = np.sort(line.station(tables)), (low < pairs) & (pairs < high)
        along = (np.abs(line.offset(tables)).max(axis=1) < PROBE / 3) & (spans[:, 1] > stations[0])
        along &= spans[:, 0] < stations[-1]
        side = np.sign(line.offset(pile.facets[low].table).sum())
        facing = np.array([np.sign(line.offset(f.table).sum()) == side for f in pile.facets])[pairs]
        leaving = (between & facing).any(axis=1) & ~(between & facing).all(axis=1)
        if both[:, low + 1 : high].any() or (along & leaving).any():
            return False
    return True
