"""One raster, in a file or from a service: where it lies, and its pixels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np

from ..errors import InputError
from ..geodesy import ground_axes_m, to_lonlat
from ..settings import MAX_PIXEL_M


def too_coarse(owner: str, pixel_m: float) -> InputError:
    return InputError(f"{owner} is too coarse: its pixels are {pixel_m:.1f} m, and must be {MAX_PIXEL_M:g} m or finer.")


@dataclass(frozen=True, eq=False)
class Sheet(ABC):
    path: str
    crs: str
    corner: np.ndarray
    """x, y of the outer corner of the first pixel."""
    axes: np.ndarray
    """The x, y steps of one row and of one column."""
    shape: tuple[int, int]
    bands: tuple[int, ...]
    dtype: str
    is_service: ClassVar[bool] = False
    """If so it may span the world, and is slow to read."""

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

    @abstractmethod
    def read(self, start: np.ndarray, shape: np.ndarray, factor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return one or three float bands and their validity, averaged over blocks of `factor` pixels.

        `start` and `shape` are rows and columns of blocks.
        """
