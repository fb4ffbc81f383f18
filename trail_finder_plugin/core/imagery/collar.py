"""The black or white margin that many sheets have, and do not declare."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_SQUARE_PX, _RINGING_PX, _FRINGE_PX = 31, 16, 2
REACH_PX = _SQUARE_PX + _RINGING_PX + _FRINGE_PX
# JPEG leaves a collar of bytes a level or two short of pure, and more where it meets the picture.
_BYTE_SLACK, _RINGING_SLACK = 2, 16


@dataclass(frozen=True)
class Collar:
    colours: tuple[float, ...]

    @classmethod
    def at(cls, corners: Sequence[np.ndarray]) -> "Collar | None":
        """A collar reaches a corner. Each is the (bands, n) pixels there that the file says are valid."""
        found = {colour for it in corners if it.size for colour in _pure(it.dtype) if _is(it, colour).all()}
        return cls(tuple(found)) if found else None

    @staticmethod
    def could_be_in(pixels: np.ndarray, valid: np.ndarray) -> bool:
        return any((_is(pixels, colour, _RINGING_SLACK) & valid).any() for colour in _pure(pixels.dtype))

    def find(self, pixels: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """Wide patches of its colour, and any along the edge. A white trail or a black shadow is narrower."""
        if any((_is(pixels, colour) | ~valid).all() for colour in self.colours):
            return valid
        from scipy import ndimage  # slow to import, and most sheets have no collar

        blank = np.zeros_like(valid)
        for colour in self.colours:
            plain = np.pad(_is(pixels, colour) | ~valid, _SQUARE_PX, constant_values=True)
            wide = ndimage.maximum_filter(ndimage.minimum_filter(plain, _SQUARE_PX), _SQUARE_PX)
            core = wide[_SQUARE_PX:-_SQUARE_PX, _SQUARE_PX:-_SQUARE_PX] & valid
            rim = ndimage.maximum_filter(core, 2 * _RINGING_PX + 1) & _is(pixels, colour, _RINGING_SLACK)
            blank |= core | ndimage.maximum_filter(ndimage.minimum_filter(rim, 7), 7)
        return ndimage.maximum_filter(blank, 2 * _FRINGE_PX + 1)


def _pure(dtype: np.dtype) -> tuple[float, ...]:
    return (0, np.iinfo(dtype).max) if dtype.kind in "iu" else (0, 1, 255)


def _is(pixels: np.ndarray, colour: float, slack: int = _BYTE_SLACK) -> np.ndarray:
    if pixels.dtype != np.uint8:
        return np.asarray((pixels == colour).all(0))
    return pixels.min(0) >= 255 - slack if colour else pixels.max(0) <= slack
