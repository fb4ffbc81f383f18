import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rasterio.transform import Affine

from tests.helpers import CRS, GRID, SHARED, meadow, needs_shared, on_map, write_raster, write_warped
from trail_finder_plugin.core.errors import InputError
from trail_finder_plugin.core.geodesy import LONLAT, steps_m, to_lonlat
from trail_finder_plugin.core.imagery.contrast import normalise
from trail_finder_plugin.core.imagery.lattice import Window
from trail_finder_plugin.core.imagery.opening import open_mosaic

FEET = "+proj=tmerc +lon_0=-28 +lat_0=45 +datum=WGS84 +units=us-ft"


def read(paths, window):
    """Read a window whose rows and columns count from the corner of the scene."""
    mosaic = open_mosaic(dict.fromkeys(paths))
    lattice = mosaic.lattice_at(on_map((20, 20)), CRS, 1)
    top, left = np.rint(lattice.positions(on_map([(0, 0)]), CRS)[0]).astype(int)
    return mosaic.read(lattice, window._replace(top=window.top + top, left=window.left + left))


@pytest.fixture(
    scope="module", params=[(CRS, 1), (CRS, 3.3), ("EPSG:4326", 1.4), ("EPSG:3857", 0.5), (FEET, 2)], ids=str
)
def spot(request, tmp_path_factory):
    """A bright spot, 90 m down and 70 m across, in several CRS and resolutions."""
    distance = np.hypot(*(np.mgrid[:200, :200] + 0.5 - np.reshape((90, 70), (2, 1, 1))))
    bands = np.tile(20 + 200 * np.exp(-((distance / 8) ** 2)), (3, 1, 1)).astype("uint8")
    return write_warped(tmp_path_factory.mktemp("spot") / "spot.tif", bands, *request.param)


def test_the_lattice_is_in_ground_metres_and_things_stay_in_place(spot):
    mosaic = open_mosaic({spot: None})
    lattice = mosaic.lattice_at(on_map((90, 70)), CRS, 1)
    position = lattice.positions(on_map([(90, 70)]), CRS)[0]
    corners = lattice.coordinates(position + np.array([(100, 0), (0, 0), (0, 100)]), CRS)
    assert steps_m(to_lonlat(corners, CRS)) == pytest.approx(100, rel=0.01)
    corner = position.astype(int) - 30
    rgb, valid = mosaic.read(lattice, Window(*corner, 60, 60))
    assert valid.all()
    assert np.average(np.argwhere(valid) + corner + 0.5, 0, rgb[0].ravel() - 20) == pytest.approx(position, abs=0.15)


@given(st.integers(-20, 150), st.integers(-20, 150), st.integers(1, 70))
def test_pixels_do_not_depend_on_the_window(spot, top, left, size):
    whole, part = read([spot], Window(-20, -20, 240, 240)), read([spot], Window(top, left, size, size))
    inside = np.s_[..., top + 20 : top + 20 + size, left + 20 : left + 20 + size]
    assert np.allclose(whole[0][inside], part[0], atol=0.01)
    assert np.array_equal(whole[1][inside], part[1])


def test_sheets_join_into_the_image_that_they_were_cut_from(tmp_path):
    bands = meadow(100)
    paths = [
        write_raster(
            tmp_path / f"{row}{column}.tif",
            bands[:, row : row + 50, column : column + 50],
            GRID * Affine.translation(column, row),
        )
        for row in (0, 50)
        for column in (0, 50)
    ]
    rgb, valid = read(paths, Window(0, 0, 110, 100))
    assert np.array_equal(rgb[:, :100], bands)
    assert valid[:100].all()
    assert not valid[100:].any()
    assert len(open_mosaic({}, str(tmp_path)).sheets) == 4


@pytest.mark.parametrize("pixel_m", [1, 0.4, 1.7])
@pytest.mark.parametrize("kind", ["value", "mask", "alpha", "nan", "fill"])
def test_no_data_does_not_bleed_into_valid_pixels(tmp_path, kind, pixel_m):
    bands, mask = np.full((3, 200, 200), 100, "uint8"), np.ones((200, 200), bool)
    mask[:, round(41 / pixel_m) :] = False
    bands[:, ~mask] = 255
    bands, options = {
        "value": (bands, {"nodata": 255}),
        "mask": (bands, {"mask": mask}),
        "alpha": (np.vstack([bands, 255 * mask[None].astype("uint8")]), {"photometric": "RGB", "alpha": "YES"}),
        "fill": (np.where(mask, bands, -3.4e38).astype("float32"), {}),
        "nan": (np.where(mask, bands, np.nan).astype("float32"), {}),
    }[kind]
    rgb, valid = read(
        [write_raster(tmp_path / "a.tif", bands, GRID * Affine.scale(pixel_m), **options)], Window(1, 1, 60, 60)
    )
    assert valid[:, :38].all()
    assert not valid[:, 42:].any()
    assert rgb[:, valid] == pytest.approx(100, abs=0.01)


@given(st.floats(1e-3, 1e3), st.floats(-1e6, 1e6))
def test_normalisation_ignores_the_unit_and_what_is_under_the_mask(gain, hidden):
    rgb, valid = meadow(96, [(0, 0), (90, 60)]).astype("float32"), np.tri(96, dtype=bool)
    changed = np.where(valid, rgb * gain, hidden).astype("float32")
    assert np.allclose(normalise(changed, valid), normalise(rgb, valid), atol=0.01)
    assert not normalise(changed, valid)[~valid].any()


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"crs": None}, "no coordinate reference system"),
        ({"crs": 'LOCAL_CS["site",UNIT["metre",1]]'}, "local or unknown"),
        ({"grid": None}, "not georeferenced"),
        ({"crs": "EPSG:4326"}, "impossible in its CRS"),
        ({"grid": GRID * Affine.scale(30)}, "pixels are 30.0 m, and must be 5 m"),
    ],
)
def test_unusable_sheets_are_named_with_the_cause(tmp_path, options, message):
    with pytest.raises(InputError, match=f"bad.tif.*{message}"):
        open_mosaic({write_raster(tmp_path / "bad.tif", meadow(32), **options): None})


@needs_shared
def test_real_rasters_are_read_or_refused_with_the_cause():
    refused = set()
    for path in [*SHARED.glob("data/formats/rasters/*.tif"), *SHARED.glob("data/formats/rasters/*.jp2")]:
        try:
            mosaic = open_mosaic({str(path): None})
        except InputError:
            refused.add(path.stem)
            continue
        centre = mosaic.sheets[0].corners_lonlat().mean(0)
        lattice = mosaic.lattice_at(centre, LONLAT, 1)
        rgb, valid = mosaic.read(lattice, Window(*lattice.positions(centre[None], LONLAT)[0].astype(int) - 8, 16, 16))
        assert valid.mean() > 0.9, path
        assert rgb[0][valid].std() > 0, path
    assert refused == {"derived_tiff_with_tfw", "rgb_no_crs", "gray_jpeg2000_60m", "float64_4band_4326"}
