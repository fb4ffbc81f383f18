"""The axial von Mises distribution: directions without a sense, with a period of pi."""

import numpy as np
from scipy.special import i0e, i1e

_CONCENTRATIONS = np.concatenate([[0], np.geomspace(1e-3, 500, 2000)])
_RESULTANTS = i1e(_CONCENTRATIONS) / i0e(_CONCENTRATIONS)


def log_i0(x: np.ndarray) -> np.ndarray:
    return np.log(i0e(x)) + x


def concentration_of(resultant: np.ndarray) -> np.ndarray:
    """The maximum-likelihood concentration for a mean resultant length, up to 500."""
    return np.interp(resultant, _RESULTANTS, _CONCENTRATIONS)


def bhattacharyya(
    mean: np.ndarray, concentration: np.ndarray, other_mean: np.ndarray, other_concentration: np.ndarray
) -> np.ndarray:
    """The integral of the square root of the product of two axial densities: 1 if they are equal."""
    cross = 2 * concentration * other_concentration * np.cos(2 * (mean - other_mean))
    joint = np.sqrt(np.maximum(concentration**2 + other_concentration**2 + cross, 0)) / 2
    return np.exp(log_i0(joint) - (log_i0(concentration) + log_i0(other_concentration)) / 2)


def fit_axial(angles: np.ndarray, groups: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean direction and concentration of each of `count` groups of angles.

    Each group also gets two angles that cancel, so that a rare one is not taken to be sharply directed.
    """
    sizes = np.bincount(groups, minlength=count) + 2
    cosine, sine = (np.bincount(groups, part(2 * angles), count) / sizes for part in (np.cos, np.sin))
    return np.arctan2(sine, cosine) / 2 % np.pi, concentration_of(np.hypot(cosine, sine))
