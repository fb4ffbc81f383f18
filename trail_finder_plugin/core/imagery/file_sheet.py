"""A raster file: which of its bands show the ground, and which of its pixels are blank."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags, Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from ..errors import DamagedImageError, InputError
from ..geodesy import misplaced, require_crs
from ..settings import RESULT_TAG
from .collar import REACH_PX, Collar
from .handles import Handles
from .sheet import Sheet

# NaN, and the extreme floats that fill the blanks of many rasters, fail to be under this.
_FILL_VALUES = 1e15
_RGB = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)
_GLIMPSE_PX = 32


class NotImageryError(InputError):
    """The raster is one of our own results, or a picture that is not on a map."""


@dataclass(frozen=True, eq=False)
class FileSheet(Sheet):
    palette: np.ndarray | None
    files: tuple[str, ...]
    """With its sidecars and, for a VRT, its sources."""
    scale: float
    offset: float
    unit: str
    """With the scale and the offset, what the values of the first band mean."""
    has_collar: bool = True
    """Whether plain black or white could be a blank margin."""
    handles: Handles = field(default_factory=Handles)

    def read(self, start: np.ndarray, shape: np.ndarray, factor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with self._opened() as source:
            pixels, valid = self._read(source, start, shape, factor)
            if self.has_collar and Collar.could_be_in(pixels, valid) and (collar := self._collar):
                # With a margin, so that what counts as collar does not depend on the window.
                low = np.maximum(start - REACH_PX, 0)
                high = np.minimum(start + shape + REACH_PX, np.array(self.shape) // factor)
                blank = collar.find(*self._read(source, low, high - low, factor))
                valid &= ~blank[tuple(map(slice, start - low, start - low + shape))]
        return (pixels if valid.all() else np.where(valid, pixels, 0)).astype(np.float32), valid

    @contextmanager
    def _opened(self) -> Iterator[rasterio.DatasetReader]:
        try:
            with self.handles.lend(self.path) as source:
                yield source
        except RasterioError as error:
            raise DamagedImageError(f"The image {self.path} is damaged: {error.__cause__ or error}") from error

    def _read(
        self, source: rasterio.DatasetReader, start: np.ndarray, shape: np.ndarray, factor: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        window = Window(*(start * factor)[::-1], *(shape * factor)[::-1])
        request = {"indexes": self.bands, "window": window, "out_shape": (len(self.bands), *shape)}
        pixels = source.read(**request, resampling=Resampling.average if self.palette is None else Resampling.nearest)
        flags = source.mask_flag_enums[self.bands[0] - 1]
        if MaskFlags.all_valid in flags:
            valid = np.ones(shape, bool)
        elif MaskFlags.per_dataset in flags:
            valid = source.read_masks(self.bands[0], window=window, out_shape=tuple(shape)) > 0
            if MaskFlags.alpha in flags and not valid.all() and self._alpha_is_a_band:
                valid |= pixels.any(0)
        else:
            valid = source.read_masks(**request).any(0)
        if self.palette is not None:
            colours = self.palette[:, pixels[0]]
            return colours[:3], valid & (colours[3] > 0)
        if pixels.dtype.kind == "f":
            valid &= (np.abs(pixels) < _FILL_VALUES).all(0)
        return pixels, valid

    def _glimpses(self, *shares: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The start and shape of small windows, at these shares of the way down and across."""
        shape = np.minimum(self.shape, _GLIMPSE_PX)
        return ((((self.shape - shape) * np.array(place)).astype(int), shape) for place in product(shares, repeat=2))

    @cached_property
    def _alpha_is_a_band(self) -> bool:
        """NAIP's infrared is often tagged as alpha. It has every shade, and is zero on water, not on blanks."""
        with self._opened() as source:
            windows = (Window(*start[::-1], *shape[::-1]) for start, shape in self._glimpses(0.25, 0.5, 0.75))
            alpha = np.array([source.read(source.count, window=window) for window in windows])
        return bool(np.mean((alpha > 0) & (alpha < alpha.max())) > 0.25)

    @cached_property
    def _collar(self) -> Collar | None:
        corners = []
        for start, shape in self._glimpses(0, 1):
            try:
                with self._opened() as source:
                    pixels, valid = self._read(source, start, shape, np.ones(2, int))
            except DamagedImageError:
                continue  # only what needs those pixels should fail
            outer = tuple(slice(-3, None) if first else slice(3) for first in start)
            corners.append(pixels[:, outer[0], outer[1]][:, valid[outer]])
        return Collar.at(corners)


def open_sheet(path: str, crs: str | None = None, default_crs: str | None = None) -> FileSheet:
    """Describe a raster file. `crs` overrides the file's own, and `default_crs` stands in if it has none."""
    owner = f"The image {path}"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NotGeoreferencedWarning)
            with rasterio.open(path) as source:
                grid, kinds = source.transform, source.colorinterp
                if RESULT_TAG in source.tags():
                    raise NotImageryError(f"{owner} is a result of Trail Finder, not imagery.")
                if not kinds:
                    raise InputError(f"{owner} has no bands of its own. Give one of its subdatasets.")
                if grid.is_identity or grid.is_degenerate:
                    source.read(1, window=Window(0, 0, 1, 1))  # a file that was cut short is damaged, not unplaced
                    refusal = NotImageryError if source.driver in ("JPEG", "PNG") else InputError
                    missing = "" if crs or default_crs or source.crs else "has no coordinate reference system and "
                    raise refusal(f"{owner} {missing}is not georeferenced. Georeference or orthorectify it first.")
                sheet = FileSheet(
                    # Absolute, since the workers of a cluster are in other folders.
                    str(Path(path).absolute()) if Path(path).is_file() else path,
                    require_crs(crs or (source.crs and source.crs.to_wkt(version="WKT2_2019")) or default_crs, owner),
                    np.array([grid.c, grid.f]),
                    np.array([[grid.b, grid.e], [grid.a, grid.d]]),
                    source.shape,
                    _visible_bands(kinds),
                    source.dtypes[0],
                    _palette(source.colormap(1)) if kinds[0] == ColorInterp.palette else None,
                    tuple(source.files),
                    source.scales[0],
                    source.offsets[0],
                    source.units[0] or "",
                )
    except RasterioError as error:
        refusal = DamagedImageError if Path(path).is_file() else InputError
        raise refusal(f"{owner} cannot be read: {error.__cause__ or error}") from error
    if not sheet.pixel_m().max() > 0:
        raise misplaced(owner)
    return sheet


def _visible_bands(kinds: tuple[ColorInterp, ...]) -> tuple[int, ...]:
    if all(kind in kinds for kind in _RGB):
        return tuple(kinds.index(kind) + 1 for kind in _RGB)
    return (1, 2, 3) if len(kinds) >= 3 and ColorInterp.alpha not in kinds[:3] else (1,)


def _palette(colours: dict[int, tuple[int, ...]]) -> np.ndarray:
    table = np.zeros((4, 2**16), np.uint8)
    table[:, list(colours)] = np.transpose(list(colours.values()))
    return table
