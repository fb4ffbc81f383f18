"""Runs a small convolutional network as numpy matrix products."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..imagery.tiles import trim

# Patches are unrolled a few rows at a time, so that they stay in the processor's cache.
_UNROLLED_FLOATS = 100_000


@dataclass(frozen=True)
class Layer:
    """A zero-padded convolution."""

    weights: np.ndarray
    """(kernel rows, kernel columns, channels in, channels out)."""
    bias: np.ndarray
    stride: int = 1
    relu: bool = True
    joins: int | None = None
    """An earlier layer, twice as fine, to whose output this one's is added after doubling in size."""

    @property
    def reach(self) -> int:
        return (len(self.weights) - 1) // 2


def run_network(layers: Sequence[Layer], image: np.ndarray, margin: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return the outputs and the last hidden channels for a (rows, columns, channels) image, less a margin.

    Its sides and the margin must be multiples of the product of the strides.
    """
    joined = {layer.joins for layer in layers}
    kept: dict[int, tuple[np.ndarray, int]] = {}
    hidden = image, margin
    for index, (layer, wanted) in enumerate(zip(layers, _margins(layers, margin), strict=True)):
        hidden = image, margin
        computed = wanted if layer.joins is None else wanted // 2
        image = _convolve(_refit(image, margin, computed * layer.stride + layer.reach), layer)
        if layer.joins is not None:
            doubled, image = image.repeat(2, axis=1), _refit(*kept.pop(layer.joins), wanted)
            image[::2] += doubled
            image[1::2] += doubled
        margin = wanted
        if index in joined:
            kept[index] = image, margin
    return _refit(image, margin, 0), _refit(*hidden, 0)


def _margins(layers: Sequence[Layer], margin: int) -> list[int]:
    """How much of the margin, in its own cells, each layer must compute for the layers after it."""
    available = [margin := margin // layer.stride * (1 if layer.joins is None else 2) for layer in layers]
    needed = [0] * len(layers)
    for index, layer in reversed(list(enumerate(layers))):
        computed = needed[index] = min(needed[index], available[index])
        if layer.joins is not None:
            computed = -(-computed // 2)
            needed[index] = needed[layer.joins] = 2 * computed
        if index:
            needed[index - 1] = max(needed[index - 1], computed * layer.stride + layer.reach)
    return needed


def _refit(image: np.ndarray, margin: int, wanted: int) -> np.ndarray:
    """Crop or zero-pad an image that has `margin`, so that it has `wanted`."""
    if wanted > margin:
        return np.pad(image, ((wanted - margin,) * 2, (wanted - margin,) * 2, (0, 0)))
    return trim(image, margin - wanted)


def _convolve(image: np.ndarray, layer: Layer) -> np.ndarray:
    size, _, channels, outputs = layer.weights.shape
    patches = sliding_window_view(image, (size, size, channels))[:: layer.stride, :: layer.stride, 0]
    rows, columns = patches.shape[:2]
    weights = layer.weights.reshape(-1, outputs)
    result = np.empty((rows, columns, outputs), np.float32)
    step = max(1, _UNROLLED_FLOATS // (columns * max(weights.shape)))
    # Whole rows, because numpy is several times slower along a short last axis or against a scalar.
    bias = np.tile(layer.bias, (step * columns, 1))
    zeros = np.zeros_like(bias)
    for row in range(0, rows, step):
        block = result[row : row + step].reshape(-1, outputs)
        np.matmul(patches[row : row + step].reshape(len(block), -1), weights, out=block)
        block += bias[: len(block)]
        if layer.relu:
            np.maximum(block, zeros[: len(block)], out=block)
    return result


def pack_network(layers: Sequence[Layer]) -> tuple[list[dict[str, Any]], dict[str, np.ndarray]]:
    """Split layers into the JSON and the arrays of a model file."""
    plan = [{"stride": layer.stride, "relu": layer.relu, "joins": layer.joins} for layer in layers]
    arrays = {
        f"layer{i}_{part}": getattr(layer, part) for i, layer in enumerate(layers) for part in ("weights", "bias")
    }
    return plan, arrays


def unpack_network(plan: list[dict[str, Any]], arrays: Mapping[str, np.ndarray]) -> tuple[Layer, ...]:
    return tuple(Layer(arrays[f"layer{i}_weights"], arrays[f"layer{i}_bias"], **step) for i, step in enumerate(plan))
