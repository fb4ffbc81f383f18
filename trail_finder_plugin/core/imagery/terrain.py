"""Heights from a digital elevation model, in any CRS, resolution and unit."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from pyproj import CRS

from ..errors import InputError
from ..polylines import chainage, resample, running_mean
from .file_sheet import FileSheet, open_sheet
from .lattice import Lattice, Window
from .mosaic import Mosaic
from .resampling import bilinear
from .tiles import trim

_FOOT_M = 0.3048
_BLOCK_PX = 256
_CELL_RANGE_M = (2.0, 16.0)
_GRADE_OVER_M = 20.0
_BENCH_PIXEL_M, _BENCH_LEVEL, _BENCH_HILLSIDE, _RIM = 2.6, (0.25, 0.6), (0.2, 0.35), 5
# Voids are often filled with -9999 or -32768 and not declared.
_HEIGHT_RANGE_M = (-500, 9000)


@dataclass(frozen=True, eq=False)
class _HeightSheet(FileSheet):
    def read(self, start: np.ndarray, shape: np.ndarray, factor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, valid = super().read(start, shape, factor)
        heights = values * np.float32(self.scale) + np.float32(self.offset)
        return heights, valid & (heights[0] > _HEIGHT_RANGE_M[0]) & (heights[0] < _HEIGHT_RANGE_M[1])


@dataclass(frozen=True)
class Terrain:
    mosaic: Mosaic
    shows_benches: bool

    def pixel_m(self, lattice: Lattice, line: np.ndarray) -> float:
        """Of the coarsest sheet that shows under some point of the line, or of any if none does."""
        points = lattice.coordinates(resample(line, 200), lattice.crs)
        under = {sheet for point in points for sheet in self.mosaic.sheets_under(point[None], lattice.crs)[:1]}
        return float(max(sheet.pixel_m().max() for sheet in under or self.mosaic.sheets))

    def heights(self, lattice: Lattice, positions: np.ndarray) -> np.ndarray:
        """In metres; NaN where there are none."""
        cells = replace(lattice, pixel_m=float(np.clip(self.mosaic.sheets[0].pixel_m().min(), *_CELL_RANGE_M)))
        pixels, heights = positions / cells.pixel_m, np.empty(len(positions))
        blocks = (pixels // _BLOCK_PX).astype(int)
        codes = blocks @ (1 << 32, 1)
        for first in np.unique(codes, return_index=True)[1]:
            corner, inside = blocks[first] * _BLOCK_PX - 1, codes == codes[first]
            values, valid = self.mosaic.read(cells, Window.square(corner, _BLOCK_PX + 2))
            heights[inside] = bilinear(np.where(valid, values[:1], np.nan), (pixels[inside] - corner).T)[0]
        return heights

    def benches(self, cells: Lattice, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """How much each cell is a level shelf cut into a hillside, from 0 to 1; and the direction of the contour."""
        wider = Window(window.top - _RIM, window.left - _RIM, window.rows + 2 * _RIM, window.columns + 2 * _RIM)
        values, valid = self.mosaic.read(cells, wider)
        slopes = np.dstack(list(np.gradient(np.where(valid, values[0], np.nan), cells.pixel_m)))
        known = _around(np.isfinite(slopes[..., 0])) == 1
        slopes = np.nan_to_num(slopes)
        down, across = (_around(slopes[..., axis]) for axis in (0, 1))
        hillside = np.hypot(down, across)
        level = 1 - np.hypot(slopes[..., 0], slopes[..., 1]) / np.maximum(hillside, 1e-6)
        shelf = np.interp(level, _BENCH_LEVEL, (0, 1)) * np.interp(hillside, _BENCH_HILLSIDE, (0, 1)) * known
        return trim(shelf, _RIM), trim(np.arctan2(across, -down), _RIM)

    def profile(self, lattice: Lattice, line: np.ndarray) -> tuple[float, float] | None:
        """The metres climbed along a line and its steepest grade in percent; None if part of it has no heights."""
        length = chainage(line)[-1]
        points = resample(line, _GRADE_OVER_M / 4)
        if np.isnan(heights := self.heights(lattice, points)).any():
            return None
        # Over less than a pixel, a grade would be that of the hillside and not of the trail.
        span = max(_GRADE_OVER_M, self.pixel_m(lattice, line))
        step = int(np.clip(round(span / length * (len(points) - 1)), 1, len(points) - 1))
        grade = np.abs(heights[step:] - heights[:-step]).max() / (step * length / (len(points) - 1))
        return float(np.diff([*heights[:-1:2], heights[-1]]).clip(0).sum()), 100 * float(grade)


def open_terrain(rasters: Mapping[str, str | None]) -> Terrain | None:
    """`rasters` maps each path to a CRS that overrides its own."""
    sheets, shows_benches = [], False
    for path, crs in rasters.items():
        sheet = open_sheet(path, crs)
        if len(sheet.bands) > 1 or sheet.palette is not None:
            raise InputError(f"The DEM {path} is a colour picture. Give a raster of heights.")
        unit_m = _unit_m(sheet)
        # Heights in whole metres would make a bench of every contour.
        shows_benches |= sheet.pixel_m().max() < _BENCH_PIXEL_M and ("float" in sheet.dtype or sheet.scale < 0.2)
        changes = {"scale": sheet.scale * unit_m, "offset": sheet.offset * unit_m, "dtype": "", "has_collar": False}
        sheets.append(_HeightSheet(**vars(sheet) | changes))
    return Terrain(Mosaic(sheets), shows_benches) if sheets else None


def _around(cells: np.ndarray) -> np.ndarray:
    """The mean over the square of hillside around each cell."""
    return running_mean(running_mean(cells, _RIM - 1).T, _RIM - 1).T


def _unit_m(sheet: FileSheet) -> float:
    """The band's unit; failing that the vertical one of the CRS; failing that the horizontal one, as is the custom."""
    if sheet.unit:
        return _FOOT_M if re.search("f(oo|ee)?t", sheet.unit.lower()) else 1.0
    axis = CRS(sheet.crs).axis_info[-1]
    return _FOOT_M if "foot" in axis.unit_name.lower() else 1.0
