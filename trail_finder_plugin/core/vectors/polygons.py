"""The polygons of a layer, valid and in a chosen CRS."""

import numpy as np
import shapely

from ..errors import InputError
from ..geodesy import misplaced, reproject, require_crs, steps_m, to_lonlat
from .layers import POLYGONS, Layer

_LONGEST_SIDE_M = 500.0


def polygons_of(layer: Layer, crs: str) -> np.ndarray:
    """One entry for each part of each feature. Self-crossing outlines are repaired."""
    geometries = np.array([feature.geometry for feature in layer.features], object)
    if not len(xy := shapely.get_coordinates(geometries)):
        return np.empty(0, object)
    source = require_crs(layer.crs, layer.name)
    corners = np.array([xy.min(0), xy.max(0)])
    if np.isnan(lonlat := to_lonlat(corners, source)).any():
        raise misplaced(layer.name)
    # A long side is straight in its own CRS, and bends in another.
    unit_m = max(steps_m(lonlat)[0], 1e-9) / max(np.hypot(*np.ptp(corners, axis=0)), 1e-12)
    moved = shapely.transform(
        shapely.segmentize(geometries, _LONGEST_SIDE_M / unit_m), lambda xy: reproject(xy, source, crs)
    )
    return polygon_parts(shapely.make_valid(moved[np.isfinite(shapely.bounds(moved)).all(1)]))


def required_polygons(layer: Layer, crs: str) -> np.ndarray:
    if not len(polygons := polygons_of(layer, crs)):
        raise InputError(f"{layer.name} holds no polygons.")
    return polygons


def optional_polygons(layer: Layer, crs: str) -> np.ndarray:
    """An empty layer is fine, as a step before may have found nothing; one of other geometry is a mistake."""
    return (required_polygons if any(feature.geometry for feature in layer.features) else polygons_of)(layer, crs)


def polygon_parts(geometries: np.ndarray | shapely.Geometry) -> np.ndarray:
    parts = shapely.get_parts(shapely.get_parts(geometries))
    return parts[(shapely.get_dimensions(parts) == POLYGONS) & ~shapely.is_empty(parts)]
