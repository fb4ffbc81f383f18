"""Between arrays on a lattice and georeferenced rasters and polygons."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
import rasterio.features
import rasterio.windows
import shapely
from rasterio.transform import Affine

from ..errors import InputError
from ..outputs import staged
from ..settings import RESULT_TAG
from .lattice import Lattice, Window

_CACHE_BYTES = 128 * 2**20
_GEOTIFF = {"tiled": True, "compress": "deflate", "zlevel": 1, "sparse_ok": True, "bigtiff": "if_safer"}


@dataclass(frozen=True)
class RasterFormat:
    dtype: str
    bands: tuple[str, ...]
    no_data: float | None = None
    palette: dict[int, tuple[int, ...]] | None = None


@contextmanager
def lattice_raster(
    path: Path, lattice: Lattice, window: Window, form: RasterFormat
) -> Iterator[Callable[[np.ndarray, np.ndarray], None]]:
    """Create a GeoTIFF of `window`, which appears only when it is complete.

    Gives a function that takes a row and column on the lattice and the (bands, rows, columns) block there.
    """
    if path.suffix.lower() not in (".tif", ".tiff"):
        raise InputError(f"The output {path} must end in .tif.")
    origin, shape = np.array(window[:2]), np.array(window[2:])
    grid = _grid(lattice, origin)

    def write(corner: np.ndarray, block: np.ndarray) -> None:
        offset = corner - origin
        start, stop = np.maximum(offset, 0), np.minimum(offset + block.shape[1:], shape)
        if (stop <= start).any():
            return
        rows, columns = map(slice, start - offset, stop - offset)
        raster.write(block[:, rows, columns], window=rasterio.windows.Window(*start[::-1], *(stop - start)[::-1]))

    profile = (window.columns, window.rows, len(form.bands), lattice.crs, grid, form.dtype, form.no_data)
    with (
        staged(path) as draft,
        rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES),
        rasterio.open(draft, "w", "GTiff", *profile, **_GEOTIFF) as raster,
    ):
        raster.update_tags(**{RESULT_TAG: "yes"})
        raster.descriptions = form.bands
        if form.palette:
            raster.write_colormap(1, form.palette)
        yield write


def outlines(ids: np.ndarray, shown: np.ndarray, lattice: Lattice, corner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ids that occur where `shown`, and a valid multipolygon for each. `ids` starts at the pixel `corner`."""
    pieces = sorted(rasterio.features.shapes(ids, shown, transform=_grid(lattice, corner)), key=lambda piece: piece[1])
    if not pieces:
        return np.empty(0, int), np.empty(0, object)
    rings = [ring for shape, _ in pieces for ring in shape["coordinates"]]
    regions, parts = np.unique([int(region) for _, region in pieces], return_counts=True)
    counts = [len(ring) for ring in rings], [len(shape["coordinates"]) for shape, _ in pieces], parts
    xy = np.array([point for ring in rings for point in ring])
    offsets = tuple(np.cumsum([0, *count]) for count in counts)
    return regions, shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, xy, offsets)


def burn(
    polygons: Sequence[shapely.Geometry] | np.ndarray, lattice: Lattice, corner: np.ndarray, side: int
) -> np.ndarray:
    """Which pixels of a square that starts at the pixel `corner` have their centres in the polygons."""
    if not len(polygons):
        return np.zeros((side, side), bool)
    return rasterio.features.geometry_mask(polygons, (side, side), _grid(lattice, corner), invert=True)


def _grid(lattice: Lattice, corner: np.ndarray) -> Affine:
    west, north = lattice.coordinates(corner[None] * lattice.pixel_m, lattice.crs)[0]
    return Affine(lattice.pixel_m, 0, west, 0, -lattice.pixel_m, north)
