"""Fits the `paper` recipe to imagery and true trails."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import product
from typing import cast

import numpy as np

from ..imagery.lattice import Placed
from ..imagery.mosaic import Mosaic
from ..polylines import resample
from ..progress import Progress
from .evidence import Evidence
from .fitting import fit_textons
from .footprint import reduce_vertices
from .model import TrailModel
from .paper_recipe import PaperRecipe, curvature_changes, excess_length, vertex_count
from .samples import Samples
from .tuning import try_settings
from .vonmises import concentration_of

TEXTONS = 100
ALPHAS, GAMMAS = (1.0, 2.0, 3.0, 5.0), (0.1, 1.0, 10.0, 100.0)
_TRUTH_SPACING_M = 1.0


def fit_paper_model(
    mosaic: Mosaic,
    start: TrailModel,
    samples: Samples,
    routes: Sequence[Placed],
    pool: Executor,
    progress: Progress,
    most_searched: int | None = None,
) -> tuple[TrailModel, float]:
    """Return the model, and the mean Hausdorff distance of its shortest paths from the routes.

    `samples` teach the textons. `routes` are whole trails from end to end, which set the prior; up to
    `most_searched` of them set the edge weights.
    """
    recipe = fit_prior(cast(PaperRecipe, start.recipe), [route.line for route in routes])
    on, off = samples[samples.on_trail], samples[~samples.on_trail]
    model = replace(
        start, recipe=recipe, textons=fit_textons(on.features, on.angle, off.features, TEXTONS, 0, progress)
    )
    candidates = [replace(recipe, alpha=alpha, gamma=gamma) for alpha, gamma in product(ALPHAS, GAMMAS)]
    evidence, searched = Evidence(mosaic, model, pool), routes[:: -(-len(routes) // (most_searched or len(routes)))]
    fits = [
        try_settings(evidence, route, candidates, progress.step(index, len(searched)))
        for index, route in enumerate(searched)
    ]
    errors = np.mean([[fit.hausdorff_m for fit in row] for row in fits], 0)
    return replace(model, recipe=candidates[errors.argmin()]), float(errors.min())


def fit_prior(recipe: PaperRecipe, routes: Iterable[np.ndarray]) -> PaperRecipe:
    """The maximum-likelihood parameters of eq. 2 and 3."""
    trails = [reduce_vertices(np.rint(resample(route, _TRUTH_SPACING_M)), vertex_count(route)) for route in routes]
    changes = np.concatenate([curvature_changes(trail) for trail in trails])
    return replace(
        recipe,
        curvature_concentration=float(concentration_of(np.cos(changes).mean())),
        length_rate=float(1 / np.mean([excess_length(trail) for trail in trails])),
    )
