from pathlib import Path

import numpy as np
import pytest
import shapely
from rasterio.transform import Affine
from threadpoolctl import threadpool_info

from tests.helpers import (
    CRS,
    GRID,
    arc,
    hausdorff,
    layer,
    meadow,
    on_map,
    only_line,
    only_reason,
    trace,
    write_raster,
)
from trail_finder_plugin.core.errors import CancelledError
from trail_finder_plugin.core.geodesy import LONLAT, reproject
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.workflows.trace import trace_routes


def test_the_line_is_on_the_trail_simple_repeatable_and_described(scene):
    shown = []
    tracing = trace(scene.image, scene.ends, Progress(show=shown.append))
    line, values = only_line(tracing), tracing.traced.rows[0].values
    assert hausdorff(line, scene.trail) < 5
    assert shapely.distance(shapely.points(line), shapely.LineString(scene.trail)).mean() < 1
    assert len(line) < values["length_m"] / 8
    assert np.array_equal(line, only_line(trace(scene.image, scene.ends)))
    assert values["length_m"] == pytest.approx(shapely.LineString(scene.trail).length, rel=0.02)
    assert (values["sheet"], values["route"]) == ("scene", 1)
    assert 0.7 < values["confidence"] <= 1
    assert np.diff(shown).min() > -1e-9
    assert shown[-1] == 1


def test_the_line_passes_exactly_through_points_in_any_crs(scene):
    points = reproject(scene.trail[[0, 40, -1]] + 1.234, CRS, LONLAT)
    line = only_line(trace(scene.image, points, crs=LONLAT))
    assert np.array_equal(line[[0, -1]], points[[0, -1]])
    assert points[1].tolist() in line.tolist()


def test_a_route_crosses_sheets(scene, tmp_path):
    west = write_raster(tmp_path / "west.tif", scene.bands[..., :333])
    east = write_raster(tmp_path / "east.tif", scene.bands[..., 333:], GRID * Affine.translation(333, 0))
    tracing = trace([east, west], scene.ends)
    assert np.array_equal(only_line(tracing), only_line(trace(scene.image, scene.ends)))
    assert tracing.traced.rows[0].values["sheet"] == "west, east"
    assert "point 2" in only_reason(trace(west, scene.ends))


@pytest.mark.parametrize(
    ("size", "trail"),
    [
        pytest.param(100, arc((50, 50), 20, 0, 86), id="30 m"),
        pytest.param(100, np.array([(50, 50), (50, 50.5)]), id="half a metre"),
        pytest.param(1600, np.array([(t, t + 70 * np.sin(t / 70)) for t in range(100, 1500, 5)]), id="2 km"),
        pytest.param(300, arc((150, 150), 70, 0, 320), id="near-closed"),
        pytest.param(800, arc((400, 400), 300, 0, 332), id="near-closed over many tiles"),
        pytest.param(1100, np.array([(900, 200), *arc((420, 350), 150, 180, 360), (900, 500)]), id="far off the chord"),
    ],
)
def test_routes_of_every_size(tmp_path, size, trail):
    image = write_raster(tmp_path / "a.tif", meadow(size, trail))
    assert hausdorff(only_line(trace(image, on_map(trail[[0, -1]]))), on_map(trail)) < 4


@pytest.mark.parametrize("stops", [[0, 70, 140, 0], [0, 80, 0]])
def test_a_loop_ends_where_it_starts(tmp_path, stops):
    ring = arc((150, 150), 100, 0, 360)
    line = only_line(trace(write_raster(tmp_path / "a.tif", meadow(300, ring)), on_map(ring[stops])))
    assert np.array_equal(line[0], line[-1])
    assert hausdorff(line, on_map(ring)) < 4


def test_with_no_other_way_a_loop_comes_back_the_same_way(tmp_path):
    trail = arc((150, 150), 100, 0, 150)
    line = only_line(trace(write_raster(tmp_path / "a.tif", meadow(300, trail)), on_map(trail[[0, -1, 0]])))
    assert hausdorff(line, on_map(trail)) < 4


def test_no_data_is_never_evidence(tmp_path):
    """A white masked strip is as bright and narrow as a trail, and would be a short cut."""
    trail, mask = arc((60, 150), 100, 0, 180), np.ones((300, 300), bool)
    mask[59:62, 56:244] = False
    images = [
        write_raster(tmp_path / f"{fill}.tif", np.where(mask, meadow(300, trail), fill).astype("uint8"), mask=mask)
        for fill in (0, 255)
    ]
    black, white = (only_line(trace(image, on_map(trail[[0, -1]]))) for image in images)
    assert np.array_equal(black, white)
    assert hausdorff(white, on_map(trail)) < 4


def test_trackless_ground_gets_a_low_confidence(tmp_path):
    tracing = trace(write_raster(tmp_path / "a.tif", meadow(300)), on_map([(40, 40), (260, 220)]))
    assert tracing.traced.rows[0].values["confidence"] < 0.4


def test_holes_in_the_imagery(tmp_path):
    def with_hole(width):
        mask = np.ones((400, 400), bool)
        mask[:, 120 : 120 + width] = False
        return write_raster(tmp_path / f"{width}.tif", meadow(400, [(200, 0), (200, 400)]), mask=mask)

    ends = on_map([(200, 20), (200, 380)])
    assert hausdorff(only_line(trace(with_hole(20), ends)), ends) < 8
    assert "with no imagery" in only_reason(trace(with_hole(150), ends))
    assert "is on no-data" in only_reason(trace(with_hole(150), on_map([(200, 20), (200, 200)])))
    assert trace(with_hole(150), on_map([(100, 200), (200, 200)])).skipped == 1


def test_a_truncated_image_is_named(scene, tmp_path):
    (tmp_path / "cut.tif").write_bytes(Path(scene.image).read_bytes()[:400_000])
    assert "cut.tif is damaged" in only_reason(trace(str(tmp_path / "cut.tif"), scene.ends))


def test_each_route_is_traced_failed_or_skipped(scene):
    xy = [*scene.ends, scene.ends[0], *(scene.ends + 9000), scene.ends[0], scene.ends[1] + 900]
    points = layer(shapely.points(xy), route=["ok", "ok", "one", "far", "far", "half", "half"], sheet=range(7))
    tracing = trace_routes(open_mosaic({scene.image: None}), points, Progress(), points.column("route"))
    assert [row.values["route"] for row in tracing.traced.rows + tracing.failed.rows] == ["ok", "one", "half"]
    assert tracing.skipped == 1
    assert tracing.traced.carried == {"sheet": "sheet_2"}


def test_points_off_the_imagery_get_both_extents(scene):
    warnings = []
    tracing = trace(scene.image, np.array([(8, 47), (8.01, 47)]), Progress(warn=warnings.append), LONLAT)
    assert (tracing.skipped, tracing.traced.rows) == (1, [])
    assert "longitude 8.0000 to 8.0100" in warnings[0]
    assert "longitude -27.0000 to" in warnings[0]


def test_cancelling_stops_at_the_next_report_and_restores_blas(scene):
    shown, before = [], threadpool_info()
    with pytest.raises(CancelledError):
        trace(scene.image, scene.ends, Progress(show=shown.append, is_cancelled=lambda: len(shown) == 2))
    assert len(shown) == 2
    assert threadpool_info() == before
