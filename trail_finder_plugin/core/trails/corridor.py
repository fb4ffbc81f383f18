"""The part of an area's graph that proposals may use."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .quasi_dijkstra import sample_paths, walk_back


@dataclass(frozen=True)
class Corridor:
    """`graph`, `source` and `target` are numbered within `nodes`; its methods give the nodes of the area."""

    nodes: np.ndarray
    graph: csr_array
    source: int
    target: int

    def edges(self) -> tuple[np.ndarray, np.ndarray]:
        """The tail and the head of each edge, in the order of the weights."""
        return self.nodes.repeat(np.diff(self.graph.indptr)), self.nodes[self.graph.indices]

    def shortest_path(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Under the graph's own weights, or others."""
        graph = (
            self.graph
            if weights is None
            else csr_array((weights, self.graph.indices, self.graph.indptr), self.graph.shape)
        )
        return self.nodes[walk_back(dijkstra(graph, indices=self.source, return_predecessors=True)[1], self.target)]

    def sample_paths(self, beta: float, rng: np.random.Generator) -> Iterator[np.ndarray]:
        return (self.nodes[path] for path in sample_paths(self.graph, self.source, self.target, beta, rng))
