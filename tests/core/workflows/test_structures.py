from dataclasses import replace

import numpy as np
import pytest
import rasterio
import shapely
from rasterio.transform import Affine
from scipy import ndimage

from tests.helpers import CRS, GRID, hamlet, layer, on_map, write_raster, write_warped
from trail_finder_plugin.core.errors import CancelledError, InputError
from trail_finder_plugin.core.geodesy import LONLAT, reproject
from trail_finder_plugin.core.imagery.coverage import Extent
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import DEFAULT_TRAIL_MODEL, FieldKind, Inference
from trail_finder_plugin.core.workflows.detect_structures import detect_structures
from trail_finder_plugin.core.workflows.evaluate_structures import evaluate_structures
from trail_finder_plugin.core.workflows.train_structures import train_structure_model


def detect(image, **options):
    return detect_structures(open_mosaic({image: None}), Progress(), **options)


def shapes(result):
    return np.array([row.geometry for row in result.rows])


def score(result, buildings):
    return evaluate_structures(layer(shapes(result), result.crs), layer(buildings), Progress())


def box(top, left, bottom, right):
    return shapely.box(*on_map([(bottom, left), (top, right)]).ravel())


@pytest.mark.parametrize("inference", Inference)
def test_polygons_are_whole_dissolved_sites_that_agree_with_the_raster(village, tmp_path, inference):
    result = detect(village.image, probability_path=str(tmp_path / "p.tif"), threshold=1 / 3, inference=inference)
    polygons = shapes(result)
    assert score(result, village.buildings).f1 > 0.9
    assert shapely.is_valid(polygons).all()
    assert len(shapely.get_parts(shapely.union_all(polygons))) == len(polygons)
    assert not (shapely.get_coordinates(polygons) % 8).any()
    with rasterio.open(tmp_path / "p.tif") as raster:
        probabilities, (x, y) = raster.read(1), raster.transform * (np.indices(raster.shape)[::-1] + 0.5)
    ids, _ = ndimage.label(probabilities > 1 / 3)
    assert shapely.area(polygons).sum() == 64 * np.isin(ids, ids[probabilities > 2 / 3]).sum()
    for row in result.rows:
        inside = probabilities[shapely.contains_xy(row.geometry, x, y)]
        assert row.values == pytest.approx({"confidence": inside.mean(), "area_m2": 64 * len(inside)}, abs=1e-3)


def test_moving_the_tile_borders_leaves_no_seam(village, tmp_path):
    rasters = []
    for shift in 0, 256:
        image = write_raster(tmp_path / "a.tif", village.bands, GRID * Affine.translation(shift, shift))
        detect(image, probability_path=str(tmp_path / "p.tif"))
        with rasterio.open(tmp_path / "p.tif") as raster:
            rasters.append(raster.read(1))
    np.testing.assert_allclose(*rasters, atol=0.01)


def test_other_imagery_and_an_extent(village, tmp_path):
    assert score(detect(write_warped(tmp_path / "a.tif", village.bands, LONLAT, 1.5)), village.buildings).f1 > 0.9
    assert (
        score(detect(write_raster(tmp_path / "b.tif", village.bands.mean(0, keepdims=True))), village.buildings).f1
        > 0.8
    )
    part = box(104, 160, 320, 400)
    inside = shapely.union_all(shapes(detect(village.image, extent=Extent(part.bounds, CRS))))
    assert inside.area > 0
    assert (inside ^ (shapely.union_all(shapes(detect(village.image))) & part)).area == 0


def test_nature_and_roof_shaped_holes_are_not_structures(scene, tmp_path):
    mask = np.ones((640, 640), bool)
    mask[100:112, 200:220] = mask[400:, 500:] = False
    assert not detect(
        write_raster(tmp_path / "a.tif", np.where(mask, scene.bands, 255).astype("uint8"), mask=mask)
    ).rows


def test_nothing_is_detected_on_no_data_or_its_border(village, tmp_path):
    mask = np.indices((640, 640))[1] % 100 > 30
    found = shapely.union_all(shapes(detect(write_raster(tmp_path / "a.tif", village.bands, mask=mask))))
    assert min(found.distance(box(0, left, 640, left + 31)) for left in range(0, 640, 100)) >= 2


def test_bad_detection_input_and_cancelling(village, tmp_path):
    with pytest.raises(InputError, match="finds trails, not structures"):
        detect(village.image, model_path=DEFAULT_TRAIL_MODEL)
    with pytest.raises(InputError, match="between 0 and 1"):
        detect(village.image, threshold=50)
    with pytest.raises(CancelledError):
        detect_structures(
            open_mosaic({village.image: None}),
            Progress(is_cancelled=lambda: True),
            probability_path=str(tmp_path / "p.tif"),
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("features", "kind"), [("network", FieldKind.DRF), ("colour", FieldKind.LOGISTIC), ("paper", FieldKind.MRF)]
)
def test_a_trained_model_finds_other_buildings(village, tmp_path, features, kind):
    model, report = str(tmp_path / "model"), tmp_path / "report.html"
    mosaic = open_mosaic({village.image: None})
    train_structure_model(mosaic, layer(village.buildings), model, Progress(), None, kind, features, str(report))
    bands, buildings = hamlet(seed=2)
    assert score(detect(write_raster(tmp_path / "other.tif", bands), model_path=model), buildings).f1 > 0.75
    assert ("Shipped model" in report.read_text()) == (features == "network")


@pytest.mark.parametrize("given_area", [True, False])
def test_unoutlined_buildings_outside_the_area_teach_nothing(village, tmp_path, given_area):
    half = box(0, 0, 640, 320)
    outlined = village.buildings[shapely.intersects(half, village.buildings)]
    area = layer([half]) if given_area else None
    train_structure_model(open_mosaic({village.image: None}), layer(outlined), str(tmp_path / "m"), Progress(), area)
    assert score(detect(village.image, model_path=tmp_path / "m"), village.buildings).detection_rate > 0.85


def test_too_few_structures_says_how_many_are_needed(village, tmp_path):
    with pytest.raises(InputError, match=r"Too little to learn from.*needs 40"):
        train_structure_model(
            open_mosaic({village.image: None}), layer(village.buildings[:2]), str(tmp_path / "m"), Progress()
        )
    assert not list(tmp_path.iterdir())


def test_the_figures_of_an_evaluation(tmp_path):
    buildings = [box(0, 0, 10, 10), box(0, 100, 10, 110), box(0, 200, 10, 210), box(0, 900, 10, 910)]
    # One reaches 8 m past the tolerance, one is in two overlapping pieces, and one is a stray.
    detections = np.array([box(0, 0, 10, 30), box(0, 100, 10, 108), box(0, 102, 10, 110), box(50, 50, 60, 60), None])
    detected = layer(shapely.transform(detections, lambda xy: reproject(xy, CRS, LONLAT)), LONLAT)
    reference = replace(layer(buildings), name="<script>")
    result = evaluate_structures(
        detected, reference, Progress(), layer([box(-99, -99, 99, 500)]), report=str(tmp_path / "r.html")
    )
    assert (result.found.tolist(), result.stray.sum()) == ([True, True, False], 1)
    assert (result.precision, result.f1) == pytest.approx((320 / 500, 2 / (3 / 2 + 500 / 320)), abs=0.005)
    assert "&lt;script&gt;" in (tmp_path / "r.html").read_text()
    assert evaluate_structures(layer([]), reference, Progress()).f1 == 0
    with pytest.raises(InputError, match="holds no polygons"):
        evaluate_structures(layer([shapely.Point(on_map((0, 0)))]), reference, Progress())
