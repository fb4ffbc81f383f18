"""Coordinate reference systems and true ground distances. Coordinates are (n, 2) arrays of x, y."""

import threading
from functools import lru_cache

import numpy as np
from pyproj import CRS, Geod, Transformer, network
from pyproj.exceptions import ProjError

from .errors import InputError

LONLAT = "EPSG:4326"
_NETWORK_LOCK = threading.Lock()
_ELLIPSOID = Geod(ellps="WGS84")


@lru_cache(maxsize=64)
def _transformer(source: str, target: str) -> Transformer:
    return Transformer.from_crs(source, target, always_xy=True)


def reproject(xy: np.ndarray, source: str, target: str) -> np.ndarray:
    """Points that have no place in `target` become infinite."""
    if source == target:
        return xy
    # Lists, because pyproj mistakes an array of one element for a scalar.
    moved = np.column_stack(_transformer(source, target).transform(*xy.T.tolist()))
    if np.isinf(moved).any() and network.is_network_enabled():
        # conda's PROJ downloads datum grids, and gives infinity when it is offline. Without them it is a metre off.
        with _NETWORK_LOCK:
            network.set_network_enabled(False)
            offline = np.column_stack(_transformer.__wrapped__(source, target).transform(*xy.T.tolist()))
            if np.isinf(offline).sum() < np.isinf(moved).sum():
                _transformer.cache_clear()
                return offline
            network.set_network_enabled(True)
    return moved


def require_crs(crs: str | None, owner: str) -> str:
    """Return `crs` if it ties coordinates to the Earth; `owner` names the file or layer in the error."""
    if not crs:
        raise InputError(f"{owner} has no coordinate reference system (CRS). Assign the one that it was made in.")
    try:
        _transformer(crs, LONLAT)
    except ProjError as error:
        raise InputError(
            f"{owner} has a local or unknown coordinate reference system (CRS). Assign the one that it was made in."
        ) from error
    return crs


def misplaced(owner: str) -> InputError:
    """The error for a file or layer whose coordinates cannot be in the CRS that it claims."""
    return InputError(f"{owner} has coordinates that are impossible in its CRS. Assign the right CRS.")


def to_lonlat(xy: np.ndarray, crs: str) -> np.ndarray:
    """Coordinates that are impossible in `crs` become NaN."""
    lonlat = reproject(xy, crs, LONLAT)
    return np.where((np.abs(lonlat) <= (360, 90)).all(1, keepdims=True), lonlat, np.nan)


def steps_m(lonlat: np.ndarray) -> np.ndarray:
    """The distance from each point to the next."""
    return np.array(_ELLIPSOID.line_lengths(*lonlat.T.tolist())) if len(lonlat) > 1 else np.zeros(0)


def ground_axes_m(xy: np.ndarray, axes: np.ndarray, crs: str) -> np.ndarray:
    """The ground lengths of two short vectors of `crs`, the rows of `axes`, that start at `xy`."""
    return steps_m(to_lonlat(np.array([xy + axes[0], xy, xy + axes[1]]), crs))


def utm_zone(longitude: float, latitude: float) -> str:
    return f"EPSG:{(32601 if latitude >= 0 else 32701) + int((longitude + 180) % 360 // 6)}"


def is_true_to_scale(crs: str, xy: np.ndarray) -> bool:
    """Whether a unit of `crs` at `xy` is a metre on the ground, within 1%."""
    return CRS(crs).is_projected and bool(np.allclose(ground_axes_m(xy, np.eye(2), crs), 1, atol=0.01))


def to_space(lonlat: np.ndarray) -> np.ndarray:
    """(n, 3) Earth-centred metres, in which the date line and the poles are nothing special."""
    longitude, latitude = np.radians(lonlat).T
    radius = _ELLIPSOID.a / np.sqrt(1 - _ELLIPSOID.es * np.sin(latitude) ** 2)
    ring = radius * np.cos(latitude)
    return np.column_stack(
        [ring * np.cos(longitude), ring * np.sin(longitude), radius * (1 - _ELLIPSOID.es) * np.sin(latitude)]
    )


def flatten(points: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Metres east and north of `centre` of Earth-centred points: true to 0.02% within 100 km of it."""
    longitude = np.arctan2(centre[1], centre[0])
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    return (points - centre) @ np.column_stack([east, np.cross(centre / np.linalg.norm(centre), east)])


def describe_extent(lonlat: np.ndarray) -> str:
    (west, south), (east, north) = np.nanmin(lonlat, 0), np.nanmax(lonlat, 0)
    return f"longitude {west:.4f} to {east:.4f}, latitude {south:.4f} to {north:.4f}"
