"""Finds the stretches of recorded tracks that run between the two ends of a line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import shapely

from ..errors import RouteError
from ..geodesy import flatten, to_space
from ..polylines import chainage, nearest_on_segments, part_between
from ..settings import MATCH_RADIUS_M, MAX_TRACK_GAP_M

# A track passes a point each time it comes within this much more than its least distance.
_PASS_SLACKS_M = (8.0, 30.0)
_LOOP_GAP_M = 50.0
_MOST_STRETCHES = 24


@dataclass(frozen=True)
class Track:
    name: str
    segments: list[np.ndarray]
    """Longitudes and latitudes, in the order of recording."""


@dataclass(frozen=True)
class _Chain:
    """Segments joined end to start."""

    name: str
    points: np.ndarray
    """Earth-centred."""
    recorded: np.ndarray
    """For each step between points, False if it only bridges a gap."""

    @classmethod
    def of(cls, names: list[str], segments: list[np.ndarray]) -> "_Chain":
        recorded = np.concatenate([np.arange(len(segment)) > 0 for segment in segments])[1:]
        return cls(" to ".join(dict.fromkeys([names[0], names[-1]])), np.vstack(segments), recorded)


class TrackSet:
    """Tracks, with the ways in which their segments continue one another."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        chains = [chain for track in tracks for chain in _join([track])]
        # Longer chains come last, so that a single track wins a tie.
        chains += [*_join(tracks), *_merge(tracks)]
        distinct: dict[bytes, _Chain] = {}
        for chain in chains:
            distinct.setdefault(chain.points.tobytes(), chain)
        self._chains = list(distinct.values())
        self._boxes = np.array([(chain.points.min(0), chain.points.max(0)) for chain in self._chains])

    def stretches(self, line: np.ndarray, radius_m: float) -> list[tuple[str, np.ndarray]]:
        """The pieces that could be the same way as an Earth-centred line: (name, points flattened around its start).

        They pass within `radius_m` of both its ends. Of very many, those nearest to its length are kept.
        """
        flat = flatten(line, line[0])
        ends = flat[[0, -1]]
        outside = [np.maximum(self._boxes[:, 0] - end, end - self._boxes[:, 1]).max(1) for end in line[[0, -1]]]
        found, misses = [], []
        for index in np.flatnonzero(np.minimum(*outside) <= radius_m):
            chain = self._chains[index]
            points = flatten(chain.points, line[0])
            misses.append([nearest_on_segments(end, points)[0].min() for end in ends])
            if max(misses[-1]) <= radius_m:
                found += [(chain.name, piece) for piece in _between(points, chain.recorded, ends)]
        reached = np.reshape(misses, (-1, 2)) <= MATCH_RADIUS_M
        if reached.any(0).all() and not reached.all(1).any():
            raise RouteError(f"the track between its ends has a gap of over {MAX_TRACK_GAP_M:g} m")
        if not found:
            raise RouteError(f"no track passes within {MATCH_RADIUS_M:g} m of both its ends")
        length = chainage(flat)[-1]
        return sorted(found, key=lambda named: round(abs(chainage(named[1])[-1] - length), 3))[:_MOST_STRETCHES]


def _join(tracks: Sequence[Track]) -> Iterator[_Chain]:
    """Chain segments in the order of recording, breaking at long gaps."""
    names: list[str] = []
    run: list[np.ndarray] = []
    for track in tracks:
        for segment in map(to_space, track.segments):
            if run and np.linalg.norm(segment[0] - run[-1][-1]) > MAX_TRACK_GAP_M:
                yield _Chain.of(names, run)
                names, run = [], []
            names.append(track.name)
            run.append(segment)
    yield _Chain.of(names, run)


def _merge(tracks: Sequence[Track]) -> Iterator[_Chain]:
    """Chain the segments that share an end, as the lines of a map do in any order and direction."""
    names = [track.name for track in tracks for _ in track.segments]
    lines = [shapely.LineString(segment) for track in tracks for segment in track.segments]
    starts = shapely.STRtree(shapely.get_point(lines, 0))
    for line in shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines))):
        if len(members := np.sort(starts.query(line, "intersects"))) > 1:
            yield _Chain.of([names[index] for index in members], [to_space(shapely.get_coordinates(line))])


def _between(points: np.ndarray, recorded: np.ndarray, ends: np.ndarray) -> Iterator[np.ndarray]:
    """Each piece of a chain from a pass of one end to a pass of the other."""
    lap = np.inf
    if (gap := np.hypot(*(points[-1] - points[0]))) < min(_LOOP_GAP_M, chainage(points)[-1] / 4):
        # A loop goes round twice, so that a piece can run through the place where recording began.
        lap = chainage(points)[-1] + gap
        points, recorded = np.vstack([points, points]), np.concatenate([recorded, [False], recorded])
    along = chainage(points)
    bridged = np.concatenate([[0], np.cumsum(np.diff(along) * ~recorded)])
    for start, stop in sorted(map(sorted, product(*(_passes(points, along, end) for end in ends)))):
        invented = np.ptp(np.interp([start, stop], along, bridged))
        if start < lap and stop - start < lap + _LOOP_GAP_M and invented <= (stop - start) / 2:
            yield part_between(points, along, start, stop)


def _passes(points: np.ndarray, along: np.ndarray, end: np.ndarray) -> set[float]:
    """How far along the chain it is nearest to `end`, for each time that it comes by."""
    distances, shares = nearest_on_segments(end, points)
    stations = along[:-1] + shares * np.diff(along)
    passes = set()
    for slack in _PASS_SLACKS_M:
        radius = distances.min() + slack
        near = np.flatnonzero(distances <= radius)
        visits = np.cumsum(np.hypot(*(points[:-1] - end).T) > radius)[near]
        passes |= {
            stations[steps[distances[steps].argmin()]] for steps in np.split(near, np.flatnonzero(np.diff(visits)) + 1)
        }
    return passes
