"""From a sheet's own pixels to those of a lattice."""

import numpy as np

from .sheet import Sheet

KNOT_PX = 32
"""Coordinates are reprojected exactly this far apart on the lattice, and interpolated between."""


def paste(
    sheet: Sheet,
    source: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    rgb: np.ndarray,
    valid: np.ndarray,
    gain: float,
) -> None:
    """Fill the gaps in `rgb` from a sheet. `source` is the sheet's row and column at each knot."""
    unshifted = source - np.indices(source.shape[1:]) * KNOT_PX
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
    np.copyto(rgb, pixels if gain == 1 else pixels * np.float32(gain), where=usable & ~valid)
    valid |= usable


def _resample(sheet: Sheet, source: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bilinear, after averaging imagery that is at least twice as fine as the lattice."""
    steps = (source[:, 1, 0] - source[:, 0, 0], source[:, 0, 1] - source[:, 0, 0])
    factor = np.clip(np.hypot(*steps) / KNOT_PX + 0.25, 1, sheet.shape).astype(int)
    down, across = (
        np.maximum(0, 1 - np.abs(pixels[:, None] / KNOT_PX - np.arange(count)))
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
    sampled = bilinear(pixels, at.astype(np.float32) / factor[:, None, None].astype(np.float32))
    if usable.all():
        return sampled, inside
    return sampled[:-1] / np.maximum(sampled[-1], 0.5), inside & (sampled[-1] >= 0.5)


def bilinear(planes: np.ndarray, at: np.ndarray) -> np.ndarray:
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
