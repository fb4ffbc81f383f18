"""Deals lines into folds that share no ground, so that a model is never tested where it learned."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from ..polylines import chainage, resample

_SPACING_M = 10.0
_SAME_GROUND_M = 25.0
# Consecutive pieces touch, and trails cross, without being the same way.
_LEAST_SHARED_M = 90.0


def deal_folds(lines: Sequence[np.ndarray], count: int) -> list[int | None]:
    """The fold, from 1, of each Earth-centred line: neighbours go together. None where a line runs along two folds."""
    if not lines:
        return []
    samples = [resample(line, _SPACING_M) for line in lines]
    owners = np.repeat(np.arange(len(lines)), [len(points) for points in samples])
    tree = KDTree(np.vstack(samples))
    regions = _regions(np.array([points.mean(0) for points in samples]), min(count, len(lines)))
    folds = np.zeros(len(lines), int)
    for index in np.argsort([-chainage(line)[-1] for line in lines], kind="stable"):
        nearby = [np.unique(folds[owners[hits]]) for hits in tree.query_ball_point(samples[index], _SAME_GROUND_M)]
        shared = np.flatnonzero(np.bincount(np.concatenate(nearby))[1:] * _SPACING_M > _LEAST_SHARED_M) + 1
        folds[index] = regions[index] + 1 if not len(shared) else shared[0] * (len(shared) == 1)
    return [fold or None for fold in folds.tolist()]


def _regions(centres: np.ndarray, count: int) -> np.ndarray:
    """Number `count` compact groups of about equal size, by cutting across the longest axis again and again."""
    regions = np.zeros(len(centres), int)
    if count > 1:
        offsets = centres - centres.mean(0)
        axis = np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
        order = np.argsort(offsets @ (axis * np.sign(axis[np.abs(axis).argmax()])), kind="stable")
        half = count // 2
        near, far = np.split(order, [round(len(order) * half / count)])
        regions[near], regions[far] = _regions(centres[near], half), half + _regions(centres[far], count - half)
    return regions
