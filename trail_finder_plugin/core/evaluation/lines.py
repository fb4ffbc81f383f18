"""How far a line is from the true one. Both are (n, 2) points in metres."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..polylines import chainage, resample
from ..settings import NEAR_M

_SPACING_M = 1.0


@dataclass(frozen=True)
class Comparison:
    hausdorff_m: float
    mean_offset_m: float
    """From the line to the truth, averaged along the line."""
    share_near: float
    """Of the line, within NEAR_M of the truth."""
    length_m: float
    true_length_m: float


def compare(line: np.ndarray, truth: np.ndarray) -> Comparison:
    """Distances are taken every metre as well as at the vertices, so Hausdorff's is at most 0.5 m short."""
    samples = resample(line, _SPACING_M)
    there = _distances(np.vstack([samples, line]), truth)
    back = _distances(np.vstack([resample(truth, _SPACING_M), truth]), line)
    offsets = there[: len(samples)]
    return Comparison(
        float(max(there.max(), back.max())),
        float(offsets.mean()),
        float(np.mean(offsets <= NEAR_M)),
        float(chainage(line)[-1]),
        float(chainage(truth)[-1]),
    )


def _distances(points: np.ndarray, line: np.ndarray) -> np.ndarray:
    segments = shapely.STRtree(shapely.linestrings(np.stack([line[:-1], line[1:]], 1)), node_capacity=4)
    return segments.query_nearest(shapely.points(points), return_distance=True, all_matches=False)[1]
