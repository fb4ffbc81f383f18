"""Finds how to mix the bands of unusual imagery, such as false colour or a negative, for the network."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import permutations

import numpy as np
from scipy.special import expit

from ..imagery.lattice import Placed, Window
from ..imagery.mosaic import Mosaic
from ..models.network import Layer
from ..polylines import headings, normals, resample
from ..progress import Progress
from .network_recipe import NetworkRecipe

_CHIPS, _CHIP_PX = 20, 192
_ACROSS_M = np.arange(-12, 13, 2.0)
_BESIDE_M = 36.0
# The network knows natural colour best, so another mix has to be clearly better.
_LEAST_GAIN = 1.1


def choose_band_mix(
    mosaic: Mosaic,
    tracks: Sequence[Placed],
    recipe: NetworkRecipe,
    layers: tuple[Layer, ...],
    pool: Executor,
    progress: Progress,
) -> NetworkRecipe:
    """The recipe with the mix under which the network responds most along the tracks, compared with beside them."""
    lines = [resample(track.line, 4.0) for track in tracks]
    places = [(track.lattice, line, centre) for track, line in zip(tracks, lines, strict=True) for centre in line[::25]]
    chips = []
    for index in np.unique(np.linspace(0, len(places) - 1, _CHIPS).astype(int)):
        lattice, line, centre = places[index]
        corner = (centre - _CHIP_PX / 2).astype(int)
        inside = np.abs(line - centre).max(1) < _CHIP_PX / 2 - _BESIDE_M - _ACROSS_M[-1] - 2
        offsets = np.add.outer([0, -_BESIDE_M, _BESIDE_M], _ACROSS_M)[..., None, None]
        cells = ((line[inside] + offsets * normals(line)[inside] - corner) / recipe.cell_px).astype(int)
        rgb, valid = mosaic.read(lattice, Window.square(corner, _CHIP_PX))
        chips.append((rgb, valid, tuple(np.moveaxis(cells, -1, 0)), 2 * headings(line)[inside]))
        progress.check()

    def contrast(candidate: NetworkRecipe) -> float:
        responses = []
        for rgb, valid, cells, doubled in chips:
            log_odds, cosine, sine = np.moveaxis(candidate.features(layers, rgb, valid)[cells], -1, 0)
            along = np.cos(np.arctan2(sine, cosine) - doubled).clip(0)
            responses.append((expit(log_odds) * along).max(1))
        on, *beside = np.hstack(responses).mean(1)
        return float(on - np.mean(beside))

    candidates, scores = [replace(recipe, band_mix=tuple(mix.ravel().tolist())) for mix in _mixes()], []
    for score in pool.map(contrast, candidates):
        scores.append(score)
        progress.advance(len(scores) / len(candidates))
    return candidates[int(np.argmax(scores)) if max(scores) > _LEAST_GAIN * max(scores[0], 0.02) else 0]


def _mixes() -> Iterator[np.ndarray]:
    """The bands as they are, then in other orders, without one or two of them, and all of those as negatives."""
    orders = [*permutations(range(3)), (1, 2, 2), (0, 1, 1), (0, 2, 2), (0, 0, 0), (1, 1, 1), (2, 2, 2)]
    for sign in 1, -1:
        yield from (sign * np.eye(3)[list(order)] for order in orders)
        yield np.full((3, 3), sign / 3)
