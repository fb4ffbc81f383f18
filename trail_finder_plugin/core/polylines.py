"""Measures of (n, 2) polylines in a plane. Those that only measure along a line also take (n, 3)."""

from itertools import pairwise

import numpy as np
import shapely

_SIMPLIFY_M = 0.75


def chainage(points: np.ndarray) -> np.ndarray:
    """The distance along the line to each vertex."""
    return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])


def resample(points: np.ndarray, spacing: float, at_least: int = 2) -> np.ndarray:
    """Evenly spaced points along the line, at most `spacing` apart, with the same ends."""
    along = chainage(points)
    stations = np.linspace(0, along[-1], max(at_least, int(np.ceil(along[-1] / spacing)) + 1))
    return points_at(points, along, stations)


def points_at(points: np.ndarray, along: np.ndarray, stations: np.ndarray) -> np.ndarray:
    """The points at distances `stations` along a line whose chainage is `along`."""
    return np.column_stack([np.interp(stations, along, coordinate) for coordinate in points.T])


def part_between(points: np.ndarray, along: np.ndarray, start: float, stop: float) -> np.ndarray:
    """The piece from one distance along a line to another, with the line's own vertices in between."""
    first, last = points_at(points, along, np.array([start, stop]))
    return np.vstack([first, points[np.searchsorted(along, start, "right") : np.searchsorted(along, stop)], last])


def simplified(points: np.ndarray) -> np.ndarray:
    """The indices of the vertices that keep a line in metres true to its shape, as every output has them."""
    numbered = shapely.LineString(np.column_stack([points, np.arange(len(points))]))
    return shapely.get_coordinates(numbered.simplify(_SIMPLIFY_M), include_z=True)[:, 2].astype(int)


def runs(flags: np.ndarray) -> np.ndarray:
    """The (n, 2) start and stop of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def spans(flags: np.ndarray) -> list[tuple[int, int, bool]]:
    """For a flag on each step of a line: the first and last vertex of each run of equal flags, and that flag."""
    bounds = [0, *(np.flatnonzero(np.diff(flags)) + 1).tolist(), len(flags)]
    return [(first, last, bool(flags[first])) for first, last in pairwise(bounds)]


def running_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean of each value and up to `reach` on either side, along the first axis."""
    totals = np.cumsum(np.concatenate([np.zeros_like(values[:1]), values]), 0, float)
    index = np.arange(len(values))
    start, stop = np.maximum(index - reach, 0), np.minimum(index + reach + 1, len(values))
    return ((totals[stop] - totals[start]).T / (stop - start)).T


def normals(points: np.ndarray) -> np.ndarray:
    """A unit vector across the line at each vertex."""
    heading = headings(points)
    return np.column_stack([np.cos(heading), -np.sin(heading)])


def distances_to(points: np.ndarray, line: np.ndarray) -> np.ndarray:
    segments = shapely.STRtree(shapely.linestrings(np.stack([line[:-1], line[1:]], 1)), node_capacity=4)
    return segments.query_nearest(shapely.points(points), return_distance=True, all_matches=False)[1]


def headings(points: np.ndarray) -> np.ndarray:
    """The direction of the line at each vertex, as arctan2 of the first coordinate over the second."""
    return np.arctan2(*np.gradient(points, axis=0).T)


def nearest_on_segments(point: np.ndarray, line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each segment of the line: its distance from `point`, and at what share of its length it is nearest."""
    spans, offsets = np.diff(line, axis=0), point - line[:-1]
    shares = np.clip((offsets * spans).sum(1) / np.maximum(np.square(spans).sum(1), 1e-12), 0, 1)
    return np.hypot(*(offsets - shares[:, None] * spans).T), shares


def turns(points: np.ndarray) -> np.ndarray:
    """The signed change of direction at each interior vertex, from -pi to pi."""
    return (np.diff(np.arctan2(*np.diff(points, axis=0).T)) + np.pi) % (2 * np.pi) - np.pi
