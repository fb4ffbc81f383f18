"""Where to cut a line so that each piece can be traced from its two ends. Lines are Earth-centred."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from ..geodesy import flatten
from ..polylines import chainage, points_at, runs

_STEP_M = 5.0
# A map's grid can be a few degrees off north, and the pieces should fit its squares too.
_SIDES = np.array([[np.cos(angle), np.sin(angle)] for angle in np.radians([-4, 0, 4, 86, 90, 94])]).T
_RETRACED_M, _LEAST_RETRACED_M = 150.0, 50.0
_SAME_WAY_M = 12.0
_LEAST_LOOP_M = 300.0


def turnarounds(line: np.ndarray) -> list[float]:
    """The distances along a line at which it turns to go back the way that it came."""
    stations, points = _evenly(line)
    least, reach = int(_LEAST_RETRACED_M / _STEP_M), int(_RETRACED_M / _STEP_M)
    closing = np.linalg.norm(points[2 * least :] - points[: -2 * least], axis=1) < 3 * _SAME_WAY_M
    found: list[float] = []
    for start, stop in runs(closing) + least:
        base = (points[start - least] + points[stop - 1 + least]) / 2
        tip = start + np.linalg.norm(points[start:stop] - base, axis=1).argmax()
        sides = sorted([points[max(0, tip - reach) : tip + 1], points[tip : tip + reach + 1]], key=len)
        apart = KDTree(sides[1]).query(sides[0])[0].mean()
        if apart < _SAME_WAY_M * len(sides[0]) / reach and np.linalg.norm(points[tip] - base) > _LEAST_RETRACED_M / 2:
            found.append(stations[tip])
    return found


def cuts(
    line: np.ndarray, size_m: float, touch_m: float = _SAME_WAY_M, least_loop_m: float = _LEAST_LOOP_M
) -> list[float]:
    """The distances along a line, from 0 to its length, that divide it into pieces that fit a square of `size_m`.

    No piece turns around, curls back towards its start, or comes within `touch_m` of its earlier self,
    over `least_loop_m` or more.
    """
    stations, points = _evenly(line)
    bounds = [0, *np.searchsorted(stations, turnarounds(line)).tolist(), len(points) - 1]
    fitting = [cut for start, stop in pairwise(bounds) for cut in _fitting(points, start, stop, size_m)]
    opened = [
        cut for start, stop in pairwise([0, *fitting]) for cut in _opened(points, start, stop, touch_m, least_loop_m)
    ]
    return stations[[0, *opened]].tolist()


def _evenly(line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    along = chainage(line)
    stations = np.linspace(0, along[-1], int(along[-1] / _STEP_M) + 2)
    return stations, points_at(line, along, stations)


def _fitting(points: np.ndarray, start: int, stop: int, size_m: float) -> Iterator[int]:
    while start < stop:
        ahead = flatten(points[start : min(stop, start + int(20 * size_m / _STEP_M)) + 1], points[start]) @ _SIDES
        spans = (np.maximum.accumulate(ahead) - np.minimum.accumulate(ahead)).max(1)
        count = int(np.searchsorted(spans, 0.99 * size_m - _STEP_M)) - 1
        # Two fair pieces are better than a full one and a stub.
        start += (stop - start) // 2 if 0 < stop - start - count < count / 2 else count
        yield start


def _opened(points: np.ndarray, start: int, stop: int, touch_m: float, least_loop_m: float) -> Iterator[int]:
    """Cut loops in three, as either half of a loop joins the same two points."""
    piece, least = points[start : stop + 1], least_loop_m / _STEP_M
    touching = KDTree(piece).query_pairs(touch_m, output_type="ndarray")
    first, last = touching[np.diff(touching).argmax()] if len(touching) else (0, 0)
    from_start = np.linalg.norm(piece - piece[0], axis=1)
    if from_start[-1] < from_start.max() / 2:
        first, last = 0, len(piece) - 1
    if last - first < least:
        yield stop
        return
    third = (last - first) // 3
    inner = [first + third, last - third]
    if np.linalg.norm(np.subtract(*piece[inner])) < third * _STEP_M / 3:  # so thin that it is a spur
        inner = [first + np.linalg.norm(piece[first:last] - piece[first], axis=1)[1:].argmax() + 1]
    for begin, end in pairwise([0, *inner, len(piece) - 1]):
        yield from _opened(points, start + begin, start + end, touch_m, least_loop_m)
