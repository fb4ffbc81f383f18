"""The lines of a layer, placed on the Earth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..geodesy import misplaced, require_crs, to_lonlat, to_space
from ..polylines import chainage, part_between
from .layers import LINES, Layer


@dataclass(frozen=True)
class Line:
    xy: np.ndarray
    """In the CRS of its layer."""
    lonlat: np.ndarray
    source: int
    """The index of its feature."""

    @cached_property
    def space(self) -> np.ndarray:
        return to_space(self.lonlat)

    @cached_property
    def along(self) -> np.ndarray:
        return chainage(self.space)

    @property
    def length_m(self) -> float:
        return float(self.along[-1])

    def part(self, start_m: float, stop_m: float) -> "Line":
        lonlat = np.column_stack([np.unwrap(self.lonlat[:, 0], period=360), self.lonlat[:, 1]])
        xy, lonlat = (part_between(points, self.along, start_m, stop_m) for points in (self.xy, lonlat))
        return Line(xy, lonlat, self.source)


def lines_of(layer: Layer) -> Iterator[Line]:
    """One for each part of each feature."""
    for index, feature in enumerate(layer.features):
        for xy in feature.parts(LINES):
            lonlat = to_lonlat(xy, require_crs(layer.crs, layer.name))
            if np.isnan(lonlat).any():
                raise misplaced(layer.name)
            yield Line(xy, lonlat, index)


def required_lines(layer: Layer) -> Sequence[Line]:
    if not (lines := list(lines_of(layer))):
        raise InputError(f"{layer.name} holds no tracks or other lines.")
    return lines
