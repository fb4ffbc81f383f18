"""Runs a small convolutional network as numpy matrix products."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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


def run_network(layers: Sequence[Layer], image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the outputs and the last hidden channels for a (rows, columns, channels) image.

    Its sides must be multiples of the product of the strides.
    """
    joined = {layer.joins for layer in layers}
    kept: dict[int, np.ndarray] = {}
    hidden = image
    for index, layer in enumerate(layers):
        hidden, image = image, _convolve(image, layer)
        if layer.joins is not None:
            coarse, image = image, kept.pop(layer.joins)
            rows, columns, channels = coarse.shape
            image.reshape(rows, 2, 2 * columns, channels)[:] += coarse.repeat(2, axis=1)[:, None]
        if index in joined:
            kept[index] = image
    return image, hidden


def _convolve(image: np.ndarray, layer: Layer) -> np.ndarray:
    size, _, channels, outputs = layer.weights.shape
    if pad := (size - 1) // 2:
        image = np.pad(image, ((pad, pad), (pad, pad), (0, 0)))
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
