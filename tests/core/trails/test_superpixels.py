from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from trail_finder_plugin.core.trails.superpixels import describe, segment, touching


@given(st.integers(0, 10**6), st.integers(2, 9))
def test_regions_and_neighbours_agree_with_brute_force(seed, grid):
    labels = np.random.default_rng(seed).choice(np.array([0, 1, 255], "uint8"), (7, 9))
    cells = np.argwhere(np.ones_like(labels))
    adjacent = np.abs(cells[:, None] - cells).max(2) <= 1
    alike = (labels.ravel()[:, None] == labels.ravel()) & (cells[:, None] // grid == cells // grid).all(2)
    count, regions = connected_components(adjacent & alike)

    ids = segment(labels, grid)
    flat = ids.ravel()
    assert set(flat) == set(range(count))
    assert len(set(zip(flat, regions, strict=True))) == count
    pairs = {
        tuple(sorted(flat[[a, b]])) for a, b in combinations(range(63), 2) if adjacent[a, b] and flat[a] != flat[b]
    }
    assert sorted(map(tuple, touching(ids).T)) == sorted(pairs)

    superpixels = describe(ids, labels, np.array([100, 200]), 2)
    for region in range(count):
        assert superpixels.size[region] == (flat == region).sum()
        assert (labels[ids == region] == superpixels.texton[region]).all()
        assert np.allclose(superpixels.centroid[region], cells[flat == region].mean(0) * 2 + (101, 201))
