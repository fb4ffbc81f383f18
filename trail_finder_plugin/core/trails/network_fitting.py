"""Adapts a network model to other terrain, by learning a second opinion from its hidden channels."""

import warnings
from dataclasses import replace

import numpy as np
from scipy import ndimage
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ..models.network import Layer, run_network
from .model import TrailModel
from .network_recipe import NetworkRecipe
from .samples import Samples

_SUSPECT_LOG_ODDS, _SUSPECT_CELLS = -1.0, 40
_UNITS = 16
_MOST_SAMPLES = 120_000
_OWN_SAY = 0.5


def hidden_features(
    recipe: NetworkRecipe, layers: tuple[Layer, ...], rgb: np.ndarray, valid: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's log odds and the channels before the last convolution; and which cells may be unmapped trails."""
    last, before = run_network(layers[:-1], recipe.network_input(rgb, valid), recipe.halo_px)
    log_odds = last @ layers[-1].weights[0, 0, :, 0] + layers[-1].bias[0]
    lines, _ = ndimage.label(log_odds > _SUSPECT_LOG_ODDS, np.ones((3, 3)))
    suspect = (lines > 0) & (np.bincount(lines.ravel())[lines] > _SUSPECT_CELLS)
    return np.dstack([log_odds, before]), ndimage.maximum_filter(suspect, 5)


def adapt(model: TrailModel, samples: Samples) -> TrailModel:
    """`samples` hold `hidden_features`. The textons and settings stay, so the new log odds keep the old scale."""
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

    gain = _OWN_SAY * np.ptp(levels(old)) / max(np.ptp(levels(opinion)), 1e-3)
    shift = levels(old)[0] - levels((1 - _OWN_SAY) * old + gain * opinion)[0]

    *body, last, head = model.layers
    added = np.zeros((*last.weights.shape[:3], _UNITS))
    added[last.reach, last.reach] = inner
    kept = np.array([1 - _OWN_SAY, 1, 1])
    head_weights = np.concatenate([head.weights * kept, (gain * outer * (1, 0, 0))[None, None]], 2, dtype=np.float32)
    last = replace(
        last,
        weights=np.concatenate([last.weights, added], 3, dtype=np.float32),
        bias=np.concatenate([last.bias, inner_bias], dtype=np.float32),
    )
    head = replace(head, weights=head_weights, bias=(head.bias * kept + (shift, 0, 0)).astype(np.float32))
    return replace(model, layers=(*body, last, head))
