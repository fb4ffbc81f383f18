import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from trail_finder_plugin.core.evaluation.lines import compare
from trail_finder_plugin.core.polylines import resample


def test_the_farthest_point_need_not_be_a_vertex():
    three_sides, another_three = np.array([[(0, 0), (0, 90), (90, 90), (90, 0)], [(0, 90), (0, 0), (90, 0), (90, 90)]])
    assert compare(three_sides, another_three).hausdorff_m == pytest.approx(45, abs=0.5)


@given(st.integers(0, 10**6))
def test_agrees_with_brute_force(seed):
    line, truth = np.random.default_rng(seed).uniform(0, 80, (2, 4, 2))
    distances, fit = cdist(resample(line, 0.2), resample(truth, 0.2)), compare(line, truth)
    assert fit.hausdorff_m == pytest.approx(max(distances.min(0).max(), distances.min(1).max()), abs=0.5)
    assert fit.mean_offset_m == pytest.approx(distances.min(1).mean(), abs=0.4)
    assert fit.share_near == pytest.approx(np.mean(distances.min(1) <= 10), abs=0.04)
