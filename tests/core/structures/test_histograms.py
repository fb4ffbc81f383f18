import numpy as np
import pytest
from scipy import ndimage

from trail_finder_plugin.core.structures.colour import colour_features
from trail_finder_plugin.core.structures.histograms import BANDWIDTH, multi_scale, orientation_histograms, single_scale

IMAGE = np.random.default_rng(0).random((96, 112))


@pytest.mark.parametrize("site", [(0, 0), (2, 3), (5, 1)])
def test_histograms_and_moments_against_plain_loops(site):
    down, across = (ndimage.gaussian_filter(IMAGE, 0.7, order) for order in ((1, 0), (0, 1)))
    for scale, histograms in zip((16, 32, 64), orientation_histograms(IMAGE), strict=True):
        window = tuple(slice(max(0, 16 * index + 8 - scale // 2), 16 * index + 8 + scale // 2) for index in site)
        counts, _ = np.histogram(
            np.arctan2(down, across)[window] % np.pi, 50, (0, np.pi), weights=np.hypot(down, across)[window]
        )
        offsets = np.arange(-25, 25)
        kernel = np.exp(-((offsets / BANDWIDTH) ** 2))
        smoothed = (
            np.array([np.average(counts[(j + offsets) % 50], weights=kernel) for j in range(50)]) / IMAGE[window].size
        )
        assert histograms[site] == pytest.approx(smoothed)
        above = [n - smoothed.mean() for n in smoothed if n > smoothed.mean()]
        moments = [sum(d ** (p + 1) for d in above) / sum(above) for p in (1, 2)]
        assert single_scale(histograms)[site][:3] == pytest.approx([smoothed.mean(), *moments])


@pytest.mark.parametrize(("first", "second"), [(10, 35), (0, 10), (49, 30)])
def test_the_second_peak_is_not_the_shoulder_of_the_first(first, second):
    histogram = np.zeros(50)
    histogram[[first - 1, first, (first + 1) % 50, second]] = 9, 10, 9, 4
    expected = (first + 0.5) * np.pi / 50, abs(np.sin((first - second) * np.pi / 50))
    assert single_scale(histogram)[3:] == pytest.approx(expected)


@pytest.mark.parametrize("image", [IMAGE, np.zeros_like(IMAGE)])
def test_feature_counts(image):
    for features, count in (multi_scale(image), 14), (colour_features(np.dstack([image] * 3)), 34):
        assert features.shape == (6, 7, count)
        assert np.isfinite(features).all()
