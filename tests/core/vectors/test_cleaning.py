import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import CRS, arc, hausdorff, on_map
from trail_finder_plugin.core.geodesy import LONLAT, reproject, to_lonlat
from trail_finder_plugin.core.polylines import chainage, resample
from trail_finder_plugin.core.vectors.cleaning import clean

WALK = on_map(arc((0, 0), 300, 0, 170))


def cleaned(xy, seconds=None):
    return [reproject(part, LONLAT, CRS) for part in clean(to_lonlat(xy, CRS), seconds)]


def test_a_clean_walk_and_a_sparse_map_line_are_untouched():
    for xy, seconds in (WALK, np.arange(200) * 4.0), (on_map([(0, 0), (0, 900), (30, 0), (900, 40)]), None):
        (line,) = cleaned(xy, seconds)
        assert np.allclose(line, xy, atol=1e-4, rtol=0)


@given(st.integers(3, 190), st.integers(1, 3), st.floats(60, 5000))
def test_spikes_go(index, count, metres):
    spiked = WALK.copy()
    spiked[index : index + count] += metres
    (line,) = cleaned(spiked)
    assert hausdorff(line, WALK) < 1


@given(st.integers(0, 99), st.booleans())
def test_a_pause_adds_no_length(seed, timed):
    cloud = WALK[80] + np.random.default_rng(seed).normal(0, 4, (120, 2))
    (line,) = cleaned(np.insert(WALK, 80, cloud, 0), np.arange(320) * 4.0 if timed else None)
    assert chainage(line)[-1] < 1.03 * chainage(WALK)[-1]
    assert hausdorff(line, WALK) < 12


def test_a_track_breaks_where_recording_stopped_but_not_on_a_long_straight():
    kept = np.r_[:80, 110:200]
    assert [len(part) for part in cleaned(WALK[kept], kept * 4.0)] == [80, 90]
    assert len(cleaned(WALK[kept], np.arange(170) * 4.0)) == 1
    assert len(cleaned(np.vstack([WALK, WALK + 3000]))) == 2


def test_points_without_a_fix_and_standing_still_give_nothing():
    assert clean(np.array([(0, 0), (8, 47), (8, 47), (0, 0), (8, 999)], float), None) == []
    assert clean(np.zeros((2, 2)), None) == []


@given(st.floats(20, 80), st.floats(6, 20), st.booleans())
def test_switchbacks_are_not_pauses(leg, rise, timed):
    zigzag = resample(on_map([(rise * turn, leg * (turn % 2)) for turn in range(16)]), 3)
    (line,) = cleaned(zigzag, np.arange(len(zigzag)) * 6.0 if timed else None)
    assert len(line) == len(zigzag)
