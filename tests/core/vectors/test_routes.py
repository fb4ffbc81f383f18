from datetime import datetime

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import layer, on_map
from trail_finder_plugin.core.errors import InputError, RouteError
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.vectors.layers import carry
from trail_finder_plugin.core.vectors.routes import build_routes


def along(*metres):
    return shapely.points(on_map([(0, across) for across in metres]))


@pytest.mark.parametrize(
    "ordered",
    [
        ["WP1", "wp2", "WP10", "WP10b"],
        ["1", "2", "10", "20"],
        ["-3", "0.25", "0.5", "10"],
        ["1.1", "1.2", "1.10", "2.1"],
        [None, -1, 2.5, 10],
        [None, "1", "a", "b 1"],
        [datetime(2020, 9, 30, 23), datetime(2020, 10, 1, 2), datetime(2020, 10, 1, 2, 0, 0, 5), datetime(2021, 1, 1)],
    ],
)
@given(shuffle=st.permutations(range(4)))
def test_points_sort_as_people_expect(ordered, shuffle):
    points = layer(along(*(10 * index for index in shuffle)))
    (route,) = build_routes(points, None, [ordered[index] for index in shuffle], Progress())
    assert np.array_equal(route.xy, shapely.get_coordinates(along(0, 10, 20, 30)))
    assert route.source == shuffle.index(0)


def test_multipoints_repeats_and_empty_features():
    a, b, c = along(0, 50, 90)
    warnings = []
    points = layer([shapely.MultiPoint([a, b]), b, None, shapely.Point(), shapely.force_3d(c, 7), a])
    (route,) = build_routes(points, None, None, Progress(warn=warnings.append))
    assert np.array_equal(route.xy, shapely.get_coordinates([a, b, c, a]))
    assert "2 feature(s) with no point" in warnings[0]


@pytest.mark.parametrize("apart", [12_000, 90_000])
def test_ungrouped_routes_are_refused_naming_the_field(apart):
    points = layer(
        along(0, 900, apart, apart + 900, apart + 3000, apart + 3500),
        seq=[1, 2] * 3,
        sheet=["x", "x", "y", "y", "y", "y"],
        id=range(6),
        trail=["a", "a", "b", "b", "c", "c"],
    )
    with pytest.raises(InputError, match='"trail" probably groups them, into 3 routes'):
        build_routes(points, None, None, Progress())
    assert [route.name for route in build_routes(points, points.column("trail"), None, Progress())] == ["a", "b", "c"]


def test_a_long_walk_with_via_points_is_one_route():
    points = layer(along(*range(0, 20_000, 2000)), day=[1] * 5 + [2] * 5)
    assert len(build_routes(points, None, None, Progress())[0].xy) == 10


@pytest.mark.parametrize(
    ("points", "groups", "message"),
    [
        (layer(along(0)), None, "only one point"),
        (layer([]), None, "no points"),
        (layer(along(5, 5)), None, "only one distinct point"),
        (layer(along(0, 9)), [1, 2], "Every group has only one point"),
        (layer(along(0, 9), crs=None), None, "no coordinate reference system"),
        (layer(along(0, 9), crs="EPSG:4326"), None, "impossible in its CRS"),
        (layer(along(0, 30_000)), None, "30.0 km apart; the limit is 25 km"),
    ],
)
def test_unusable_points(points, groups, message):
    with pytest.raises(InputError, match=message):
        build_routes(points, groups, None, Progress())


def test_one_bad_group_spoils_only_itself():
    good, lonely = build_routes(layer(along(0, 9, 20)), ["a", "a ", "b"], None, Progress())
    good.check()
    with pytest.raises(RouteError, match="only one distinct point"):
        lonely.check()


def test_colliding_fields_are_renamed():
    assert list(carry(["Sheet", "sheet_2", "fid", "x"], ["sheet"]).values()) == ["Sheet_2", "sheet_2_2", "fid_2", "x"]
