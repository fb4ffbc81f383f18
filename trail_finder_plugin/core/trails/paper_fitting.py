"""Fits the `paper` recipe to imagery and true trails. Lines are (n, 2) positions on one lattice."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import product

import numpy as np

from ..evaluation.lines import compare
from ..imagery.lattice import Lattice
from ..imagery.mosaic import Mosaic
from ..imagery.painting import STROKE_STEP_M, stroke
from ..imagery.tiles import TILE_PX, read_tile, trim
from ..polylines import resample
from ..progress import Progress
from .evidence import Evidence
from .fitting import fit_textons
from .footprint import reduce_vertices
from .model import TrailModel
from .paper_recipe import PaperRecipe, crossing_direction, curvature_changes, excess_length, local_ratio, vertex_count
from .survey import survey
from .textons import Textons
from .vonmises import concentration_of

TEXTONS = 100
ALPHAS, GAMMAS = (1.0, 2.0, 3.0, 5.0), (0.1, 1.0, 10.0, 100.0)
_ON_TRAIL_M, _OFF_TRAIL_M = 1.0, 10.0
_OFF_TRAIL_PER_TILE = 2000
_TRUTH_SPACING_M = 1.0


def fit_paper_model(
    mosaic: Mosaic,
    lattice: Lattice,
    trails: Sequence[np.ndarray],
    routes: Sequence[np.ndarray],
    quadrature: bool,
    pool: Executor,
    progress: Progress,
) -> tuple[TrailModel, float]:
    """Return the model, and the mean Hausdorff distance of its shortest paths from `routes`.

    `trails` are all the known centrelines, which teach the textons. `routes` are whole trails from end to
    end, which set the prior and the edge weights.
    """
    recipe = fit_prior(PaperRecipe(quadrature=quadrature), routes)
    model = TrailModel(recipe, _learn_textons(recipe, mosaic, lattice, trails, pool), pixel_m=lattice.pixel_m)
    candidates = [replace(recipe, alpha=alpha, gamma=gamma) for alpha, gamma in product(ALPHAS, GAMMAS)]
    evidence = Evidence(mosaic, model, pool)
    errors = np.mean(
        [
            _shortest_path_errors(evidence, lattice, route, candidates, progress.step(index, len(routes)))
            for index, route in enumerate(routes)
        ],
        0,
    )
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


def _learn_textons(
    recipe: PaperRecipe, mosaic: Mosaic, lattice: Lattice, trails: Sequence[np.ndarray], pool: Executor
) -> Textons:
    points = np.vstack([resample(trail, STROKE_STEP_M) for trail in trails]) / lattice.pixel_m
    side = TILE_PX + 2 * recipe.halo_px

    def sample(key: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        corner = key * TILE_PX
        rgb, valid = read_tile(mosaic, lattice, (key[0], key[1]), recipe.halo_px)
        features, valid = recipe.features((), rgb, valid, recipe.halo_px), trim(valid, recipe.halo_px)
        line = stroke(points[(np.abs(points - corner - TILE_PX / 2) < side / 2).all(1)] - corner, TILE_PX)
        on, off = valid & (line.distance < _ON_TRAIL_M), valid & (line.distance > _OFF_TRAIL_M)
        off &= np.random.default_rng(np.abs(corner)).random(off.shape) < _OFF_TRAIL_PER_TILE / off.size
        return features[on], line.angle[on], features[off]

    samples = pool.map(sample, np.unique(points // TILE_PX, axis=0).astype(int))
    on_trail, angles, off_trail = map(np.concatenate, zip(*samples, strict=True))
    return fit_textons(on_trail, angles, off_trail, TEXTONS, seed=0)


def _shortest_path_errors(
    evidence: Evidence, lattice: Lattice, route: np.ndarray, candidates: Sequence[PaperRecipe], progress: Progress
) -> list[float]:
    ends = route[[0, -1]]
    found = survey(evidence, lattice, ends, progress)
    corridor = found.corridor()
    tails, heads = (found.area.superpixels[nodes] for nodes in corridor.edges())
    ratio = local_ratio(evidence.model.textons, heads.texton, crossing_direction(tails, heads))
    paths = (corridor.shortest_path(recipe.weight(heads.size, ratio)) for recipe in candidates)
    return [compare(evidence.model.recipe.line_through(found.area, path, ends), route).hausdorff_m for path in paths]
