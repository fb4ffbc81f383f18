import numpy as np
import pytest
import rasterio
import shapely
from rasterio.transform import Affine

from tests.helpers import CRS, GRID, meadow, on_map, write_raster, write_warped
from trail_finder_plugin.core.errors import CancelledError, InputError
from trail_finder_plugin.core.imagery.coverage import Extent
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import DEFAULT_TRAIL_MODEL, SHIPPED_TRAIL_MODELS
from trail_finder_plugin.core.workflows.evidence import map_evidence

each_model = pytest.mark.parametrize("model", SHIPPED_TRAIL_MODELS.values(), ids=SHIPPED_TRAIL_MODELS)


def evidence(image, folder, model=DEFAULT_TRAIL_MODEL, progress=None, **options):
    rasters = {name: str(folder / f"{name}.tif") for name in ("output", "direction", "textons")}
    return map_evidence(open_mosaic({image: None}), model, rasters, progress or Progress(), **options)


def read(path):
    with rasterio.open(path) as raster:
        return raster.read()


def sample(path, xy):
    with rasterio.open(path) as raster:
        return np.array(list(raster.sample(np.transpose(rasterio.warp.transform(CRS, raster.crs, *xy.T)))))


@pytest.mark.parametrize("crs", [CRS, "EPSG:3857"])
def test_the_trail_and_its_direction_are_where_they_should_be(tmp_path, crs):
    trail = np.array([(280, 20), (130, 280)])
    evidence(write_warped(tmp_path / "a.tif", meadow(300, trail), crs), tmp_path)
    on_trail = on_map(np.linspace(*trail, 40)[4:-4])
    ratio, direction, concentration = np.median(sample(tmp_path / "output.tif", on_trail), 0)
    assert ratio > 10
    assert direction == pytest.approx(60, abs=15)
    assert concentration > 2
    assert np.median(sample(tmp_path / "output.tif", on_trail + np.array([0, 60]))[:, 0]) < 0.5
    assert np.median(sample(tmp_path / "direction.tif", on_trail), 0)[:3].argmax() == 1  # a hue of 120 degrees


@each_model
def test_moving_the_tile_borders_leaves_no_seam(scene, tmp_path, model):
    labels = []
    for shift in 0, 256:
        evidence(
            write_raster(tmp_path / "a.tif", scene.bands, GRID * Affine.translation(shift, shift)), tmp_path, model
        )
        labels.append(read(tmp_path / "textons.tif")[0])
    same = labels[0] == labels[1]
    assert min(same.mean(0).min(), same.mean(1).min()) > 0.95


@each_model
def test_no_data_extent_and_superpixels(scene, tmp_path, model):
    mask = np.ones((640, 640), bool)
    mask[:, :200] = False
    image, box = (
        write_raster(tmp_path / "a.tif", scene.bands, mask=mask),
        shapely.box(*on_map([(360, 180), (300, 260)]).ravel()),
    )
    polygons = evidence(image, tmp_path, model, extent=Extent(box.bounds, CRS), superpixels=True)
    with rasterio.open(tmp_path / "output.tif") as raster:
        assert raster.bounds == box.bounds
        assert np.isnan(raster.read()).mean() == 0.25
    assert (read(tmp_path / "direction.tif")[3] == 0).mean() == 0.25
    shapes = [row.geometry for row in polygons.rows]
    assert shapely.is_valid(shapes).all()
    assert sum(row.values["area_m2"] for row in polygons.rows) == shapely.union_all(shapes).area == 60 * 60
    inside = shapely.get_coordinates(shapely.point_on_surface(shapes))
    assert sample(tmp_path / "textons.tif", inside).ravel().tolist() == [row.values["texton"] for row in polygons.rows]


def test_cancelling_leaves_no_file(scene, tmp_path):
    with pytest.raises(CancelledError):
        evidence(scene.image, tmp_path, progress=Progress(is_cancelled=lambda: True))
    assert not list(tmp_path.iterdir())


def test_limits_are_refused_at_once(scene, tmp_path):
    with pytest.raises(InputError, match="not on the imagery"):
        evidence(scene.image, tmp_path, extent=Extent((0, 0, 9, 9), CRS))
    wide = write_raster(tmp_path / "wide.tif", np.ones((1, 1500, 1500), "uint8"), GRID * Affine.scale(4))
    with pytest.raises(InputError, match="limited to 25 km², and this is 36 km²"):
        evidence(wide, tmp_path, superpixels=True)
