"""The grid of ground metres on which imagery is read."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geodesy import reproject, utm_zone


class Window(NamedTuple):
    """A block of lattice pixels."""

    top: int
    left: int
    rows: int
    columns: int

    @classmethod
    def around(cls, boxes: np.ndarray, cell_px: int) -> "Window":
        """The cells of `cell_px` pixels that span (n, 4) boxes of top, left, bottom and right pixels."""
        start, stop = boxes[:, :2].min(0) // cell_px, -(-boxes[:, 2:].max(0) // cell_px)
        return cls(*start, *stop - start)

    @classmethod
    def square(cls, corner: np.ndarray, side: int) -> "Window":
        return cls(corner[0], corner[1], side, side)

    def holds(self, corner: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Which pixels of a block that starts at the row and column `corner` are in the window."""
        rows, columns = np.arange(shape[0]) + corner[0] - self.top, np.arange(shape[1]) + corner[1] - self.left
        return ((rows >= 0) & (rows < self.rows))[:, None] & (columns >= 0) & (columns < self.columns)


@dataclass(frozen=True)
class Lattice:
    """Square pixels in a CRS that is true to scale.

    A *position* on it is (metres down, metres across) from its origin, in the order of rows and columns.
    """

    crs: str
    pixel_m: float
    origin: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def near(cls, lonlat: np.ndarray, pixel_m: float) -> "Lattice":
        return cls(utm_zone(*lonlat), pixel_m)

    def coarser(self, factor: int) -> "Lattice":
        return Lattice(self.crs, self.pixel_m * factor, self.origin)

    def positions(self, xy: np.ndarray, crs: str) -> np.ndarray:
        return (reproject(xy, crs, self.crs) - self.origin)[:, ::-1] * (-1, 1)

    def coordinates(self, positions: np.ndarray, crs: str) -> np.ndarray:
        return reproject((positions * (-1, 1))[:, ::-1] + self.origin, self.crs, crs)


class Placed(NamedTuple):
    """A line of positions, with the lattice that they are on."""

    lattice: Lattice
    line: np.ndarray

    def on(self, other: Lattice) -> np.ndarray:
        return self.line if other == self.lattice else other.positions(self.xy(other.crs), other.crs)

    def xy(self, crs: str) -> np.ndarray:
        return self.lattice.coordinates(self.line, crs)
