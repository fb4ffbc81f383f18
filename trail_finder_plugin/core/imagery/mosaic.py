"""A list of sheets as one surface, resampled onto a ground lattice."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..geodesy import LONLAT, is_true_to_scale, reproject, utm_zone
from ..settings import SHEET_SUFFIXES
from .lattice import Lattice, Window
from .sheet import NotImageryError, Sheet, open_sheet

# Coordinates are reprojected exactly at every 32nd pixel of the lattice, and interpolated between.
_KNOT_PX = 32


class Mosaic:
    """Where sheets overlap, colour shows before grey, which may be a DEM; then the finest, then the first by path."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.first = sheets[0]
        self.paths = [sheet.path for sheet in sheets]
        self.sheets = sorted(sheets, key=lambda sheet: (-len(sheet.bands), sheet.pixel_m().max().round(2), sheet.path))

    def sheets_under(self, xy: np.ndarray, crs: str) -> list[Sheet]:
        """The sheets whose extent holds any of the points, in the order that the points reach them."""
        hits = [(sheet, sheet.holds(local)) for sheet, local in self._in_each_sheet(xy, crs)]
        return [sheet for sheet, held in sorted(hits, key=lambda hit: hit[1].argmax()) if held.any()]

    def lattice_at(self, xy: np.ndarray, crs: str, pixel_m: float) -> Lattice:
        """The lattice for the ground at one point, which must be on a sheet."""
        sheet = self.sheets_under(xy[None], crs)[0]
        if not is_true_to_scale(sheet.crs, reproject(xy[None], crs, sheet.crs)[0]):
            return Lattice(utm_zone(*reproject(xy[None], crs, LONLAT)[0]), pixel_m)
        # In step with the sheet's own pixels, which then need no resampling if they are the right size.
        x, y = sheet.corner.round(4) % pixel_m
        return Lattice(sheet.crs, pixel_m, (round(x, 4), round(y, 4)))

    def read(self, lattice: Lattice, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return (3, rows, columns) float red, green and blue, and where they are valid.

        A pixel's value does not depend on the window.
        """
        rgb = np.zeros((3, window.rows, window.columns), np.float32)
        valid = np.zeros(rgb.shape[1:], bool)
        rows, columns = np.arange(window.rows) + window.top, np.arange(window.columns) + window.left
        knots = [np.arange(pixels[0] // _KNOT_PX, pixels[-1] // _KNOT_PX + 2) * _KNOT_PX for pixels in (rows, columns)]
        grid = (np.stack(np.meshgrid(*knots, indexing="ij"), -1) + 0.5) * lattice.pixel_m
        xy = lattice.coordinates(grid.reshape(-1, 2), lattice.crs)
        for sheet, local in self._in_each_sheet(xy, lattice.crs):
            source = sheet.to_pixels(local).T.reshape(2, *grid.shape[:2])
            if (source.max((1, 2)) > 0).all() and (source.min((1, 2)) < sheet.shape).all():
                _paste(sheet, source, rows - knots[0][0], columns - knots[1][0], rgb, valid)
                if valid.all():
                    break
        return rgb, valid

    def has_data_at(self, xy: np.ndarray, crs: str) -> bool:
        """Whether there is a valid pixel within about 2 m of one point."""
        if not self.sheets_under(xy[None], crs):
            return False
        lattice = self.lattice_at(xy, crs, 1.0)
        row, column = np.floor(lattice.positions(xy[None], crs)[0]).astype(int)
        return bool(self.read(lattice, Window(row - 2, column - 2, 5, 5))[1].any())

    def _in_each_sheet(self, xy: np.ndarray, crs: str) -> Iterator[tuple[Sheet, np.ndarray]]:
        local = {target: reproject(xy, crs, target) for target in {sheet.crs for sheet in self.sheets}}
        return ((sheet, local[sheet.crs]) for sheet in self.sheets)


def open_mosaic(images: Mapping[str, str | None], folder: str | None = None) -> Mosaic:
    """Open `images`, which maps each path to a CRS that overrides its own, and the rasters in `folder`."""
    sheets = {path: open_sheet(path, crs) for path, crs in images.items()}
    if folder:
        if not Path(folder).is_dir():
            raise InputError(f"The folder {folder} does not exist.")
        found = []
        for path in sorted(Path(folder).glob("[!.]*")):
            if path.suffix.lower() in SHEET_SUFFIXES:
                with suppress(NotImageryError):
                    found.append(sheets.get(str(path)) or open_sheet(str(path)))
        sheets |= {sheet.path: sheet for sheet in found}
        if not found:
            raise InputError(f"The folder {folder} holds no imagery ({', '.join(SHEET_SUFFIXES)}).")
    if not sheets:
        raise InputError("No imagery was given. Choose at least one image, or a folder of them.")
    return Mosaic(list(sheets.values()))


def _paste(
    sheet: Sheet, source: np.ndarray, rows: np.ndarray, columns: np.ndarray, rgb: np.ndarray, valid: np.ndarray
) -> None:
    """Fill the gaps in `rgb` from a sheet. `source` is the sheet's row and column at each knot."""
    unshifted = source - np.indices(source.shape[1:]) * _KNOT_PX
    shift = np.floor(unshifted[:, 0, 0])
    if np.allclose(unshifted, shift[:, None, None] + 0.5, rtol=0, atol=1e-3):
        first = shift.astype(int) + np.array([rows[0], columns[0]])
        start, stop = np.maximum(first, 0), np.minimum(first + valid.shape, sheet.shape)
        if (stop <= start).any():
            return
        pixels, usable = sheet.read(start, stop - start, np.ones(2, int))
        rows_in, columns_in = map(slice, start - first, stop - first)
        rgb, valid = rgb[:, rows_in, columns_in], valid[rows_in, columns_in]
    else:
        pixels, usable = _resample(sheet, source, rows, columns)
    np.copyto(rgb, pixels, where=usable & ~valid)
    valid |= usable


def _resample(sheet: Sheet, source: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bilinear, after averaging imagery that is at least twice as fine as the lattice."""
    steps = (source[:, 1, 0] - source[:, 0, 0], source[:, 0, 1] - source[:, 0, 0])
    factor = np.clip(np.hypot(*steps) / _KNOT_PX + 0.25, 1, sheet.shape).astype(int)
    down, across = (
        np.maximum(0, 1 - np.abs(pixels[:, None] / _KNOT_PX - np.arange(count)))
        for pixels, count in zip((rows, columns), source.shape[1:], strict=True)
    )
    last = sheet.shape // factor - 1
    start = np.clip(source.min((1, 2)) // factor - 1, 0, last).astype(int)
    stop = np.clip(source.max((1, 2)) // factor + 1, 0, last).astype(int) + 1
    pixels, usable = sheet.read(start, stop - start, factor)
    if not usable.all():
        pixels = np.vstack([pixels * usable, usable[None]], dtype=np.float32)
    offset = (start * factor)[:, None, None]
    at = down @ (source - offset) @ across.T
    inside = np.logical_and.reduce((at >= -offset) & (at <= np.reshape(sheet.shape, (2, 1, 1)) - offset))
    sampled = _bilinear(pixels, at.astype(np.float32) / factor[:, None, None].astype(np.float32))
    if usable.all():
        return sampled, inside
    return sampled[:-1] / np.maximum(sampled[-1], 0.5), inside & (sampled[-1] >= 0.5)


def _bilinear(planes: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Sample (n, rows, columns) planes at (2, ...) rows and columns, with pixel centres at the halves.

    The planes share their weights, which makes this several times faster than scipy's map_coordinates.
    """
    width = planes.shape[2] + 1
    flat = np.pad(planes, ((0, 0), (0, 1), (0, 1))).reshape(len(planes), -1)
    rows, columns = (np.clip(axis - 0.5, 0, side - 1) for axis, side in zip(at, planes.shape[1:], strict=True))
    top, left = np.floor(rows), np.floor(columns)
    index, down, across = top.astype(np.intp) * width + left.astype(np.intp), rows - top, columns - left
    sampled = np.empty((len(planes), *index.shape), np.float32)
    for plane, result in zip(flat, sampled, strict=True):
        a, b, c, d = (plane[step:].take(index) for step in (0, 1, width, width + 1))
        a += (b - a) * across
        c += (d - c) * across
        result[:] = a + (c - a) * down
    return sampled
