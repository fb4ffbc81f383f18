"""Small generated inputs."""

from pathlib import Path

import numpy as np
import pyogrio.raw
import pytest
import rasterio
import shapely
from rasterio.transform import Affine
from rasterio.warp import Resampling, calculate_default_transform, reproject
from scipy.ndimage import gaussian_filter1d

from trail_finder_plugin.cli.main import main
from trail_finder_plugin.core import geodesy
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.imagery.painting import blend, fractal, stroke
from trail_finder_plugin.core.polylines import resample
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.vectors.layers import Feature, Layer
from trail_finder_plugin.core.workflows.demo import CRS, NORTH, WEST
from trail_finder_plugin.core.workflows.trace import trace_routes

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
CUSTOM_CRS = "+proj=tmerc +lon_0=-27.1 +lat_0=45 +datum=WGS84"
GRID = Affine(1, 0, WEST, 0, -1, NORTH)
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the real data in ../shared, which is not public")


def on_map(positions):
    """From metres down and across the scene to x, y."""
    return np.asarray(positions, float)[..., ::-1] * (1, -1) + (WEST, NORTH)


def meadow(size, *trails):
    """(3, size, size) bytes of grass, with a clear track along each list of positions."""
    image = np.array([0.33, 0.46, 0.27]) * np.exp(0.08 * fractal(np.random.default_rng(0), size, 40, 0.2))[..., None]
    for trail in trails:
        image = blend(image, np.array([0.74, 0.69, 0.58]), 0.8 * stroke(resample(np.array(trail), 0.5), size).cover(3))
    return (image * 255).astype("uint8").transpose(2, 0, 1)


def hamlet(seed):
    """A meadow of 640 m with gabled houses and their shadows: its bands, and the houses' outlines."""
    rng, bands, outlines = np.random.default_rng(seed), meadow(640), []
    for top, left in (np.mgrid[30:600:70, 30:600:70].reshape(2, -1).T + rng.integers(-18, 18, (81, 2)))[
        rng.random(81) < 0.7
    ]:
        bottom, right = top + rng.integers(9, 14), left + rng.integers(12, 22)
        bands[:, top - 3 : bottom - 3, left - 3 : right - 3] //= 3
        roof = np.array([(170, 105, 85), (170, 170, 175), (120, 120, 128)])[rng.integers(3), :, None, None]
        bands[:, top:bottom, left:right] = roof
        bands[:, top : (top + bottom) // 2, left:right] = roof * 0.75
        outlines.append(shapely.box(*on_map([(bottom, left), (top, right)]).ravel()))
    return bands, np.array(outlines)


def gps_error(count, seed=0, rms=7):
    """A slowly drifting error for points a few metres apart."""
    drift = gaussian_filter1d(np.random.default_rng(seed).standard_normal((count, 2)), 12, 0)
    return drift * rms / np.sqrt(np.square(drift).sum(1).mean())


def arc(centre, radius, first, last):
    angles = np.radians(np.linspace(first, last, 200))
    return np.add(centre, radius * np.column_stack([np.sin(angles), np.cos(angles)]))


def write_raster(path, bands, grid=GRID, crs=CRS, mask=None, **profile):
    count, height, width = bands.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, crs, grid, bands.dtype, **profile) as raster:
        raster.write(bands)
        if mask is not None:
            raster.write_mask(mask)
    return str(path)


def write_warped(path, bands, crs, fineness=1.0):
    _, height, width = bands.shape
    grid, width, height = calculate_default_transform(
        CRS, crs, width, height, WEST, NORTH - height, WEST + width, NORTH
    )
    grid, warped = (
        grid * Affine.scale(1 / fineness),
        np.zeros((3, int(height * fineness), int(width * fineness)), "uint8"),
    )
    resampling = Resampling.cubic if fineness >= 1 else Resampling.average
    reproject(bands, warped, GRID, src_crs=CRS, dst_transform=grid, dst_crs=crs, resampling=resampling)
    return write_raster(path, warped, grid, crs, nodata=0)


def layer(geometries, crs=CRS, **columns):
    features = [Feature(geometry, {k: v[i] for k, v in columns.items()}) for i, geometry in enumerate(geometries)]
    return Layer("The layer", crs, list(columns), features)


def write_vector(path, geometries, crs=CRS, layer=None, **columns):
    arrays = [np.array(values, object if isinstance(values[0], str) else None) for values in columns.values()]
    options = {"crs": crs, "geometry_type": geometries[0].geom_type, "layer": layer}
    pyogrio.raw.write(path, shapely.to_wkb(geometries), arrays, list(columns), **options)
    return str(path)


def read_vector(path, layer=None):
    meta, _, geometries, columns = pyogrio.raw.read(path, layer=layer)
    return shapely.from_wkb(geometries), {k: v.tolist() for k, v in zip(meta["fields"], columns, strict=True)}


def write_gpx(path, segments):
    """One track, with a waypoint so that the file's first layer is not empty."""
    parts = (geodesy.to_lonlat(np.asarray(segment), CRS) for segment in segments)
    text = "".join(
        "<trkseg>" + "".join(f'<trkpt lon="{x}" lat="{y}"/>' for x, y in part) + "</trkseg>" for part in parts
    )
    path.write_text(f'<gpx version="1.1"><wpt lon="0" lat="0"/><trk><name>Walk</name>{text}</trk></gpx>')
    return str(path)


def trace(images, xy, progress=None, crs=CRS, **options):
    """`xy` are the points of one route, or a layer."""
    mosaic = open_mosaic(dict.fromkeys([images] if isinstance(images, str) else images), tolerant=True)
    return trace_routes(
        mosaic, xy if isinstance(xy, Layer) else layer(shapely.points(xy), crs), progress or Progress(), **options
    )


def only_line(tracing):
    (row,) = tracing.traced.rows
    return shapely.get_coordinates(row.geometry)


def only_reason(tracing):
    (row,) = tracing.failed.rows
    assert not tracing.traced.rows
    return row.values["reason"]


def command(*words):
    return main([str(word) for word in words])


def hausdorff(line, other):
    return shapely.hausdorff_distance(*shapely.segmentize([shapely.LineString(line), shapely.LineString(other)], 1))
