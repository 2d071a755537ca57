"""Exact shapes of an inextensible strip with rigidity D and weight w per area."""

from functools import cache

import numpy as np
from scipy.integrate import solve_bvp
from scipy.special import beta

from foldpress.arrays import Floats

_S = np.linspace(0, 1, 101)


@cache
def cantilever(gamma: float) -> tuple[float, float]:
    """The tip's drop and reach over the length L, for gamma = w L^3 / D.

    The slope below the horizontal obeys t'' = -gamma (1 - s) cos t, with t(0) = t'(1) = 0.
    """

    def rates(s: Floats, y: Floats) -> Floats:
        return np.array([y[1], -gamma * (1 - s) * np.cos(y[0]), np.sin(y[0]), np.cos(y[0])])

    def ends(root: Floats, tip: Floats) -> Floats:
        return np.array([root[0], tip[1], root[2], root[3]])

    guess = np.array([_S, 1 - _S, _S, _S])
    drop, reach = solve_bvp(rates, ends, _S, guess, tol=1e-7).y[2:, -1]
    return float(drop), float(reach)


@cache
def folded_strip_height() -> float:
    """The loop of a long strip that lies folded on itself, in units of (D / w)^(1/3).

    From where it leaves the table to where it lands on itself, t'' = (V - s) cos t + H sin t. It is
    level and straight at both places, which fixes their distance and the forces V and H.
    """

    def rates(s: Floats, y: Floats, unknown: Floats) -> Floats:
        length, vertical, level = unknown
        bending = (vertical - s * length) * np.cos(y[0]) + level * np.sin(y[0])
        return np.asarray(length * np.array([y[1], bending, np.sin(y[0])]))

    def ends(first: Floats, last: Floats, _unknown: Floats) -> Floats:
        return np.array([*first, last[0] - np.pi, last[1], last[2]])

    turn = np.interp(_S, [0, 0.4, 0.7, 1], [0, np.pi, 3.6, np.pi])
    guess = np.array([turn, np.gradient(turn, _S) / 4.7, 0.9 * np.sin(np.pi * _S)])
    solution = solve_bvp(rates, ends, _S, guess, p=[4.7, 3, 0], tol=1e-7)
    return float(solution.sol(np.linspace(0, 1, 2001))[2].max())


def squeezed_loop_force() -> float:
    """The force per width on frictionless plates a distance d apart, in units of D / d^2.

    Between the plates D t'^2 / 2 = P sin t, so d is the integral of sqrt(D sin t / 2 P) over t.
    """
    return float(beta(3 / 4, 1 / 2) ** 2 / 2)


def pulled_crease(pull: float, hinge: float, rest: float) -> tuple[float, float]:
    """A crease between two weightless panels of length L, whose far edges are pulled apart.

    `pull` is F L^2 / D, and `hinge` is k L / D for a crease of stiffness k that rests at the angle
    `rest`. Gives the turn between the panels' chords, and the moment at the crease in D / L.
    A panel's slope to the force obeys t'' = pull sin t, with t'(1) = 0 and
    -t'(0) = hinge (rest - 2 t(0)).
    """

    def rates(_s: Floats, y: Floats) -> Floats:
        return np.array([y[1], pull * np.sin(y[0]), np.sin(y[0]), np.cos(y[0])])

    def ends(crease: Floats, edge: Floats) -> Floats:
        return np.array([crease[1] + hinge * (rest - 2 * crease[0]), edge[1], *crease[2:]])

    guess = np.array([np.full_like(_S, rest / 2), 0 * _S, _S, _S])
    height, reach = solve_bvp(rates, ends, _S, guess, tol=1e-7).y[2:, -1]
    return float(2 * np.arctan2(height, reach)), float(pull * height)
