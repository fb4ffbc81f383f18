"""The chance that each point of a traced line is within 10 m of the true trail: a logistic function of a few cues."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from ..polylines import running_mean

if TYPE_CHECKING:
    from .area import Area

CUES = 9
_APART_M = 15.0
_MOST_MARGIN = 1000.0


def cues(area: "Area", line: np.ndarray, spacing_m: float, rivals: Iterable[tuple[np.ndarray, float]]) -> np.ndarray:
    """(n, CUES) for the evenly spaced points of a line. `rivals` are other lines, and how far behind each is."""
    visibility = area.visibility_at(line)
    close, around, afar = (running_mean(visibility, round(reach_m / spacing_m)) for reach_m in (10, 50, 200))
    margin = np.full(len(line), _MOST_MARGIN)
    for rival, behind in rivals:
        apart = np.isinf(KDTree(rival).query(line, distance_upper_bound=_APART_M)[0])
        margin[apart] = np.minimum(margin[apart], max(behind, 0))
    # A jump from one trail to another shows only as a short gap, but puts all that follows in doubt.
    weakest = np.full(len(line), np.log(close.min() + 0.02))
    index = np.arange(len(line))
    at_end = np.exp(-np.minimum(index, index[::-1]) * spacing_m / 25)
    overall = np.full(len(line), visibility.mean())
    doubt = np.log((margin + 10) / _MOST_MARGIN)
    return np.column_stack([index >= 0, close, around, afar, overall, weakest, doubt, doubt * around, at_end])


def chances(weights: np.ndarray, found: np.ndarray) -> np.ndarray:
    return expit(found @ weights)
