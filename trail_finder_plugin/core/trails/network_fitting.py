"""Adapts a network model to other terrain: it learns a second opinion from its hidden channels, and how bold to be."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ..evaluation.lines import Comparison
from ..models.network import Layer, run_network
from .model import TrailModel
from .network_recipe import NetworkRecipe
from .samples import Samples

_SUSPECT_LOG_ODDS, _SUSPECT_CELLS = -1.0, 40
_UNITS = 16
_LEAST_ROUTES, _LEAST_GAIN = 5, 0.02
_MOST_SAMPLES = 120_000
# The second opinion has little say where the network already sees the trails, and more where it is blind.
_SAY_RANGE = (0.15, 0.7)
# Relative to the shipped settings: from trusting only clear, direct trails to trusting faint, winding ones.
_BOLDNESS = (0.0, -1.0, 1.0, 2.0)


def hidden_features(
    recipe: NetworkRecipe, layers: tuple[Layer, ...], rgb: np.ndarray, valid: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's log odds and the channels before the last convolution; and which cells may be unmapped trails."""
    last, before = run_network(layers[:-1], recipe.network_input(rgb, valid), recipe.halo_px)
    log_odds = last @ layers[-1].weights[0, 0, :, 0] + layers[-1].bias[0]
    lines, _ = ndimage.label(log_odds > _SUSPECT_LOG_ODDS, np.ones((3, 3)))
    suspect = (lines > 0) & (np.bincount(lines.ravel())[lines] > _SUSPECT_CELLS)
    return np.dstack([log_odds, before]), ndimage.maximum_filter(suspect, 5)


def candidate_settings(recipe: NetworkRecipe) -> list[NetworkRecipe]:
    """The first is the recipe as it is."""
    return [
        replace(recipe, even_odds=recipe.even_odds - it, length_cost=recipe.length_cost * 0.6**it) for it in _BOLDNESS
    ]


def best_settings(recipe: NetworkRecipe, fits: Sequence[Sequence[Comparison]]) -> NetworkRecipe:
    """`fits` holds, for each route, how each of the `candidate_settings` did on it."""
    if len(fits) < _LEAST_ROUTES:
        return recipe
    merits = np.sum([[fit.followed - min(fit.hausdorff_m, 200) / 400 for fit in row] for row in fits], 0)
    return candidate_settings(recipe)[merits.argmax() if merits.max() > merits[0] + _LEAST_GAIN else 0]


def adapt(model: TrailModel, samples: Samples, seen_share: float) -> TrailModel:
    """`samples` hold `hidden_features`. The textons stay, so the new log odds keep the old scale."""
    chosen = np.random.default_rng(0).permutation(len(samples.features))[:_MOST_SAMPLES]
    old, hidden, on_trail = samples.features[chosen, 0], samples.features[chosen, 1:], samples.on_trail[chosen]
    mean, spread = hidden.mean(0), hidden.std(0) + 1e-3
    learner = MLPClassifier((_UNITS,), alpha=0.1, batch_size=256, learning_rate_init=3e-3, max_iter=12, random_state=0)
    with warnings.catch_warnings():
        # Stopping early is meant: the labels are noisy.
        warnings.simplefilter("ignore", ConvergenceWarning)
        learner.fit((hidden - mean) / spread, on_trail)
    (inner, outer), (inner_bias, _) = learner.coefs_, learner.intercepts_
    inner, inner_bias = inner / spread[:, None], inner_bias - mean / spread @ inner
    opinion = np.maximum(hidden @ inner + inner_bias, 0) @ outer[:, 0]

    def levels(values: np.ndarray) -> np.ndarray:
        return np.array([np.median(values[~on_trail]), np.percentile(values[on_trail], 75)])

    say = float(np.interp(seen_share, (0.3, 0.9), _SAY_RANGE[::-1]))
    gain = say * np.ptp(levels(old)) / max(np.ptp(levels(opinion)), 1e-3)
    shift = levels(old)[0] - levels((1 - say) * old + gain * opinion)[0]

    *body, last, head = model.layers
    added = np.zeros((*last.weights.shape[:3], _UNITS))
    added[last.reach, last.reach] = inner
    kept = np.array([1 - say, 1, 1])
    head_weights = np.concatenate([head.weights * kept, (gain * outer * (1, 0, 0))[None, None]], 2, dtype=np.float32)
    last = replace(
        last,
        weights=np.concatenate([last.weights, added], 3, dtype=np.float32),
        bias=np.concatenate([last.bias, inner_bias], dtype=np.float32),
    )
    head = replace(head, weights=head_weights, bias=(head.bias * kept + (shift, 0, 0)).astype(np.float32))
    return replace(model, layers=(*body, last, head))
