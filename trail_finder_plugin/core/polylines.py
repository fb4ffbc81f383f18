"""Measures of (n, 2) polylines in a plane."""

import numpy as np


def chainage(points: np.ndarray) -> np.ndarray:
    """The distance along the line to each vertex."""
    return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])


def resample(points: np.ndarray, spacing: float, at_least: int = 2) -> np.ndarray:
    """Evenly spaced points along the line, at most `spacing` apart, with the same ends."""
    along = chainage(points)
    stations = np.linspace(0, along[-1], max(at_least, int(np.ceil(along[-1] / spacing)) + 1))
    return points_at(points, along, stations)


def points_at(points: np.ndarray, along: np.ndarray, stations: np.ndarray) -> np.ndarray:
    """The points at distances `stations` along a line whose chainage is `along`."""
    return np.column_stack([np.interp(stations, along, coordinate) for coordinate in points.T])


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
