"""Local contrast normalisation, which hides bit depth, exposure, haze and colour cast from the network."""

import numpy as np

BLOCK_PX = 16
_SMOOTHING_BLOCKS = 3
# Without a floor, the noise of still water and snow would be stretched into texture.
_CONTRAST_FLOOR = 0.04
_LIMIT = 6.0
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]], np.float32)


def normalise(rgb: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Return brightness and two colour differences, each relative to the 48 px around it.

    `rgb` is (3, rows, columns) in any unit, with sides that are multiples of BLOCK_PX. The result is
    (rows, columns, 3) and zero where not `valid`; such pixels have no effect on the others.
    """
    bands = np.tensordot(OPPONENTS, rgb if valid.all() else np.where(valid, rgb, np.float32(0)), 1)
    block_rows, block_columns = (np.arange(side // BLOCK_PX) for side in valid.shape)
    down, across = (_triangle(blocks, blocks, _SMOOTHING_BLOCKS) for blocks in (block_rows, block_columns))

    def local_sum(plane: np.ndarray) -> np.ndarray:
        strips = plane.reshape(len(block_rows), BLOCK_PX, -1).sum(1, dtype=np.float32)
        return down @ strips.reshape(len(block_rows), -1, BLOCK_PX).sum(2, dtype=np.float64) @ across

    count = np.maximum(local_sum(valid), 1e-9)
    means = [local_sum(band) / count for band in bands]
    spread = np.sqrt(np.maximum(local_sum(np.square(bands[0])) / count - means[0] ** 2, 0))
    scale = spread + _CONTRAST_FLOOR * np.abs(means[0])

    to_rows, to_columns = _interpolation(block_rows), _interpolation(block_columns).T
    gain = valid / np.maximum(to_rows @ scale.astype(np.float32) @ to_columns, np.float32(1e-20))
    result = np.empty((*valid.shape, 3), np.float32)
    for index, (band, mean) in enumerate(zip(bands, means, strict=True)):
        band -= to_rows @ mean.astype(np.float32) @ to_columns
        band *= gain
        result[..., index] = np.clip(band, -_LIMIT, _LIMIT, out=band)
    return result


def _triangle(positions: np.ndarray, centres: np.ndarray, radius: float) -> np.ndarray:
    return np.maximum(0, 1 - np.abs(positions[:, None] - centres) / radius)


def _interpolation(blocks: np.ndarray) -> np.ndarray:
    """The matrix that interpolates linearly from block centres to pixels."""
    pixels = (np.arange(len(blocks) * BLOCK_PX) + 0.5) / BLOCK_PX - 0.5
    return _triangle(np.clip(pixels, 0, blocks[-1]), blocks, 1).astype(np.float32)
