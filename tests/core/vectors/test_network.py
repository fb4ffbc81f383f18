import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import CRS, arc, gps_error, hausdorff, on_map
from trail_finder_plugin.core.geodesy import to_lonlat, to_space
from trail_finder_plugin.core.polylines import resample
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.vectors.network import Vertices, weld


def welded(*lines):
    dense = [resample(on_map(line), 2) for line in lines]
    xy, pinned = np.vstack(dense), np.concatenate([np.arange(len(line)) % (len(line) - 1) == 0 for line in dense])
    flags = np.zeros(len(xy), bool)
    found = weld(Vertices(to_space(to_lonlat(xy, CRS)), pinned, flags, flags), list(map(len, dense)), Progress())
    return [xy[indices] for indices, _ in found]


def shared(one, other):
    return set(map(tuple, one)) & set(map(tuple, other))


@given(st.integers(0, 999), st.booleans())
def test_a_common_stem_has_no_sliver(seed, backwards):
    stem = arc((0, 0), 200, 0, 90)
    wobbling = stem + gps_error(200, seed, 2) * np.sin(np.linspace(0, np.pi, 200))[:, None]
    ways = np.vstack([stem, (260, -100)]), np.vstack([wobbling, (140, -100)])[:: -1 if backwards else 1]
    first, second = lines = welded(*ways)
    assert shapely.polygonize(shapely.get_parts(shapely.union_all(list(map(shapely.LineString, lines))))).is_empty
    assert shapely.LineString(first).intersection(shapely.LineString(second)).length > 305
    for line, way in zip(lines, ways, strict=True):
        assert np.array_equal(line[[0, -1]], on_map(way[[0, -1]]))
        assert hausdorff(line, on_map(way)) < 8
        assert len(line) < 30


@given(st.floats(0, 4), st.booleans())
def test_junctions_and_crossings_are_nodes(gap, reverse):
    order = slice(None, None, -1 if reverse else 1)
    assert shared(*welded(*[[(0, 0), (0, 200)], [(gap, 77), (150, 90)]][order]))
    assert shared(*welded(*[[(0, 0), (0, 200)], [(-50, 70 + gap), (150, 90)]][order]))


def test_parallel_trails_stay_apart():
    assert not shared(*welded([(0, 0), (0, 200)], [(8, 0), (8, 200)]))
