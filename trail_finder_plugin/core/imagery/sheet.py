"""One raster file: where it lies, which bands show the ground, and its pixels."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags, Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from ..errors import DamagedImageError, InputError
from ..geodesy import ground_axes_m, misplaced, require_crs, to_lonlat
from ..settings import MAX_PIXEL_M

RESULT_TAG = "TRAIL_FINDER_RESULT"
"""Marks the rasters that we write, so that they are not taken for imagery."""
# NaN, and the extreme floats that fill the blanks of many rasters, fail to be under this.
_FILL_VALUES = 1e15
_RGB = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)


class NotImageryError(InputError):
    """The raster is one of our own results."""


@dataclass(frozen=True, eq=False)
class Sheet:
    path: str
    crs: str
    corner: np.ndarray
    """x, y of the outer corner of the first pixel."""
    axes: np.ndarray
    """The x, y steps of one row and of one column."""
    shape: tuple[int, int]
    bands: tuple[int, ...]
    palette: np.ndarray | None

    @property
    def name(self) -> str:
        return Path(self.path).stem

    def to_pixels(self, xy: np.ndarray) -> np.ndarray:
        """Fractional rows and columns of points in the sheet's CRS; NaN for infinite ones."""
        return (np.where(np.isfinite(xy), xy, np.nan) - self.corner) @ np.linalg.inv(self.axes)

    def holds(self, xy: np.ndarray) -> np.ndarray:
        pixels = self.to_pixels(xy)
        return np.logical_and.reduce((pixels > -0.5) & (pixels < np.add(self.shape, 0.5)), 1)

    def corners(self) -> np.ndarray:
        return self.corner + np.array([[0, 0], [0, 1], [1, 1], [1, 0]]) * self.shape @ self.axes

    def corners_lonlat(self) -> np.ndarray:
        return to_lonlat(self.corners(), self.crs)

    def pixel_m(self) -> np.ndarray:
        """The ground height and width of the central pixel."""
        return ground_axes_m(self.corner + np.divide(self.shape, 2) @ self.axes, self.axes, self.crs)

    def read(self, start: np.ndarray, shape: np.ndarray, factor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return one or three float bands and their validity, averaged over blocks of `factor` pixels.

        `start` and `shape` are rows and columns of blocks.
        """
        window = Window(*(start * factor)[::-1], *(shape * factor)[::-1])
        request = {"indexes": self.bands, "window": window, "out_shape": (len(self.bands), *shape)}
        resampling = Resampling.average if self.palette is None else Resampling.nearest
        try:
            # Opened anew each time: threads cannot share a handle, and closing it frees GDAL's cache.
            with rasterio.open(self.path) as source:
                pixels = source.read(**request, resampling=resampling)
                flags = source.mask_flag_enums[self.bands[0] - 1]
                if MaskFlags.all_valid in flags:
                    valid = np.ones(shape, bool)
                elif MaskFlags.per_dataset in flags:
                    valid = source.read_masks(self.bands[0], window=window, out_shape=tuple(shape)) > 0
                else:
                    valid = source.read_masks(**request).any(0)
        except RasterioError as error:
            raise DamagedImageError(f"The image {self.path} is damaged: {error.__cause__ or error}") from error
        if self.palette is not None:
            colours = self.palette[:, pixels[0]]
            return colours[:3], valid & (colours[3] > 0)
        if pixels.dtype.kind == "f":
            valid &= (np.abs(pixels) < _FILL_VALUES).all(0)
        return (pixels if valid.all() else np.where(valid, pixels, 0)).astype(np.float32), valid


def open_sheet(path: str, crs: str | None = None) -> Sheet:
    """Describe a raster file. `crs` overrides the file's own."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NotGeoreferencedWarning)
            with rasterio.open(path) as source:
                grid, kinds = source.transform, source.colorinterp
                if RESULT_TAG in source.tags():
                    raise NotImageryError(f"The image {path} is a result of Trail Finder, not imagery.")
                if not kinds:
                    raise InputError(f"The image {path} has no bands of its own. Give one of its subdatasets.")
                crs = require_crs(crs or (source.crs and source.crs.to_wkt(version="WKT2_2019")), f"The image {path}")
                if grid.is_identity or grid.is_degenerate:
                    raise InputError(f"The image {path} is not georeferenced. Georeference or orthorectify it first.")
                palette = _palette(source.colormap(1)) if kinds[0] == ColorInterp.palette else None
                axes = np.array([[grid.b, grid.e], [grid.a, grid.d]])
                sheet = Sheet(path, crs, np.array([grid.c, grid.f]), axes, source.shape, _visible_bands(kinds), palette)
    except RasterioError as error:
        raise InputError(f"The image {path} cannot be read: {error}") from error
    pixel_m = sheet.pixel_m().max()
    if not pixel_m > 0:
        raise misplaced(f"The image {path}")
    if pixel_m > MAX_PIXEL_M * 1.01:
        raise InputError(
            f"The image {path} is too coarse: its pixels are {pixel_m:.1f} m, and must be {MAX_PIXEL_M:g} m or finer."
        )
    return sheet


def _visible_bands(kinds: tuple[ColorInterp, ...]) -> tuple[int, ...]:
    if all(kind in kinds for kind in _RGB):
        return tuple(kinds.index(kind) + 1 for kind in _RGB)
    return (1, 2, 3) if len(kinds) >= 3 and ColorInterp.alpha not in kinds[:3] else (1,)


def _palette(colours: dict[int, tuple[int, ...]]) -> np.ndarray:
    table = np.zeros((4, 2**16), np.uint8)
    table[:, list(colours)] = np.transpose(list(colours.values()))
    return table
