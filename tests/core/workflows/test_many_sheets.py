from pathlib import Path

import numpy as np
import pytest
import shapely
from rasterio.transform import Affine

from tests.helpers import (
    CRS,
    GRID,
    hausdorff,
    layer,
    meadow,
    on_map,
    only_line,
    only_reason,
    trace,
    write_raster,
    write_warped,
)
from trail_finder_plugin.core.errors import InputError
from trail_finder_plugin.core.imagery.lattice import Window
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.progress import Progress


def test_four_unlike_sheets_with_collars_are_one_scene(scene, tmp_path):
    def quarter(rows, columns, collar):
        bands = np.full_like(scene.bands, collar)
        bands[:, rows, columns] = scene.bands[:, rows, columns]
        return bands

    first, second = slice(0, 330), slice(310, None)
    sheets = [
        write_raster(tmp_path / "white.tif", quarter(first, first, 255), compress="jpeg"),
        write_raster(tmp_path / "black.tif", quarter(first, second, 0).astype("uint16") * 200),
        write_warped(tmp_path / "degrees.tif", quarter(second, first, 0), "EPSG:4326", 2),
        write_warped(tmp_path / "mercator.tif", quarter(second, second, 0), "EPSG:3857", 0.8),
    ]
    assert hausdorff(only_line(trace(sheets, scene.ends)), only_line(trace(scene.image, scene.ends))) < 5


def test_a_white_trail_in_a_white_collar_is_still_ground(tmp_path):
    bands = meadow(200)
    bands[:, 98:103], bands[:, :, :8], bands[:, :50] = 255, 255, 255
    bands[:, 130:180, 100:150] = 248  # snow
    mosaic = open_mosaic({write_raster(tmp_path / "a.tif", bands): None})
    lattice = mosaic.lattice_at(on_map((99, 99)), CRS, 1)
    corner = lattice.positions(on_map([(0, 0)]), CRS)[0].astype(int)
    valid = mosaic.read(lattice, Window(*corner, 200, 200))[1]
    assert valid[55:, 12:].all()
    assert not valid[:50].any()
    assert not valid[:, :8].any()
    assert np.array_equal(mosaic.read(lattice, Window(*corner + 45, 60, 9))[1], valid[45:105, 45:54])


@pytest.mark.parametrize("kept_bytes", [4, 2000])
def test_a_corrupt_sheet_fails_only_the_routes_that_need_it(tmp_path, kept_bytes):
    bands = meadow(600, [(100, 0), (100, 600)])[:, :200]
    sheets = [
        write_raster(tmp_path / f"{name}.tif", bands[..., left : left + 200], GRID * Affine.translation(left, 0))
        for name, left in (("west", 0), ("broken", 200), ("east", 400))
    ]
    Path(sheets[1]).write_bytes(Path(sheets[1]).read_bytes()[:kept_bytes])
    routes = {"beside": (20, 180), "across": (100, 500), "into": (100, 300), "inside": (250, 350)}
    names = [name for name in routes for _ in range(2)]
    points = layer(shapely.points(on_map([(100, column) for ends in routes.values() for column in ends])), route=names)
    tracing = trace(sheets, points, groups=names)
    assert [row.values["route"] for row in tracing.traced.rows] == ["beside"]
    assert ["broken.tif" in row.values["reason"] for row in tracing.failed.rows] == [True] * 3


def test_one_sheet_that_cannot_be_opened_stops_the_run(tmp_path):
    (tmp_path / "junk.tif").write_text("junk")
    with pytest.raises(InputError, match=r"junk\.tif cannot be read"):
        trace(str(tmp_path / "junk.tif"), on_map([(0, 0), (9, 9)]), Progress())


def test_a_route_that_leaves_its_sheet_gets_advice(scene):
    assert "give all the sheets" in only_reason(trace(scene.image, scene.ends + np.array([(0, 0), (900, 0)])))
