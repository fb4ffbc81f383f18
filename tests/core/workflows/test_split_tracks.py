from itertools import combinations

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import arc, gps_error, layer, on_map
from trail_finder_plugin.core.errors import InputError
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.workflows.split_tracks import split_tracks


def split(*lines, **options):
    return split_tracks(layer([shapely.LineString(on_map(line)) for line in lines]), Progress(), **options)


def wander(seed, count=400):
    heading = np.cumsum(np.random.default_rng(seed).normal(0, 0.15, count))
    return np.cumsum(15 * np.column_stack([np.sin(heading), np.cos(heading)]), 0)


@given(st.integers(0, 999), st.floats(300, 2500))
def test_pieces_fit_the_square_cover_the_track_and_have_their_ends(seed, size):
    pieces, ends = split(wander(seed), size_m=size)
    assert sum(row.geometry.length for row in pieces.rows) == pytest.approx(399 * 15, abs=60)
    for row, start, end in zip(pieces.rows, ends.rows[::2], ends.rows[1::2], strict=True):
        assert np.ptp(shapely.get_coordinates(row.geometry), axis=0).max() <= size
        assert [start.geometry, end.geometry] == shapely.get_point(row.geometry, [0, -1]).tolist()
        assert start.values["route"] == end.values["route"] == row.values["route"]


@given(st.integers(0, 99))
def test_an_out_and_back_is_cut_at_its_tip(seed):
    out = arc((0, 0), 500, 0, 80)
    first, second = split(np.vstack([out, out[::-1]]) + gps_error(400, seed, 5))[0].rows
    assert shapely.get_point(first.geometry, -1).distance(shapely.Point(on_map(out[-1]))) < 25
    assert first.values["fold"] == second.values["fold"]


def test_a_loop_is_opened_and_switchbacks_are_not_cut():
    assert len(split(arc((0, 0), 300, 0, 360))[0].rows) == 3
    assert len(split([(40 * leg, 150 * (leg % 2)) for leg in range(12)])[0].rows) == 1


@given(st.integers(0, 99))
def test_folds_share_no_ground(seed):
    track = wander(seed)
    rows = split(track, track[150:][::-1] + 4, wander(seed + 100), size_m=600)[0].rows
    assert len({row.values["fold"] for row in rows} - {None}) >= 4
    for one, other in combinations(rows, 2):
        if None not in (folds := {one.values["fold"], other.values["fold"]}) and len(folds) == 2:
            assert one.geometry.intersection(other.geometry.buffer(10)).length < 130


def test_impossible_sizes_are_refused():
    with pytest.raises(InputError, match="at least 100 m"):
        split(wander(0), size_m=5)
