"""Tries settings of a recipe on known trails, with one look at the ground for all of them."""

from collections.abc import Sequence

import numpy as np

from ..errors import RouteError
from ..evaluation.lines import Comparison, compare
from ..imagery.lattice import Placed
from ..progress import Progress
from .evidence import Evidence
from .recipe import Recipe
from .steering import Steering
from .survey import survey

_MOST_NODES = 60_000


def try_settings(
    evidence: Evidence, route: Placed, candidates: Sequence[Recipe], progress: Progress
) -> list[Comparison]:
    """How the shortest path between the route's ends compares with it, under each candidate."""
    ends, model = route.line[[0, -1]], evidence.model
    try:
        found = survey(evidence, Steering(route.lattice), ends, progress)
    except RouteError:
        found = None
    if found is None or np.isinf(found.from_source[found.target]):
        return [compare(ends, route.line)] * len(candidates)
    corridor, fits = found.corridor(_MOST_NODES), []
    tails, heads = (found.area.superpixels[nodes] for nodes in corridor.edges())
    for recipe in candidates:
        progress.check()
        path = corridor.shortest_path(recipe.edge_weights(model.textons, tails, heads)[0])
        fits.append(compare(recipe.line_through(found.area, path, ends), route.line))
    return fits
