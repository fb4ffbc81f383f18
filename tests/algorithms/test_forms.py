"""One scene in the forms that people really have, through QGIS and through the command."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import shapely
from PIL import Image
from qgis.core import QgsProcessingException, QgsVectorLayer
from rasterio.transform import Affine
from rasterio.warp import Resampling
from rasterio.warp import reproject as warp

from tests.algorithms.layers import lines_of, memory_layer
from tests.helpers import (
    CRS,
    GRID,
    command,
    hausdorff,
    only_line,
    read_vector,
    trace,
    write_raster,
    write_vector,
    write_warped,
)
from trail_finder_plugin.core.geodesy import LONLAT, reproject, to_lonlat
from trail_finder_plugin.core.workflows.demo import NORTH, WEST

WIDER = GRID * Affine.translation(-40, -40)


def framed(bands, value):
    return np.pad(bands, ((0, 0), (40, 40), (40, 40)), constant_values=value)


def with_fourth(bands, fourth, grid=GRID):
    return write_raster("a.tif", np.vstack([bands, fourth]), grid, photometric="RGB", alpha="YES")


def converted(bands, name, driver, **options):
    with rasterio.Env() as environment:
        if driver not in environment.drivers():
            pytest.skip(f"this GDAL has no {driver} driver")
    rasterio.shutil.copy(write_raster("source.tif", bands), name, driver, **options)
    return name


def paletted(bands):
    picture = Image.fromarray(bands.transpose(1, 2, 0)).quantize(256)
    with rasterio.open(write_raster("a.tif", np.array(picture)[None]), "r+") as raster:
        raster.write_colormap(1, dict(enumerate(map(tuple, np.reshape(picture.getpalette(), (-1, 3)).tolist()))))
    return "a.tif"


def with_world_file(bands):
    Image.fromarray(bands.transpose(1, 2, 0)).save("a.png")
    Path("a.pgw").write_text(f"1\n0\n0\n-1\n{WEST + 0.5}\n{NORTH - 0.5}\n")
    Path("a.png.aux.xml").write_text(f"<PAMDataset><SRS>{CRS}</SRS></PAMDataset>")
    return "a.png"


def rotated(bands):
    grid, turned = (
        GRID * Affine.rotation(25, (320, 320)) * Affine.translation(-130, -130),
        np.zeros((3, 900, 900), "uint8"),
    )
    warp(bands, turned, GRID, src_crs=CRS, dst_transform=grid, dst_crs=CRS, resampling=Resampling.cubic)
    return write_raster("a.tif", turned, grid)


LOSSLESS = {
    "16 bits": lambda bands: write_raster("a.tif", bands.astype("uint16") * 257),
    "float": lambda bands: write_raster("a.tif", bands.astype("float32") / 255),
    "rgba": lambda bands: with_fourth(framed(bands, 90), framed(np.full_like(bands[:1], 255), 0), WIDER),
    "infrared as alpha": lambda bands: with_fourth(bands, np.where(bands[:1] > 130, 0, bands[1:2]).astype("uint8")),
    "mask": lambda bands: write_raster("a.tif", framed(bands, 90), WIDER, mask=framed(bands[:1] >= 0, False)[0]),
    "no-data": lambda bands: write_raster("a.tif", framed(bands.astype("int16"), -99), WIDER, nodata=-99),
    "nan": lambda bands: write_raster("a.tif", framed(bands.astype("float32"), np.nan), WIDER),
    "white collar": lambda bands: write_raster("a.tif", framed(bands, 255), WIDER),
    "black collar": lambda bands: write_raster("a.tif", framed(bands, 0), WIDER),
    "cog": lambda bands: converted(bands, "a.tif", "COG"),
    "vrt": lambda bands: converted(bands, "a.vrt", "VRT"),
    "world file": with_world_file,
    "south up": lambda bands: write_raster("a.tif", bands[:, ::-1], GRID * Affine(1, 0, 0, 0, -1, 640)),
}
LOSSY = {
    "grey": lambda bands: write_raster("a.tif", bands.mean(0, keepdims=True).astype("uint8")),
    "palette": paletted,
    "jpeg": lambda bands: write_raster("a.tif", bands, compress="jpeg", photometric="ycbcr"),
    "jpeg 2000": lambda bands: converted(bands, "a.jp2", "JP2OpenJPEG"),
    "rotated": rotated,
    "degrees": lambda bands: write_warped("a.tif", bands, LONLAT, 1.5),
    "web mercator": lambda bands: write_warped("a.tif", bands, "EPSG:3857"),
    "feet": lambda bands: write_warped("a.tif", bands, "+proj=tmerc +lon_0=-29 +datum=WGS84 +units=us-ft", 3.28),
    "2.5 m": lambda bands: write_warped("a.tif", bands, CRS, 0.4),
}


def text(name, template, row, lonlat, encoding="utf-8"):
    Path(name).write_text(template.format("".join(row.format(*point) for point in lonlat.tolist())), encoding)
    return name


def kml(lonlat):
    row = "<Placemark><Point><coordinates>{},{},0</coordinates></Point></Placemark>"
    return text("doc.kml", '<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{}</Document></kml>', row, lonlat)


def kmz(lonlat):
    with zipfile.ZipFile("p.kmz", "w") as archive:
        archive.write(kml(lonlat))
    return "p.kmz"


def decimal_commas(lonlat):
    path = Path(text("p.csv", "Name;LONGITUDE;Latitude\r\n{}", "Hütte;{};{}\r\n", lonlat))
    path.write_text(path.read_text("utf-8").replace(".", ","), "utf-8-sig")
    return "p.csv"


def with_holes(lonlat):
    geometries = np.array([shapely.Point(*lonlat[0], 5), None, shapely.Point(), shapely.Point(*lonlat[1], 6)])
    return write_vector("p.gpkg", geometries, LONLAT)


POINTS = {
    "waypoints": lambda lonlat: text("p.gpx", '<gpx version="1.1">{}</gpx>', '<wpt lon="{}" lat="{}"/>', lonlat),
    "gpx route": lambda lonlat: text(
        "p.gpx", '<gpx version="1.1"><rte>{}</rte></gpx>', '<rtept lon="{}" lat="{}"/>', lonlat
    ),
    "kml": kml,
    "kmz": kmz,
    "shapefile": lambda lonlat: write_vector("p.shp", shapely.points(lonlat), LONLAT, fid=[7, 7], length_m=["a", "b"]),
    "geojson": lambda lonlat: write_vector("p.geojson", shapely.points(lonlat), LONLAT, route=["Höhenweg 山"] * 2),
    "multipoint": lambda lonlat: write_vector("p.gpkg", [shapely.MultiPoint(lonlat)], LONLAT),
    "null, empty and z": with_holes,
    "csv": lambda lonlat: text("p.csv", "lat,lon\n{}", "{1},{0}\n", lonlat),
    "csv from a spreadsheet": decimal_commas,
}


@pytest.fixture(scope="module")
def expected(scene):
    return only_line(trace(scene.image, scene.ends))


@pytest.fixture
def both(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def both(image, points):
        image, points = (str(tmp_path / name) for name in (image, points))
        run("tracetrails", INPUT=[image], ENDPOINTS=points, OUTPUT=str(tmp_path / "qgis.gpkg"))
        assert command("trace", image, "--endpoints", points, "--output", "command.gpkg") == 0
        return [shapely.get_coordinates(read_vector(f"{name}.gpkg")[0]) for name in ("qgis", "command")]

    return both


@pytest.mark.parametrize("form", LOSSLESS | LOSSY)
def test_imagery(both, scene, expected, form):
    for line in both((LOSSLESS | LOSSY)[form](scene.bands), scene.points):
        assert hausdorff(line, expected) < (3 if form in LOSSLESS else 10)


@pytest.mark.parametrize("form", POINTS)
def test_points(both, scene, expected, form):
    for line in both(scene.image, POINTS[form](to_lonlat(scene.ends, CRS))):
        assert hausdorff(reproject(line, LONLAT, CRS), expected) < 3


def test_a_curved_sketch(run, scene):
    curve = "CircularString({})".format(", ".join(f"{x} {y}" for x, y in scene.trail[[0, 8, 16]]))
    results = run("tracetrails", INPUT=scene.image, ENDPOINTS=memory_layer(f"CompoundCurve?crs={CRS}", [(curve,)]))
    assert hausdorff(lines_of(results["OUTPUT"])[0], scene.trail[:17]) < 5


@pytest.mark.parametrize(
    ("rows", "message"),
    [("east,north\n1,2\n3,4", "Its columns are: east, north"), ("lon,lat\n1,2\nn/a,4\n5,6", "Row 3 of")],
)
def test_a_table_that_cannot_be_placed_says_why(run, scene, tmp_path, capsys, rows, message):
    (table := tmp_path / "p.csv").write_text(rows)
    with pytest.raises(QgsProcessingException, match=message):
        run("tracetrails", INPUT=scene.image, ENDPOINTS=str(table))
    assert command("trace", scene.image, "--endpoints", table, "--output", tmp_path / "a.gpkg") == 2
    assert message in capsys.readouterr().err


def test_gpx_for_a_handheld(run, scene, expected, tmp_path):
    written = run("tracetrails", INPUT=scene.image, ENDPOINTS=scene.points, OUTPUT=str(tmp_path / "a.gpx"))["OUTPUT"]
    (line,), fields = read_vector(tmp_path / "a.gpx", "tracks")
    assert hausdorff(reproject(shapely.get_coordinates(line), LONLAT, CRS), expected) < 0.1
    assert fields["name"] == ["a"]
    assert QgsVectorLayer(written).featureCount() == 1
