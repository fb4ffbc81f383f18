"""Proposes paths between two superpixels, and ranks their lines by the posterior."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.spatial import KDTree
from sortedcontainers import SortedKeyList

from ..polylines import chainage, resample
from ..progress import Progress
from ..settings import Selection
from .rivals import splice
from .survey import Survey

DISTINCT_M = 30.0
"""Lines that stay this close to each other are the same route."""
_MOST_RIVALS = 20


@dataclass(frozen=True)
class Proposal:
    path: np.ndarray
    line: np.ndarray
    score: float
    """The log of what the selection maximises."""


class Ranking:
    """Proposals, the best first."""

    def __init__(self, scores_are_means: bool) -> None:
        self._scores_are_means = scores_are_means
        self._proposals = SortedKeyList(key=lambda proposal: -proposal.score)

    def add(self, proposal: Proposal) -> None:
        self._proposals.add(proposal)

    @property
    def best(self) -> Proposal:
        return self._proposals[0]

    def margin(self, proposal: Proposal) -> float:
        """How far it is behind the best, over the whole line."""
        return (self.best.score - proposal.score) * (chainage(self.best.line)[-1] if self._scores_are_means else 1)

    def margins(self) -> Iterator[tuple[np.ndarray, float]]:
        return ((resample(rival.line, 6.0), self.margin(rival)) for rival in self._proposals[1:_MOST_RIVALS])

    def distinct(self, most_margin: float = np.inf) -> Iterator[Proposal]:
        """Of those that follow the same route, only the best."""
        given: list[KDTree] = []
        for proposal in self._proposals:
            if self.margin(proposal) > most_margin:
                return
            tree = KDTree(resample(proposal.line, 4.0))
            if all(max(tree.query(it.data)[0].max(), it.query(tree.data)[0].max()) > DISTINCT_M for it in given):
                given.append(tree)
                yield proposal


def rank_proposals(found: Survey, ends: np.ndarray, selection: Selection, seed: int, progress: Progress) -> Ranking:
    area, recipe = found.area, found.area.model.recipe
    ranking, shortest = Ranking(recipe.scores_are_means), found.shortest_path()
    seen: set[bytes] = set()

    def score(path: np.ndarray, line: np.ndarray) -> float:
        if selection is Selection.SHORTEST:
            return -float(area.graph[path[:-1], path[1:]].sum()) if len(path) > 1 else 0.0
        toll = found.steering.toll(area, line) / (max(chainage(line)[-1], 1) if recipe.scores_are_means else 1)
        return recipe.log_likelihood(area, line) - toll + (selection is Selection.QD_MAP) * recipe.log_prior(line)

    def propose(path: np.ndarray | None) -> list[Proposal]:
        progress.advance(min(1, len(seen) / (recipe.samples + _MOST_RIVALS)))
        if path is None or path.tobytes() in seen:
            return []
        seen.add(path.tobytes())
        line = recipe.line_through(area, path, ends)
        ranking.add(proposal := Proposal(path, line, score(path, line)))
        return [proposal]

    exact = [proposal for path in recipe.exact_paths(found) for proposal in propose(path)]
    if selection is Selection.SHORTEST:
        propose(shortest)
        return ranking
    samples = found.corridor(recipe.corridor_size).sample_paths(recipe.beta, np.random.default_rng(seed))
    for path in islice(samples, recipe.samples):
        propose(path)
    # Repair: each rival mends one stretch of the shortest path, and the best line may need several of them.
    for rival in exact:
        if rival.score > exact[0].score:
            propose(splice(ranking.best.path, rival.path, shortest))
    return ranking
