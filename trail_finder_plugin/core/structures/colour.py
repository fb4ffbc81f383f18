"""The paper's features, extended as its future work asks: with colour, and with cues that tell roofs from trees."""

import numpy as np

from ..imagery.tiles import block_means
from .histograms import ANGLES, CELL_PX, orientation_histograms, single_scale, window_means

_SCALES_PX = (16, 32, 64, 128)
_COLOUR_SCALES_PX = (16, 64)
# Gradients and variations smaller than this are noise.
_FLOOR = 1e-4


def colour_features(image: np.ndarray) -> np.ndarray:
    """Thirty-four features for each site of (rows, columns, 3) brightness and colour differences."""
    features = []
    for histograms in orientation_histograms(image[..., 0], _SCALES_PX):
        mean, first, _, _, right_angle = np.moveaxis(single_scale(histograms), -1, 0)
        shares = histograms / (histograms.sum(-1, keepdims=True) + _FLOOR)
        # Foliage has strong gradients in all directions; walls and roofs in one, or in two at right angles.
        parallel, square = (shares @ np.exp(harmonic * 1j * ANGLES) for harmonic in (2, 4))
        features += [np.log(mean + _FLOOR), np.log1p(first / (mean + _FLOOR)), right_angle]
        features += [parallel.real, np.abs(square), square.real]
    cells = block_means(np.concatenate([image, image**2], -1), CELL_PX)
    for scale in _COLOUR_SCALES_PX:
        means, squares = np.split(np.moveaxis(window_means(cells, scale), -1, 0), 2)
        variances = np.maximum(squares - means**2, 0) + _FLOOR
        features += [*means, np.log(variances[0]), np.log(variances[1] + variances[2])]
    return np.stack(features, -1)
