"""Proposes paths between two superpixels, and ranks their lines by the posterior."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from sortedcontainers import SortedKeyList

from ..progress import Progress
from .quasi_dijkstra import sample_paths, walk_back
from .survey import Survey

# Lines that stay this close to each other are the same route.
_DISTINCT_M = 15.0
# Exact paths are sought among the superpixels of paths up to this many times the least weight.
_WIDEST_DETOUR = 1.5


@dataclass(frozen=True)
class Proposal:
    line: np.ndarray
    log_posterior: float


class Ranking:
    """Proposals, the most probable first. Of those that follow the same route, only the best is given."""

    def __init__(self) -> None:
        self._proposals = SortedKeyList(key=lambda proposal: -proposal.log_posterior)

    def add(self, proposal: Proposal) -> None:
        self._proposals.add(proposal)

    def __iter__(self) -> Iterator[Proposal]:
        given: list[shapely.LineString] = []
        for proposal in self._proposals:
            line = shapely.LineString(proposal.line)
            if all(line.hausdorff_distance(other) > _DISTINCT_M for other in given):
                given.append(line)
                yield proposal


def rank_proposals(found: Survey, ends: np.ndarray, rng: np.random.Generator, progress: Progress) -> Ranking:
    area, recipe = found.area, found.area.model.recipe
    ranking, seen = Ranking(), set()
    for index, path in enumerate(propose(found, rng)):
        if path.tobytes() not in seen:
            seen.add(path.tobytes())
            line = recipe.line_through(area, path, ends)
            ranking.add(Proposal(line, recipe.log_likelihood(area, line) + recipe.log_prior(line)))
        progress.advance((index + 1) / (recipe.samples + len(recipe.length_penalties)))
    return ranking


def propose(found: Survey, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield the recipe's exact shortest paths, then its quasi-Dijkstra samples, as arrays of nodes."""
    recipe = found.area.model.recipe
    through = found.from_source + found.to_target
    nodes, graph, source, target = _corridor(found, through, through[found.target] * _WIDEST_DETOUR)
    centroids = found.area.superpixels.centroid[nodes]
    lengths = np.hypot(*(centroids.repeat(np.diff(graph.indptr), 0) - centroids[graph.indices]).T)
    for penalty in recipe.length_penalties:
        penalised = csr_array((graph.data + penalty * lengths, graph.indices, graph.indptr), graph.shape)
        yield nodes[walk_back(dijkstra(penalised, indices=source, return_predecessors=True)[1], target)]
    size = min(recipe.corridor_size, len(nodes)) - 1
    nodes, graph, source, target = _corridor(found, through, np.partition(through[nodes], size)[size])
    for path in islice(sample_paths(graph, source, target, recipe.beta, rng), recipe.samples):
        yield nodes[path]


def _corridor(found: Survey, through: np.ndarray, limit: float) -> tuple[np.ndarray, csr_array, int, int]:
    """The nodes on paths no heavier than `limit`, their graph, and the source and target within it."""
    nodes = np.flatnonzero(through <= limit * (1 + 1e-9))
    source, target = np.searchsorted(nodes, [found.source, found.target]).tolist()
    return nodes, found.area.graph[nodes][:, nodes], source, target
