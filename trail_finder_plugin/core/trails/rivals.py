"""The other ways between two points, read off the two shortest-path trees that the survey has already grown.

Where both trees run along the same edges, a *plateau*, no small change shortens the path through them. A long
plateau is therefore a trail of its own, such as a hairpin that the shortest path cuts, and not a step aside.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .quasi_dijkstra import walk_back

if TYPE_CHECKING:
    from .survey import Survey

_LEAST_PLATEAU = 25.0


def rival_paths(found: "Survey") -> Iterator[np.ndarray]:
    """Paths of nodes, one through each plateau, those with the least weight off their plateau first."""
    tails = np.flatnonzero(found.onward >= 0)
    tails = tails[found.backward[found.onward[tails]] == tails]
    heads = found.onward[tails]
    plateaus = connected_components(coo_array((tails >= 0, (tails, heads)), found.area.graph.shape))[1][tails]
    weights = np.bincount(plateaus, found.from_source[heads] - found.from_source[tails])[plateaus]
    first = np.unique(plateaus, return_index=True)[1]
    first = first[weights[first] > _LEAST_PLATEAU]
    nodes = tails[first]
    for node in nodes[np.argsort(found.from_source[nodes] + found.to_target[nodes] - weights[first], kind="stable")]:
        path = np.concatenate([walk_back(found.backward, node), walk_back(found.onward, node)[-2::-1]])
        if len(np.unique(path)) == len(path):
            yield path


def splice(path: np.ndarray, rival: np.ndarray, shortest: np.ndarray) -> np.ndarray | None:
    """`path` with the stretch where `rival` departs from `shortest`, if it passes both ends of that stretch."""
    apart = np.flatnonzero(~np.isin(rival, shortest))
    if not len(apart):
        return None
    stretch = rival[apart[0] - 1 : apart[-1] + 2]
    start, stop = (np.flatnonzero(path == node) for node in stretch[[0, -1]])
    if not len(start) or not len(stop) or start[0] >= stop[0]:
        return None
    return np.concatenate([path[: start[0]], stretch, path[stop[0] + 1 :]])
