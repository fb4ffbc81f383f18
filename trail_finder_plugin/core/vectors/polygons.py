"""The polygons of a layer, valid and in a chosen CRS."""

import numpy as np
import shapely

from ..errors import InputError
from ..geodesy import misplaced, reproject, require_crs, to_lonlat
from .layers import POLYGONS, Layer


def polygons_of(layer: Layer, crs: str) -> np.ndarray:
    """One entry for each part of each feature. Self-crossing outlines are repaired."""
    geometries = np.array([feature.geometry for feature in layer.features], object)
    if not len(xy := shapely.get_coordinates(geometries)):
        return np.empty(0, object)
    source = require_crs(layer.crs, layer.name)
    if np.isnan(to_lonlat(np.array([xy.min(0), xy.max(0)]), source)).any():
        raise misplaced(layer.name)
    moved = shapely.transform(geometries, lambda xy: reproject(xy, source, crs))
    return polygon_parts(shapely.make_valid(moved[np.isfinite(shapely.bounds(moved)).all(1)]))


def required_polygons(layer: Layer, crs: str) -> np.ndarray:
    if not len(polygons := polygons_of(layer, crs)):
        raise InputError(f"{layer.name} holds no polygons.")
    return polygons


def polygon_parts(geometries: np.ndarray | shapely.Geometry) -> np.ndarray:
    parts = shapely.get_parts(shapely.get_parts(geometries))
    return parts[(shapely.get_dimensions(parts) == POLYGONS) & ~shapely.is_empty(parts)]
