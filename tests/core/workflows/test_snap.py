import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import CRS, gps_error, layer, meadow, on_map, write_raster
from trail_finder_plugin.core.errors import InputError
from trail_finder_plugin.core.geodesy import LONLAT, reproject
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.polylines import distances_to, resample
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.workflows.snap import snap_tracks


def snap(image, *lines, crs=CRS, **options):
    return snap_tracks(
        open_mosaic({image: None}), layer(list(map(shapely.LineString, lines)), crs), Progress(), **options
    )


@pytest.fixture(scope="module")
def tee(tmp_path_factory):
    return write_raster(
        tmp_path_factory.mktemp("tee") / "a.tif", meadow(400, [(100, 0), (100, 250)], [(100, 120), (400, 120)])
    )


@pytest.mark.parametrize("crs", [CRS, LONLAT])
def test_a_noisy_track_comes_back_onto_the_trail(scene, crs):
    points = resample(scene.trail, 4)
    noisy = points + gps_error(len(points), rms=8)
    (row,) = snap(scene.image, reproject(noisy, CRS, crs), crs=crs).lines.rows
    line = resample(reproject(shapely.get_coordinates(row.geometry), crs, CRS), 2)
    assert distances_to(line, scene.trail).mean() < 0.25 * distances_to(noisy, scene.trail).mean()
    assert row.values["max_shift"] == pytest.approx(distances_to(line, noisy).max(), abs=1.5)


def test_where_nothing_shows_the_original_is_kept_exactly(tee):
    track = on_map([(92, 20), (90, 200), (90.5, 300), (93, 350), (91, 900)])
    snapping = snap(tee, track, track + 5000)
    line, elsewhere = (shapely.get_coordinates(row.geometry) for row in snapping.lines.rows)
    assert np.array_equal(line[-3:], track[-3:])
    assert np.array_equal(elsewhere, track + 5000)
    assert [row.values["kind"] for row in snapping.stretches.rows] == ["moved", "kept", "kept"]
    assert snapping.moved_m == pytest.approx(230, abs=25)
    assert snapping.max_shift_m == pytest.approx(10, abs=1.5)


@given(st.floats(2, 25))
def test_nothing_moves_farther_than_allowed(tee, most):
    track = on_map([(88, 20), (85, 230)])
    (row,) = snap(tee, track, max_offset_m=most).lines.rows
    assert distances_to(shapely.get_coordinates(row.geometry), track).max() <= most + 1e-6


@pytest.mark.parametrize(
    "main", [[[(91, 20), (91, 128)], [(91, 128), (91, 230)]], [[(91, 20), (91, 230)]]], ids=["node", "tee"]
)
def test_lines_that_met_still_do_at_the_true_junction(tee, main):
    *others, branch = (
        row.geometry for row in snap(tee, *map(on_map, main), on_map([(91, 128), (380, 127)])).lines.rows
    )
    assert all(branch.coords[0] in list(other.coords) for other in others)
    assert shapely.Point(branch.coords[0]).distance(shapely.Point(on_map((100, 120)))) < 4


def test_the_limit(tee):
    with pytest.raises(InputError, match="at most 100 m"):
        snap(tee, on_map([(0, 0), (9, 9)]), max_offset_m=500)
