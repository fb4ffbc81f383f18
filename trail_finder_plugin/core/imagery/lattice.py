"""The grid of ground metres on which imagery is read."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geodesy import reproject


class Window(NamedTuple):
    """A block of lattice pixels."""

    top: int
    left: int
    rows: int
    columns: int


@dataclass(frozen=True)
class Lattice:
    """Square pixels in a CRS that is true to scale.

    A *position* on it is (metres down, metres across) from its origin, in the order of rows and columns.
    """

    crs: str
    pixel_m: float
    origin: tuple[float, float] = (0.0, 0.0)

    def positions(self, xy: np.ndarray, crs: str) -> np.ndarray:
        return (reproject(xy, crs, self.crs) - self.origin)[:, ::-1] * (-1, 1)

    def coordinates(self, positions: np.ndarray, crs: str) -> np.ndarray:
        return reproject((positions * (-1, 1))[:, ::-1] + self.origin, self.crs, crs)
