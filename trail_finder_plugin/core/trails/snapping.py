"""Moves lines to where `alignment` finds their trails, fading back to the original elsewhere, and keeps them joined."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ..geodesy import to_lonlat, to_space
from ..imagery.lattice import Lattice
from ..polylines import chainage, distances_to, normals, points_at, resample, running_mean, runs, simplified
from ..progress import Progress
from ..vectors.lines import Line
from .alignment import SPACING_M, align
from .evidence import Evidence

# Under a few trees the error of a track is the same as on either side.
_BRIDGED_M = 40.0
_FADE_STATIONS = 2
_NODE_REACH_M, _ON_LINE_M = 20.0, 0.02
_ALONG_TRUST = 0.05


@dataclass(frozen=True)
class Snapped:
    xy: np.ndarray
    shift: np.ndarray
    """How far each vertex is from the original line; exactly 0 where that was kept."""
    along: np.ndarray


@dataclass
class _Move:
    """A line's own vertices, and the shifts at evenly spaced stations along it."""

    xy: np.ndarray
    lattice: Lattice
    positions: np.ndarray
    stations: np.ndarray
    shifts: np.ndarray
    trust: np.ndarray

    def __post_init__(self) -> None:
        self.along = chainage(self.positions)
        self.moved = points_at(self.positions, self.along, self.stations) + self.shifts
        self.sideways = normals(running_mean(self.moved, 2))
        self.nodes: dict[int, np.ndarray] = {}

    def at(self, vertex: int, values: np.ndarray) -> np.ndarray:
        return points_at(values.reshape(len(values), -1), self.stations, self.along[[vertex]])[0]


def snap_lines(
    evidence: Evidence, lines: Sequence[Line], crs: str, max_offset_m: float, progress: Progress
) -> list[Snapped]:
    moves, members = [], defaultdict(list)
    for index, xy in enumerate(_with_junctions(lines)):
        moves.append(_move(evidence, xy, lines[index], crs, max_offset_m, progress.step(index, len(lines))))
        for vertex, point in enumerate(xy.tolist()):
            members[tuple(point)].append((moves[-1], vertex))
    for point, sharing in members.items():
        if len(sharing) > 1:
            node = _node(sharing, np.array(point), crs, max_offset_m)
            for move, vertex in sharing:
                move.nodes[vertex] = node
    return [_apply(move, crs, max_offset_m) for move in moves]


def _with_junctions(lines: Sequence[Line]) -> list[np.ndarray]:
    """Each line without repeats, and with a vertex wherever another ends on it."""
    ends = shapely.points(np.vstack([line.xy[[0, -1]] for line in lines]))
    tree, result = shapely.STRtree(ends), []
    for line in lines:
        shape = shapely.remove_repeated_points(shapely.LineString(line.xy))
        tolerance = _ON_LINE_M * shape.length / max(line.length_m, 1e-9)
        touching = ends[tree.query(shape, "dwithin", tolerance)]
        snapped = shapely.snap(shape, shapely.multipoints(touching), tolerance) if len(touching) > 2 else shape
        result.append(shapely.get_coordinates(snapped))
    return result


def _move(evidence: Evidence, xy: np.ndarray, line: Line, crs: str, max_offset_m: float, progress: Progress) -> _Move:
    progress.advance(0)
    samples = resample(xy, np.inf, int(line.length_m / 20) + 2)
    imaged = samples[evidence.mosaic.covers(samples, crs)]
    pixel_m = evidence.model.pixel_m
    lattice = (
        evidence.mosaic.lattice_at(imaged[0], crs, pixel_m) if len(imaged) else Lattice.near(line.lonlat[0], pixel_m)
    )
    positions = lattice.positions(xy, crs)
    if not len(imaged) or line.length_m < SPACING_M:
        stations = np.linspace(0, max(chainage(positions)[-1], 1e-6), int(line.length_m / SPACING_M) + 2)
        return _Move(xy, lattice, positions, stations, np.zeros((len(stations), 2)), np.zeros(len(stations)))
    found = align(evidence, lattice, positions, max_offset_m, progress)
    seen = found.seen.copy()
    for start, stop in runs(~seen):
        seen[start:stop] = start > 0 and stop < len(seen) and (stop - start) * SPACING_M < _BRIDGED_M
    trust = seen * np.clip(2 * running_mean(seen, _FADE_STATIONS) - 1 + 1e-3, 0, 1)
    shifts = _limited(found.moved - found.original, max_offset_m) * trust[:, None]
    return _Move(xy, lattice, positions, found.along, shifts, trust)


