"""How far a line is from the true one. Both are (n, 2) points in metres."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..polylines import chainage, distances_to, resample, runs
from ..settings import NEAR_M

_SPACING_M = 1.0


@dataclass(frozen=True)
class Comparison:
    hausdorff_m: float
    mean_offset_m: float
    """From the line to the truth, averaged along the line."""
    share_near: float
    """Of the line, within NEAR_M of the truth."""
    followed: float
    """The share of the truth within NEAR_M of the line."""
    length_m: float
    true_length_m: float


class Deviation(NamedTuple):
    start_m: float
    stop_m: float
    offset_m: float
    """The largest."""
    mean_offset_m: float


def compare(line: np.ndarray, truth: np.ndarray) -> Comparison:
    """Distances are taken every metre as well as at the vertices, so Hausdorff's is at most 0.5 m short."""
    samples, true_samples = resample(line, _SPACING_M), resample(truth, _SPACING_M)
    there = distances_to(np.vstack([samples, line]), truth)
    back = distances_to(np.vstack([true_samples, truth]), line)
    offsets = there[: len(samples)]
    return Comparison(
        float(max(there.max(), back.max())),
        float(offsets.mean()),
        float(np.mean(offsets <= NEAR_M)),
        float(np.mean(back[: len(true_samples)] <= NEAR_M)),
        float(chainage(line)[-1]),
        float(chainage(truth)[-1]),
    )


def deviations(line: np.ndarray, truth: np.ndarray, tolerance_m: float) -> list[Deviation]:
    """The stretches of the line that are over `tolerance_m` from the truth, in order.

    A line can also stay close and still leave out a hairpin. Then the place where it does so is given.
    """
    samples, true_samples = resample(line, _SPACING_M), resample(truth, _SPACING_M)
    along, offsets, back = chainage(samples), distances_to(samples, truth), distances_to(true_samples, line)
    along *= chainage(line)[-1] / max(along[-1], 1e-9)
    spans = [(start, stop, offsets[start:stop]) for start, stop in runs(offsets > tolerance_m)]
    reach = int(2 * tolerance_m / _SPACING_M) + 1
    for start, stop in runs(back > tolerance_m):
        nearest = [np.hypot(*(samples - true_samples[end]).T).argmin() for end in (start, stop - 1)]
        first, last = min(nearest), max(nearest)
        if offsets[max(0, first - reach) : last + reach].max() <= tolerance_m:
            spans.append((first, last + 1, back[start:stop]))
    return sorted(
        Deviation(along[max(start - 1, 0)], along[min(stop, len(along) - 1)], float(far.max()), float(far.mean()))
        for start, stop, far in spans
    )
