"""Seeded random models of three to six moves. Those of odd seeds use landmarks, as people do."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import shapely

from foldpress import SettingsError
from foldpress.arrays import Floats
from foldpress.origami.motion import Motion
from foldpress.origami.sequence import motions_of
from foldpress.origami.state import FoldedSheet

PAPERS = ("copy", "kami", "card")
SIDES_MM = (75, 300)
MIXED = {"valley": 0.3, "mountain": 0.2, "layers": 0.25, "turn_over": 0.1, "unfold": 0.15}
"""The chance of each kind of move. A fold of some layers is a valley or a mountain."""
NARROWEST_MM, NARROWEST_SHARE = 25, 0.2
"""The least flap, base and crease: the first, or the second of the sheet's shorter side."""
MOST_LAYERS = 8
"""That a fold goes through."""
Move = dict[str, Any]
Lines = Callable[[np.random.Generator, FoldedSheet], Floats]


def random_model(seed: int) -> dict[str, Any]:
    random, landmarks = np.random.default_rng(seed), bool(seed % 2)
    width, height = random.uniform(*SIDES_MM, 2).round().tolist()
    height = width if landmarks and random.random() < 0.5 else height
    lines, count = (by_landmarks if landmarks else anywhere), int(random.integers(3, 7))
    return {
        "sheet": {"width_mm": width, "height_mm": height},
        "paper": {"preset": PAPERS[seed % len(PAPERS)]},
        "folds": random_moves(random, width, height, count, lines, MIXED),
    }


def random_moves(
    random: np.random.Generator,
    width_mm: float,
    height_mm: float,
    count: int,
    lines: Lines,
    chances: dict[str, float],
    suits: Callable[[Motion], bool] = lambda _: True,
) -> list[Move]:
    """Moves that cannot be made, or are too narrow, are drawn again."""
    state = flat = FoldedSheet.flat(width_mm / 1000, height_mm / 1000)
    least = min(NARROWEST_MM / 1000, NARROWEST_SHARE * min(flat.size))
    moves: list[Move] = []
    for _ in range(100):
        kind = str(random.choice(list(chances), p=list(chances.values()))) if moves else "valley"
        for _ in range(50):
            move = _move(random, state, kind, lines)
            with suppress(SettingsError):
                last = [m for m in motions_of(flat, [*moves, move]) if m.move == len(moves)]
                if all(_roomy(one, least) and suits(one) for one in last if one.kind == "fold"):
                    state, moves = last[-1].after, [*moves, move]
                    break
        if len(moves) == count:
            return moves
    return random_moves(random, width_mm, height_mm, count, lines, chances, suits)


def anywhere(random: np.random.Generator, state: FoldedSheet) -> Floats:
    """A line in any direction, through any point of the paper's bounding box."""
    start = random.uniform(state.corners.min(axis=0), state.corners.max(axis=0))
    turn = random.uniform(0, 2 * np.pi)
    return np.array([start, start + 0.1 * np.array([np.cos(turn), np.sin(turn)])])


def by_landmarks(random: np.random.Generator, state: FoldedSheet) -> Floats:
    """A point to a point, a line through two, an edge to a line, or an edge to its third."""
    hull = shapely.multipoints(state.corners).convex_hull.simplify(1e-6)
    ring = shapely.get_coordinates(hull)
    points = np.vstack([state.corners, (ring[1:] + ring[:-1]) / 2, ring[:-1].mean(axis=0)])
    a, b = random.permutation(np.unique(points.round(9), axis=0))[:2]
    side = random.integers(len(ring) - 1)
    corner, other = ring[side : side + 2][:: random.choice([1, -1])]
    match random.integers(5):
        case 0:
            return np.array([a, b])
        case 1 if np.linalg.norm(a - corner) > 1e-6:
            ways = [(end - corner) / np.linalg.norm(end - corner) for end in (other, a)]
            return np.array([corner, corner + 0.05 * sum(ways)])
        case 2:
            a, b = corner, corner + (other - corner) * random.choice([2 / 3, 1 / 2, 1])
    return np.asarray((a + b) / 2 + np.outer([0, 1], (b - a)[::-1] * [-1, 1]))


def _move(random: np.random.Generator, state: FoldedSheet, kind: str, lines: Lines) -> Move:
    if kind in ("turn_over", "unfold"):
        return {"kind": kind}
    ends = lines(random, state)
    at = random.dirichlet(np.ones(3)) @ random.permutation(state.corners)[:3]
    move = {"line_mm": (1000 * ends).round(6).tolist(), "move_mm": (1000 * at).round(2).tolist()}
    if kind == "layers":
        layers = int(random.integers(1, max(2, len(state.layers_at(at)))))
        return move | {"kind": str(random.choice(["valley", "mountain"])), "layers": layers}
    return move | {"kind": kind}


def _roomy(fold: Motion, least: float) -> bool:
    line, spans = fold.line, fold.after.spans()
    flap = fold.after.flap(len(fold.before.lines))
    sizes = fold.before.depths(line)[0], flap.depths(line)[0], np.ptp(spans)
    inside = spans[:, :1] + 1e-5
    layers = ((spans[:, 0] < inside) & (inside < spans[:, 1])).sum(axis=1).max()
    return bool(min(sizes) >= least and layers <= MOST_LAYERS)