def _node(sharing: list[tuple[_Move, int]], xy: np.ndarray, crs: str, max_offset_m: float) -> np.ndarray:
    """Where the moved lines meet: each knows well where its trail is sideways, and hardly at all lengthways."""
    lattice = max(sharing, key=lambda member: member[0].at(member[1], member[0].trust)[0])[0].lattice
    firmness, pull = np.zeros((2, 2)), np.zeros(2)
    for move, vertex in sharing:
        normal = move.at(vertex, move.sideways)
        stiffness = move.at(vertex, move.trust)[0] * (np.outer(normal, normal) + _ALONG_TRUST * np.eye(2))
        firmness += stiffness
        pull += stiffness @ (move.at(vertex, move.moved) - move.positions[vertex])
    if not firmness.any():
        return xy
    shift = _limited(np.linalg.solve(firmness, pull)[None], max_offset_m)
    return lattice.coordinates(lattice.positions(xy[None], crs) + shift, crs)[0]


def _apply(move: _Move, crs: str, max_offset_m: float) -> Snapped:
    shifts, nodes = move.shifts.copy(), np.array(sorted(move.nodes), int)
    if len(nodes):
        targets = move.lattice.positions(np.array([move.nodes[vertex] for vertex in nodes]), crs)
        still = np.array([np.array_equal(move.nodes[vertex], move.xy[vertex]) for vertex in nodes])
        corrections = (targets - points_at(move.moved, move.stations, move.along[nodes])) * ~still[:, None]
        nearness = np.clip(1 - _gaps(move.stations, move.along[nodes]) / _NODE_REACH_M, 0, 1)
        shifts = _limited(
            shifts + points_at(corrections, move.along[nodes], move.stations) * nearness[:, None], max_offset_m
        )
    moving = np.hypot(*shifts.T) > 0
    # Where the line moves, stations replace its vertices, which would bring the noise back.
    kept = np.interp(move.along, move.stations, moving) == 0
    kept[nodes] = True
    stations = np.flatnonzero(running_mean(moving, 1) > 0)
    if kept.any():
        stations = stations[_gaps(move.stations[stations], move.along[kept]) > 0.5]
    moved = points_at(move.positions, move.along, move.stations[stations]) + shifts[stations]
    own = move.xy.copy()
    own[nodes] = np.reshape([move.nodes[vertex] for vertex in nodes], (-1, 2))
    order = np.argsort(np.concatenate([move.along[kept], move.stations[stations]]), kind="stable")
    xy = np.vstack([own[kept], move.lattice.coordinates(moved, crs).reshape(-1, 2)])[order]
    changed = np.concatenate([(own != move.xy).any(1)[kept], moving[stations]])[order]
    fixed = (order < kept.sum()) | ~changed
    positions = move.lattice.positions(xy, crs)
    for start, stop in runs(~fixed):
        first = max(start - 1, 0)
        fixed[first + simplified(positions[first : stop + 1])] = True
    shift = changed[fixed] * np.maximum(distances_to(positions[fixed], move.positions), 1e-3)
    return Snapped(xy[fixed], shift, chainage(to_space(to_lonlat(xy[fixed], crs))))


def _gaps(stations: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From each station to the nearest of the sorted others."""
    after = np.searchsorted(others, stations)
    return np.abs(others.take([after - 1, after], mode="clip") - stations).min(0)


def _limited(shifts: np.ndarray, most_m: float) -> np.ndarray:
    return shifts * np.minimum(1, most_m / np.maximum(np.hypot(*shifts.T), 1e-9))[:, None]
