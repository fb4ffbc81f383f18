import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate

from trail_finder_plugin.core.imagery.tiles import trim
from trail_finder_plugin.core.models.network import Layer, run_network


def convolve(image, layer):
    pad = (len(layer.weights) - 1) // 2
    padded = np.pad(image, ((pad, pad), (pad, pad), (0, 0)))
    full = np.dstack([correlate(padded, kernel, "valid") for kernel in np.moveaxis(layer.weights, 3, 0)]) + layer.bias
    return np.maximum(full, 0 if layer.relu else -np.inf)[:: layer.stride, :: layer.stride]


@given(st.integers(0, 10**6), st.integers(1, 30), st.integers(1, 60))
def test_agrees_with_scipy(seed, rows, columns):
    rng = np.random.default_rng(seed)

    def layer(size, inputs, outputs, **options):
        return Layer(
            rng.standard_normal((size, size, inputs, outputs), "f"), rng.standard_normal(outputs, "f"), **options
        )

    layers = [layer(6, 3, 4, stride=2), layer(3, 4, 5, stride=2), layer(1, 5, 4, joins=0), layer(3, 4, 2, relu=False)]
    image = rng.standard_normal((4 * rows, 4 * columns, 3), "f")
    fine = convolve(image, layers[0])
    hidden = fine + convolve(convolve(fine, layers[1]), layers[2]).repeat(2, 0).repeat(2, 1)
    margin = 4 * rng.integers((min(rows, columns) + 1) // 2)
    for ours, expected in zip(run_network(layers, image, margin), (convolve(hidden, layers[3]), hidden), strict=True):
        assert np.allclose(ours, trim(expected, margin // 2), rtol=1e-3, atol=0.02)
