"""The chance that each point of a traced line is within 10 m of the true trail: a logistic function of a few cues."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import KDTree
from scipy.special import expit

from ..polylines import headings, normals, running_mean

if TYPE_CHECKING:
    from .area import Area

CUES = 6
_APART_M = 15.0
_MOST_MARGIN = 1000.0
_BESIDE_M = np.array([-26, -22, -18, -14, 14, 18, 22, 26])
_SHARP_TURN = 1.6


def cues(area: "Area", line: np.ndarray, spacing_m: float, rivals: Iterable[tuple[np.ndarray, float]]) -> np.ndarray:
    """(n, CUES) for the evenly spaced points of a line. `rivals` are other lines, and how far behind each is."""

    def mean_within(reach_m: float, values: np.ndarray) -> np.ndarray:
        return running_mean(values, round(reach_m / spacing_m))

    def windows(reach_m: float, values: np.ndarray) -> np.ndarray:
        reach = round(reach_m / spacing_m)
        return sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)

    labels = area.textons_at(line)
    visibility, log_ratio = area.visibility[labels], area.model.textons.log_ratio[labels]
    clutter = area.visibility_at(line + normals(line) * _BESIDE_M[:, None, None]).max(0)
    margin = np.full(len(line), _MOST_MARGIN)
    for rival, behind in rivals:
        apart = np.isinf(KDTree(rival).query(line, distance_upper_bound=_APART_M)[0])
        margin[apart] = np.minimum(margin[apart], max(behind, 0))
    rivalry = np.log((margin + 10) / _MOST_MARGIN) * mean_within(50, visibility)
    # A sharp turn at a gap is a jump from one trail to another, which puts the whole line in doubt.
    heading = windows(24, np.unwrap(headings(mean_within(6, line))))
    turn = np.minimum(np.abs(heading[:, -1] - heading[:, 0]) / _SHARP_TURN, 1)
    jump = (turn * (1 - windows(14, mean_within(4, visibility)).min(1))).max()
    local = mean_within(100, log_ratio) / 5, mean_within(10, visibility), mean_within(50, clutter), rivalry
    return np.column_stack([np.ones(len(line)), np.full(len(line), jump), *local])


def chances(weights: np.ndarray, found: np.ndarray) -> np.ndarray:
    return expit(found @ weights)
