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


def weld(vertices: Vertices, counts: Sequence[int], progress: Progress) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each line of `counts` vertices: the indices of those it now runs through, and the state of each step."""
    legs: list[np.ndarray] = []
    boxes, owners = np.empty((int(vertices.pinned.sum()), 2, 3)), []

    def neighbours(points: np.ndarray) -> list[int]:
        low, high, known = points.min(0) - _SAME_WAY_M, points.max(0) + _SAME_WAY_M, boxes[: len(legs)]
        return np.flatnonzero(((known[:, 0] < high) & (known[:, 1] > low)).all(1)).tolist()

    for owner, (start, stop) in enumerate(pairwise(np.cumsum([0, *counts]))):
        progress.advance(owner / len(counts))
        for first, last in pairwise(start + np.flatnonzero(vertices.pinned[start:stop])):
            own = np.arange(first, last + 1)
            leg = _follow(vertices, own, [legs[index] for index in neighbours(vertices.space[own])])
            boxes[len(legs)] = vertices.space[leg].min(0), vertices.space[leg].max(0)
            legs.append(leg)
            owners.append(owner)
    for index in range(len(legs)):
        for _ in range(2):
            others = [
                legs[other] for other in neighbours(vertices.space[legs[index][:1]]) if owners[other] != owners[index]
            ]
            legs[index] = _reach(vertices, legs[index], others)[::-1]

    lines: list[list[np.ndarray]] = [[] for _ in counts]
    for owner, leg in zip(owners, legs, strict=True):
        lines[owner].append(leg[1:] if lines[owner] else leg)
    return _simplify(vertices, [np.concatenate(parts) for parts in lines])


def _follow(vertices: Vertices, own: np.ndarray, earlier: list[np.ndarray]) -> np.ndarray:
    """The way along `own` that uses the earlier lines wherever it runs beside them."""
    if not earlier:
        return own
    space, steps = vertices.space, _steps(earlier)
    known = np.unique(steps)
    gaps = KDTree(space[own]).query(space[known], distance_upper_bound=_SAME_WAY_M)[0]
    known = known[gaps < np.where(vertices.private[known], _SAME_VERTEX_M, _SAME_WAY_M)]
    if not len(known):
        return own
    gaps, nearest = KDTree(space[known]).query(space[own])
    merged = np.where(gaps < np.where(vertices.pinned[own], _SAME_POINT_M, _SAME_VERTEX_M), known[nearest], own)
    if merged[0] == merged[-1]:
        return own
    steps = steps[np.isin(steps, known).all(1)]
    # Of a step that is both old and new, `unique` keeps the first.
    pairs, first = np.unique(np.vstack([steps, _steps([merged])]), axis=0, return_index=True)
    weights = np.linalg.norm(space[pairs[:, 0]] - space[pairs[:, 1]], axis=1) + _SAME_POINT_M
    weights[first >= len(steps)] *= _NEW_WAY_COST
    nodes, local = np.unique(pairs, return_inverse=True)
    graph = coo_array((weights, tuple(local.reshape(-1, 2).T.astype(np.int32))), (len(nodes),) * 2).tocsr()
    source, target = np.searchsorted(nodes, merged[[0, -1]])
    onward, path = dijkstra(graph, False, target, True)[1], [source]
    while path[-1] != target:
        path.append(onward[path[-1]])
    return nodes[path]


def _reach(vertices: Vertices, leg: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    """If the leg starts just beside another line and never meets it, lead it through that line first."""
    if not others or np.isin(leg[:8], known := np.concatenate(others)).any():
        return leg
    gaps = np.linalg.norm(vertices.space[known] - vertices.space[leg[0]], axis=1)
    return np.insert(leg, 1, known[gaps.argmin()]) if gaps.min() < _REACHING_M else leg


def _steps(lines: Sequence[np.ndarray]) -> np.ndarray:
    """The distinct (n, 2) pairs of consecutive vertices, the lower index first."""
    pairs = np.sort(np.vstack([np.column_stack([line[:-1], line[1:]]) for line in lines]), 1)
    low, high = pairs[pairs[:, 0] < pairs[:, 1]].T.astype(np.int64)
    codes = np.unique(low << 32 | high)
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
