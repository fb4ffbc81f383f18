"""The quasi-Dijkstra search (section 3.2), which samples paths that are short but seldom the shortest."""

from collections.abc import Iterator
from heapq import heappop, heappush
from math import exp, inf, log, log1p

import numpy as np
from scipy.sparse import csr_array


class NearMinQueue:
    """Draws a queued node with a probability proportional to distance ** -beta (eq. 15).

    Each node sets an alarm that rings after an exponential wait of mean distance ** beta, and the first
    to ring is drawn. Such waits have no memory, so the losers' alarms stay good for every later draw, and
    a heap does the work of the paper's red-black tree. Times are logarithms, as a large beta overflows.
    """

    def __init__(self, beta: float, rng: np.random.Generator) -> None:
        self._beta = beta
        self._log_waits = _log_exponentials(rng)
        self._now = -inf
        self._alarms: list[tuple[float, float, int]] = []
        self._waits: dict[int, float] = {}

    def __len__(self) -> int:
        return len(self._waits)

    def put(self, node: int, distance: float) -> None:
        """Queue a node at a positive distance, or change the distance of a queued one."""
        wait = self._waits[node] = self._beta * log(distance) + next(self._log_waits)
        now = self._now
        ring = wait + log1p(exp(now - wait)) if wait > now else now + log1p(exp(wait - now))
        # The wait breaks the tie between alarms that round to the present moment.
        heappush(self._alarms, (ring, wait, node))

    def draw(self) -> int:
        while True:
            ring, wait, node = heappop(self._alarms)
            if self._waits.get(node) == wait:
                self._now = ring
                del self._waits[node]
                return node


def sample_paths(
    graph: csr_array, source: int, target: int, beta: float, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield independent paths, as arrays of nodes, without end. Weights are positive; `target` is reachable."""
    edges = list(zip(graph.indices.tolist(), graph.data.tolist(), strict=True))
    leaving = [edges[start:stop] for start, stop in zip(graph.indptr[:-1], graph.indptr[1:], strict=True)]
    while True:
        queue = NearMinQueue(beta, rng)
        distances, previous = [inf] * len(leaving), [-1] * len(leaving)
        node, distances[source] = source, 0.0
        while node != target:
            # A distance of zero closes the node: nothing can lower it again.
            here, distances[node] = distances[node], 0.0
            for neighbour, weight in leaving[node]:
                if here + weight < distances[neighbour]:
                    distances[neighbour], previous[neighbour] = here + weight, node
                    queue.put(neighbour, here + weight)
            node = queue.draw()
        yield walk_back(previous, target)


def walk_back(previous: list[int] | np.ndarray, target: int) -> np.ndarray:
    """The path from the root of a tree of predecessors to `target`."""
    path = [target]
    while previous[path[-1]] >= 0:
        path.append(previous[path[-1]])
    return np.array(path[::-1])


def _log_exponentials(rng: np.random.Generator) -> Iterator[float]:
    while True:
        yield from np.log(rng.standard_exponential(2048)).tolist()
