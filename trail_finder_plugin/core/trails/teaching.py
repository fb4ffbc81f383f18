"""From rough tracks to models: the imagery is read once, and any share of it can then be learned from."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
from scipy.spatial import KDTree

from ..errors import InputError
from ..evaluation.lines import Comparison
from ..geodesy import LONLAT, to_space
from ..imagery.lattice import Placed
from ..imagery.mosaic import Mosaic
from ..polylines import chainage, resample
from ..progress import Progress
from ..settings import DEFAULT_MAX_OFFSET_M, DEFAULT_TRAIL_MODEL, MIN_TRAINING_M, SHIPPED_TRAIL_MODELS
from .alignment import align
from .band_mix import choose_band_mix
from .evidence import Evidence
from .model import TrailModel
from .network_fitting import adapt, best_settings, candidate_settings, hidden_features
from .network_recipe import NetworkRecipe
from .paper_fitting import fit_paper_model
from .samples import Samples, gather
from .tuning import try_settings

# Bounds the time and the memory, however many tracks there are.
_MOST_TAUGHT_M = 30_000.0
_MOST_TRIALS, _MOST_PAPER_ROUTES = 30, 6
_GUARD_M = 50.0


@dataclass(frozen=True)
class Lessons:
    mosaic: Mosaic
    start: TrailModel
    """What is adapted, or for the `paper` recipe what gives the settings that are not learned."""
    trails: list[Placed]
    """The tracks, aligned with the imagery."""
    taught: list[int]
    samples: Samples
    seen_share: float
    trials: dict[int, list[Comparison]]
    """For some of the trails, how each candidate setting of the `network` recipe did."""

    def fit(self, pool: Executor, progress: Progress, held_back: Sequence[int] = ()) -> TrailModel:
        """Learn from all the ground that is not near the trails whose indices are `held_back`."""
        samples = self.samples
        if len(held_back):
            trails = (self.trails[index] for index in held_back)
            shunned = [to_space(trail._replace(line=resample(trail.line, 10)).xy(LONLAT)) for trail in trails]
            samples = samples[np.isinf(KDTree(np.vstack(shunned)).query(samples.place, 1, 0, 2, _GUARD_M)[0])]
        routes = [self.trails[index] for index in self.taught if index not in held_back]
        if not routes or min(samples.on_trail.sum(), (~samples.on_trail).sum()) < MIN_TRAINING_M / 20:
            where = (
                f" over {_GUARD_M:g} m from the tracks that are held back" if len(held_back) else " along the tracks"
            )
            raise InputError(f"Too little to learn from{where}. Give tracks of more, and different, trails that show.")
        if isinstance(self.start.recipe, NetworkRecipe):
            fits = [row for index, row in self.trials.items() if index not in held_back]
            return replace(adapt(self.start, samples, self.seen_share), recipe=best_settings(self.start.recipe, fits))
        return fit_paper_model(self.mosaic, self.start, samples, routes, pool, progress, _MOST_PAPER_ROUTES)[0]


def prepare_lessons(
    mosaic: Mosaic, tracks: Sequence[Placed], recipe: str, pool: Executor, progress: Progress
) -> Lessons:
    lengths = np.array([chainage(track.line)[-1] for track in tracks])
    order = np.random.default_rng(0).permutation(len(tracks))
    taught = sorted(order[np.cumsum(lengths[order]) - lengths[order] < _MOST_TAUGHT_M].tolist())
    if len(taught) < len(tracks):
        progress.info(f"Learning from a random {lengths[taught].sum() / 1000:.0f} km of the tracks, which is enough.")

    guide = TrailModel.load(DEFAULT_TRAIL_MODEL)
    natural = cast(NetworkRecipe, guide.recipe)
    mixed = choose_band_mix(mosaic, [tracks[i] for i in taught], natural, guide.layers, pool, progress.part(0, 0.3))
    guide = replace(guide, recipe=mixed)
    evidence, trails, seen = Evidence(mosaic, guide, pool), list(tracks), []
    trials = {}
    for done, index in enumerate(taught):
        lattice, line = tracks[index]
        found = align(evidence, lattice, line, DEFAULT_MAX_OFFSET_M, progress.part(0.3, 0.7).step(done, len(taught)))
        trails[index] = Placed(lattice, found.moved)
        seen.append(found.seen)
        if recipe == mixed.name and done % -(-len(taught) // _MOST_TRIALS) == 0:
            trials[index] = try_settings(
                evidence, trails[index], candidate_settings(mixed), replace(progress, show=lambda _: None)
            )
    del evidence

    network_features = partial(hidden_features, mixed, guide.layers)
    start = guide if recipe == mixed.name else TrailModel.load(SHIPPED_TRAIL_MODELS[recipe])

    def own_features(rgb: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        inner = slice(margin := start.recipe.halo_px - mixed.halo_px, len(valid) - margin)
        suspect = network_features(rgb[:, inner, inner], valid[inner, inner])[1]
        features = start.recipe.features(start.layers, rgb, valid, start.recipe.halo_px)
        return features, np.kron(suspect, np.ones((mixed.cell_px // start.recipe.cell_px,) * 2, bool))

    describe = network_features if start is guide else own_features
    samples = gather(mosaic, trails, start.recipe, describe, pool, progress.part(0.7, 1), taught)
    return Lessons(mosaic, start, trails, taught, samples, float(np.concatenate(seen).mean()), trials)
