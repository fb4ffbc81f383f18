"""Proposes paths between two superpixels, and ranks their lines by the posterior."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import shapely
from sortedcontainers import SortedKeyList

from ..progress import Progress
from ..settings import Selection
from .survey import Survey

# Lines that stay this close to each other are the same route.
_DISTINCT_M = 15.0


@dataclass(frozen=True)
class Proposal:
    line: np.ndarray
    log_likelihood: float
    log_prior: float


class Ranking:
    """Proposals, the best first. Of those that follow the same route, only the best is given."""

    def __init__(self, selection: Selection) -> None:
        prior_weight = selection is not Selection.QD_ML
        self._proposals = SortedKeyList(key=lambda it: -(it.log_likelihood + prior_weight * it.log_prior))

    def add(self, proposal: Proposal) -> None:
        self._proposals.add(proposal)

    def __iter__(self) -> Iterator[Proposal]:
        given: list[shapely.LineString] = []
        for proposal in self._proposals:
            line = shapely.LineString(proposal.line)
            if all(line.hausdorff_distance(other) > _DISTINCT_M for other in given):
                given.append(line)
                yield proposal


def rank_proposals(found: Survey, ends: np.ndarray, selection: Selection, seed: int, progress: Progress) -> Ranking:
    area, recipe = found.area, found.area.model.recipe
    paths: Iterable[np.ndarray]
    if selection is Selection.SHORTEST:
        paths = [found.corridor(detour=1).shortest_path()]
    else:
        samples = found.corridor(size=recipe.corridor_size).sample_paths(recipe.beta, np.random.default_rng(seed))
        paths = chain(recipe.exact_paths(found), islice(samples, recipe.samples))
    ranking, seen = Ranking(selection), set()
    for index, path in enumerate(paths):
        progress.advance(min(1, index / (recipe.samples + 1)))
        if path.tobytes() not in seen:
            seen.add(path.tobytes())
            line = recipe.line_through(area, path, ends)
            ranking.add(Proposal(line, recipe.log_likelihood(area, line), recipe.log_prior(line)))
    return ranking
