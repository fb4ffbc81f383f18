"""Textons: the modes of a Gaussian mixture over pixel features, and what each says about trails."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .vonmises import log_i0

NO_DATA = 255
"""The label of pixels with no imagery. It limits a model to 255 textons."""
_PIXELS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Textons:
    """Each array has one entry per texton."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray
    on_trail: np.ndarray
    """Q1: the share of on-trail pixels that have this label."""
    off_trail: np.ndarray
    """Q0: the share of off-trail pixels that have this label."""
    direction: np.ndarray
    """The trail's mean direction in radians, clockwise from east."""
    concentration: np.ndarray

    def __post_init__(self) -> None:
        if {len(array) for array in vars(self).values()} != {len(self.weights)} or len(self.weights) > NO_DATA:
            raise ValueError("the textons' arrays do not agree")
        if min(self.on_trail.min(), self.off_trail.min(), self.weights.min()) <= 0:
            raise ValueError("frequencies must be positive")

    def label(self, features: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """The most probable texton of each pixel of (rows, columns, features), or NO_DATA."""
        centre, whitening, coefficients = self._quadratic_form
        pixels = features.reshape(valid.size, -1)
        first, second = np.triu_indices(len(centre) + 1)
        labels = np.empty(valid.size, np.uint8)
        for start in range(0, valid.size, _PIXELS_AT_ONCE):
            block = pixels[start : start + _PIXELS_AT_ONCE]
            terms = np.ones((len(centre) + 1, len(block)), np.float32)
            terms[1:] = whitening @ (block.T - centre[:, None])
            labels[start : start + len(block)] = ((terms[first] * terms[second]).T @ coefficients).argmax(1)
        return np.where(valid, labels.reshape(valid.shape), np.uint8(NO_DATA))

    @cached_property
    def log_ratio(self) -> np.ndarray:
        """log Q1 / Q0 by label. No-data is less like a trail than any texton."""
        known = np.log(self.on_trail / self.off_trail)
        return _by_label(known, known.min() - 4)

    @cached_property
    def axis(self) -> tuple[np.ndarray, np.ndarray]:
        """The direction and its concentration by label. No-data has neither."""
        return _by_label(self.direction, 0), _by_label(self.concentration, 0)

    def direction_log_ratio(self, labels: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """The log of the axial density (eq. 1) over 1 / pi, for a trail that crosses `labels` at `angles`."""
        direction, concentration = self.axis
        return concentration[labels] * np.cos(2 * (angles - direction[labels])) - log_i0(concentration)[labels]

    @cached_property
    def _quadratic_form(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each log density as a linear function of the products of (1, whitened features).

        Whitening keeps those products within single precision.
        """
        centre = self.weights @ self.means
        offsets = self.means - centre
        spread = np.tensordot(self.weights, self.covariances + offsets[:, :, None] * offsets[:, None], 1)
        whitening = np.linalg.inv(np.linalg.cholesky(spread))
        precisions = np.linalg.inv(whitening @ self.covariances @ whitening.T)
        identity = np.broadcast_to(np.eye(len(centre)), precisions.shape)
        shifts = np.concatenate([-(offsets @ whitening.T)[:, :, None], identity], 2)
        forms = -0.5 * shifts.transpose(0, 2, 1) @ precisions @ shifts
        forms[:, 0, 0] += np.log(self.weights) + 0.5 * np.linalg.slogdet(precisions)[1]
        first, second = np.triu_indices(len(centre) + 1)
        coefficients = forms[:, first, second] * np.where(first == second, 1, 2)
        return centre.astype(np.float32), whitening.astype(np.float32), coefficients.T.astype(np.float32, order="C")


def _by_label(values: np.ndarray, no_data: float) -> np.ndarray:
    return np.pad(values, (0, NO_DATA + 1 - len(values)), constant_values=no_data).astype(np.float32)
