"""The ground that a job over whole sheets covers."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..polylines import resample
from ..settings import MAX_SERVICE_KM2, MAX_SPAN_M
from .lattice import Lattice
from .mosaic import Mosaic


@dataclass(frozen=True)
class Extent:
    bounds: tuple[float, float, float, float]
    """x min, y min, x max, y max."""
    crs: str


def covered_boxes(mosaic: Mosaic, pixel_m: float, extent: Extent | None) -> tuple[Lattice, np.ndarray]:
    """One lattice, and the top, left, bottom and right pixel of each sheet on it, cut to `extent`."""
    outline, crs = mosaic.sheets[0].corners(), mosaic.sheets[0].crs
    if extent is not None:
        west, south, east, north = extent.bounds
        if not (west < east and south < north and np.isfinite(extent.bounds).all()):
            raise InputError("The extent is empty or endless. Give its least x and y, then its greatest.")
        wanted = np.array([(west, south), (east, south), (east, north), (west, north)])
        if mosaic.sheets_under(wanted.mean(0, keepdims=True), extent.crs):
            outline, crs = wanted, extent.crs
    lattice = mosaic.lattice_at(outline.mean(0), crs, pixel_m)
    if extent is None:
        for sheet in mosaic.sheets:
            if sheet.is_service:
                raise InputError(f"The imagery {sheet.name} comes from a service. Set an extent.")
        boxes = np.array([_box(lattice, sheet.corners(), sheet.crs) for sheet in mosaic.sheets])
    else:
        limits = _box(lattice, wanted, extent.crs)
        km2 = np.prod(limits[2:] - limits[:2]) * pixel_m**2 / 1e6
        if km2 > MAX_SERVICE_KM2 and any(sheet.is_service for sheet in mosaic.sheets):
            raise InputError(
                f"The extent is {km2:.0f} km²; the limit for imagery from a service is {MAX_SERVICE_KM2:g} km²."
            )
        if silence := mosaic.silence_at(np.vstack([wanted.mean(0), (wanted + wanted.mean(0)) / 2, wanted]), extent.crs):
            raise InputError(f"The extent is blank: {silence}.")
        # The outline of a whole-world service has no place on a local lattice.
        boxes = np.array([limits if it.is_service else _box(lattice, it.corners(), it.crs) for it in mosaic.sheets])
        boxes = np.clip(boxes, np.tile(limits[:2], 2), np.tile(limits[2:], 2))
        boxes = boxes[(boxes[:, 2:] > boxes[:, :2]).all(1)]
        if not len(boxes):
            raise InputError("The extent is not on the imagery.")
    if not (span := np.ptp(boxes.reshape(-1, 2), axis=0).max() * pixel_m) <= MAX_SPAN_M:
        raise InputError(
            f"The imagery spans {span / 1000:.0f} km; the limit is {MAX_SPAN_M / 1000:g} km. Set an extent."
        )
    return lattice, boxes.astype(int)


def _box(lattice: Lattice, corners: np.ndarray, crs: str) -> np.ndarray:
    """Follows the sides, which bulge when they are reprojected."""
    ring = np.vstack([corners, corners[0]])
    pixels = (lattice.positions(np.vstack([ring, resample(ring, np.inf, 200)]), crs) / lattice.pixel_m).round(3)
    return np.concatenate([np.floor(pixels.min(0)), np.ceil(pixels.max(0))])
