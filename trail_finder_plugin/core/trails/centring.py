"""Moves a rough line onto the middle of the trail, and smooths it where the trail is hidden."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import solveh_banded

from ..polylines import normals, resample

_SPACING_M = 2.0
_OFFSETS_M = np.linspace(-5, 5, 11)
_ROUNDS = 3
_STIFFNESS = 2.0
_LEAST_PULL = 0.004


def centre(line: np.ndarray, probability_at: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`probability_at` gives the chance of a centreline at an array of positions."""
    line = smooth(line, _STIFFNESS)
    for _ in range(_ROUNDS):
        line = resample(line, _SPACING_M, at_least=5)
        sideways = normals(line)
        across = probability_at(line[:, None] + sideways[:, None] * _OFFSETS_M[:, None])
        # Nearer evidence counts for more, so that the other leg of a hairpin does not capture the line.
        votes = across**2 * np.exp(-0.5 * (_OFFSETS_M / 3) ** 2) + 1e-5
        targets = line + sideways * (votes @ _OFFSETS_M / votes.sum(1))[:, None]
        targets[[0, -1]] = line[[0, -1]]
        line = _spline(targets, votes.max(1) + _LEAST_PULL, _STIFFNESS)
    return line


def smooth(line: np.ndarray, stiffness: float) -> np.ndarray:
    points = resample(line, _SPACING_M, at_least=5)
    return _spline(points, np.ones(len(points)), stiffness)


def _spline(targets: np.ndarray, pull: np.ndarray, stiffness: float) -> np.ndarray:
    """Minimise pull x (distance from the targets)² + stiffness x (second differences)², keeping the ends."""
    pull = np.concatenate([[1e6], pull[1:-1], [1e6]])
    bands = np.tile(stiffness * np.array([[6.0], [-4.0], [1.0]]), len(targets))
    bands[0, [0, 1, -2, -1]] = stiffness * np.array([1, 5, 5, 1])
    bands[1, [0, -2]] = -2 * stiffness
    bands[0] += pull
    points = targets[0] + solveh_banded(bands, pull[:, None] * (targets - targets[0]), lower=True)
    points[[0, -1]] = targets[[0, -1]]
    return points
