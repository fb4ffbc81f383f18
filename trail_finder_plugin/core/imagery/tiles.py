"""The fixed grid of tiles in which imagery is processed, so that results do not depend on the request."""

from collections.abc import Callable
from itertools import product

import numpy as np

from .contrast import BLOCK_PX
from .lattice import Lattice, Window
from .mosaic import Mosaic

TILE_PX = 512
FRINGE_PX = 2
"""How far beside no-data the pixels are not to be trusted."""

TileKey = tuple[int, int]
"""A tile's row and column among the tiles of its lattice."""


def tiles_over(boxes: np.ndarray) -> list[TileKey]:
    """The tiles under (n, 4) boxes of top, left, bottom and right pixels, row by row."""
    spans = zip((boxes[:, :2] // TILE_PX).tolist(), (-(-boxes[:, 2:] // TILE_PX)).tolist(), strict=True)
    return sorted({key for start, stop in spans for key in product(range(start[0], stop[0]), range(start[1], stop[1]))})


def tiles_around(pixels: np.ndarray, margin: float) -> list[TileKey]:
    """The tiles within a square `margin` of (n, 2) rows and columns."""
    boxes = np.hstack([np.floor((pixels - margin) / TILE_PX), np.ceil((pixels + margin) / TILE_PX)])
    return tiles_over(np.unique(boxes, axis=0).astype(int) * TILE_PX)


def read_tile(mosaic: Mosaic, lattice: Lattice, key: TileKey, halo_px: int) -> tuple[np.ndarray, np.ndarray]:
    side = TILE_PX + 2 * halo_px
    return mosaic.read(lattice, Window(key[0] * TILE_PX - halo_px, key[1] * TILE_PX - halo_px, side, side))


def where_imaged(
    features: Callable[[np.ndarray, np.ndarray, int], np.ndarray],
    rgb: np.ndarray,
    valid: np.ndarray,
    halo_px: int,
    cell_px: int,
) -> np.ndarray:
    """`features(rgb, valid, halo_px)`, but zero in the blocks past the imagery, which can be most of a tile."""
    inner = trim(valid, halo_px)
    blocks = np.array([np.flatnonzero(inner.any(axis))[[0, -1]] // BLOCK_PX for axis in (1, 0)])
    start, stop = (blocks + np.array([0, 1])).T * BLOCK_PX
    rows, columns = map(slice, start, stop + 2 * halo_px)
    skipped = np.column_stack([start, inner.shape - stop]) // cell_px
    return np.pad(features(rgb[:, rows, columns], valid[rows, columns], halo_px), (*skipped, (0, 0)))


def trim(image: np.ndarray, margin: int) -> np.ndarray:
    return image[margin : image.shape[0] - margin, margin : image.shape[1] - margin]


def block_means(image: np.ndarray, side: int) -> np.ndarray:
    """Average a (rows, columns, ...) image over squares of `side` pixels."""
    rows = len(image) // side
    return image.reshape(rows, side, -1).mean(1).reshape(rows, -1, side, *image.shape[2:]).mean(2)


def shrink(valid: np.ndarray, pixels: int) -> np.ndarray:
    """`valid` less a rim beside no-data, where compression and resampling leave false edges."""
    if valid.all():
        return valid
    for _ in range(2):
        padded = np.pad(valid, ((pixels, pixels), (0, 0)), constant_values=True)
        valid = np.all([padded[shift : shift + len(valid)] for shift in range(2 * pixels + 1)], 0).T
    return valid
