"""Results as a handheld GPS unit reads them."""

from pathlib import Path

import shapely

from ..errors import InputError
from .layers import LINES, POINTS, Feature, Layer, ResultLayer, Row, as_text

# OGR's own first fields, in its order, as pyogrio fills them by position.
_TRACK_FIELDS = ("name", "cmt", "desc")
_WAYPOINT_FIELDS = ("ele", "time", "magvar", "geoidheight", *_TRACK_FIELDS)


def is_gpx(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".gpx"


def as_gpx(result: ResultLayer, source: Layer) -> ResultLayer:
    """Lines become tracks and points waypoints, named by their route or name, with all the values as description."""
    if "Polygon" in result.geometry_type:
        raise InputError("A GPX file cannot hold polygons. Choose another format, such as GeoPackage.")
    lines = "Line" in result.geometry_type
    fields: dict[str, type] = dict.fromkeys(_TRACK_FIELDS if lines else _WAYPOINT_FIELDS, str)
    gpx = ResultLayer("MultiLineString" if lines else "Point", result.crs, fields, {})
    for number, row in enumerate(result.rows, 1):
        carried = {new: source.features[row.source].attributes.get(old) for old, new in result.carried.items()}
        values = {key: text for key, value in (row.values | carried).items() if (text := as_text(value))}
        name = values.get("route") or values.get("name") or str(number)
        described = dict.fromkeys(fields) | {
            "name": name,
            "desc": "; ".join(f"{key}: {text}" for key, text in values.items()),
        }
        parts = Feature(row.geometry, {}).parts(LINES if lines else POINTS)
        shapes = [shapely.MultiLineString(parts)] if lines and parts else [shapely.Point(*part) for part in parts]
        gpx.rows.extend(Row(shape, described) for shape in shapes)
    return gpx
