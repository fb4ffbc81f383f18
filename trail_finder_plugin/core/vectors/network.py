"""Welds lines that run along the same trail, so that they share vertices and their junctions are nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from ..geodesy import flatten
from ..polylines import simplified
from ..progress import Progress

# Vertices are at most 2.5 m apart, so lines that cross have a pair this close.
_SAME_VERTEX_M, _SAME_POINT_M = 2.0, 0.01
_SAME_WAY_M, _REACHING_M = 12.0, 5.0
_NEW_WAY_COST = 3.0


@dataclass(frozen=True)
class Vertices:
    """Those of all the lines, one line after another."""

    space: np.ndarray
    """Earth-centred, and a few metres apart."""
    pinned: np.ndarray
    """Where a line must pass exactly: its ends and via points."""
    private: np.ndarray
    """Where other lines must not be drawn to."""
    state: np.ndarray
    """A flag whose changes must survive simplifying."""


class _Network:
    """The distinct steps of the lines so far, in batches with their bounding boxes."""

    def __init__(self, space: np.ndarray) -> None:
        self._space = space
        self._batches: list[np.ndarray] = []
        self._boxes = np.empty((0, 2, 3))

    def near(self, indices: np.ndarray) -> np.ndarray:
        low, high = self._space[indices].min(0) - _SAME_WAY_M, self._space[indices].max(0) + _SAME_WAY_M
        touched = np.flatnonzero(((self._boxes[:, 0] < high) & (self._boxes[:, 1] > low)).all(1))
        return np.vstack([np.empty((0, 2), np.int64), *(self._batches[index] for index in touched)])

    def add(self, line: np.ndarray) -> None:
        steps = _steps([line])
        if len(steps := steps[~np.isin(_codes(steps), _codes(self.near(line)))]):
            points = self._space[steps.ravel()]
            self._batches.append(steps)
            self._boxes = np.vstack([self._boxes, [(points.min(0), points.max(0))]])


def weld(vertices: Vertices, counts: Sequence[int], progress: Progress) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each line of `counts` vertices: the indices of those it now runs through, and the state of each step."""
    network, lines, users = _Network(vertices.space), [], np.zeros(len(vertices.space), int)
    for start, stop in pairwise(np.cumsum([0, *counts])):
        progress.advance(start / len(vertices.space))
        pins = start + np.flatnonzero(vertices.pinned[start:stop])
        legs = [_follow(vertices, np.arange(first, last + 1), network) for first, last in pairwise(pins)]
        lines.append(np.concatenate([legs[0], *(leg[1:] for leg in legs[1:])]))
        users[lines[-1]] += 1
    for index, line in enumerate(lines):
        for _ in range(2):
            line = (line if (users[line[:8]] > 1).any() else _reach(vertices, line, network))[::-1]
        lines[index] = line
    return _simplify(vertices, lines)


def _follow(vertices: Vertices, own: np.ndarray, network: _Network) -> np.ndarray:
    """The way along `own` that uses the network wherever it runs beside it. That way joins the network."""
    way = _shortest_beside(vertices, own, network.near(own))
    missed = KDTree(vertices.space[way]).query(vertices.space[own])[0] if way is not own else np.zeros(1)
    if missed.max() > _SAME_WAY_M:
        # It has cut off a loop or a spur, so it goes by way of the tip.
        there = _follow(vertices, own[: missed.argmax() + 1], network)
        return np.concatenate(
            [there[:-1], _follow(vertices, np.append(there[-1], own[missed.argmax() + 1 :]), network)]
        )
    network.add(way)
    return way


def _shortest_beside(vertices: Vertices, own: np.ndarray, steps: np.ndarray) -> np.ndarray:
    if not len(steps):
        return own
    space, known = vertices.space, np.unique(steps)
    gaps = KDTree(space[own]).query(space[known], distance_upper_bound=_SAME_WAY_M)[0]
    known = known[gaps < np.where(vertices.private[known], _SAME_VERTEX_M, _SAME_WAY_M)]
    if not len(known):
        return own
    gaps, nearest = KDTree(space[known]).query(space[own])
    merged = np.where(gaps < np.where(vertices.pinned[own], _SAME_POINT_M, _SAME_VERTEX_M), known[nearest], own)
    steps = steps[np.isin(steps, known).all(1)]
    # Of a step that is both old and new, `unique` keeps the first.
    pairs = np.vstack([steps, _steps([merged])])
    pairs = pairs[first := np.unique(_codes(pairs), return_index=True)[1]]
    if merged[0] == merged[-1]:
        return merged[:1] if np.ptp(space[own], axis=0).max() > 2 * (_SAME_WAY_M + _SAME_VERTEX_M) else own
    weights = np.linalg.norm(space[pairs[:, 0]] - space[pairs[:, 1]], axis=1) + _SAME_POINT_M
    weights[first >= len(steps)] *= _NEW_WAY_COST
    nodes, local = np.unique(pairs, return_inverse=True)
    graph = coo_array((weights, tuple(local.reshape(-1, 2).T.astype(np.int32))), (len(nodes),) * 2).tocsr()
    source, target = np.searchsorted(nodes, merged[[0, -1]])
    onward, path = dijkstra(graph, False, target, True)[1], [source]
    while path[-1] != target:
        path.append(onward[path[-1]])
    return nodes[path]


def _reach(vertices: Vertices, line: np.ndarray, network: _Network) -> np.ndarray:
    """If the line starts just beside another, lead it through that one first."""
    if not len(others := np.setdiff1d(network.near(line[:1]), line)):
        return line
    gaps = np.linalg.norm(vertices.space[others] - vertices.space[line[0]], axis=1)
    return np.insert(line, 1, others[gaps.argmin()]) if gaps.min() < _REACHING_M else line


def _codes(steps: np.ndarray) -> np.ndarray:
    return steps[:, 0].astype(np.int64) << 32 | steps[:, 1]


def _steps(lines: Sequence[np.ndarray]) -> np.ndarray:
    """The distinct (n, 2) pairs of consecutive vertices, the lower index first."""
    pairs = np.sort(np.vstack([np.column_stack([line[:-1], line[1:]]) for line in lines]), 1)
    codes = np.unique(_codes(pairs[pairs[:, 0] < pairs[:, 1]]))
    return np.column_stack([codes >> 32, codes & 0xFFFFFFFF])


def _simplify(vertices: Vertices, lines: list[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each stretch between nodes is simplified once, whichever lines use it."""
    if not lines:
        return []
    nodes = vertices.pinned | (np.bincount(_steps(lines).ravel(), minlength=len(vertices.pinned)) != 2)
    states = [vertices.state[line[:-1]] & vertices.state[line[1:]] for line in lines]
    for line, state in zip(lines, states, strict=True):
        nodes[line[1:-1][(state[:-1] != state[1:]) | (line[:-2] == line[2:])]] = True
    kept, done = nodes.copy(), nodes.copy()
    for line in lines:
        for first, last in pairwise(np.flatnonzero(nodes[line])):
            if not done[(chain := line[first : last + 1])[1]]:
                done[chain] = True
                kept[chain[simplified(flatten(vertices.space[chain], vertices.space[chain[0]]))]] = True
    return [(line[kept[line]], state[kept[line[:-1]]]) for line, state in zip(lines, states, strict=True)]
