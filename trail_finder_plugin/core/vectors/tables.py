"""CSV files of longitude and latitude. OGR parses them; this says how, and checks the outcome."""

from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from ..errors import InputError
from ..geodesy import LONLAT
from .layers import POINTS, AnyLayer

_LONGITUDES, _LATITUDES = ("longitude", "lon", "long", "lng"), ("latitude", "lat")
_UNITS = ("", "_dd", "_deg", "_wgs84", " (*")
CSV_OPTIONS = {
    key: ",".join(name + unit for name in names for unit in _UNITS)
    for key, names in (("X_POSSIBLE_NAMES", _LONGITUDES), ("Y_POSSIBLE_NAMES", _LATITUDES))
}


def is_table(path: str) -> bool:
    return Path(path).suffix.lower() in (".csv", ".tsv")


def checked_table(path: str, table: AnyLayer, has_geometry: bool) -> AnyLayer:
    """A table that was opened with CSV_OPTIONS, with its CRS."""
    if not has_geometry:
        raise InputError(
            f'The file {path} needs columns named "longitude" and "latitude" in its first row, in decimal degrees. '
            f"Its columns are: {', '.join(table.fields)}."
        )
    names = CSV_OPTIONS["X_POSSIBLE_NAMES"].split(",") + CSV_OPTIONS["Y_POSSIBLE_NAMES"].split(",")
    columns = [field for field in table.fields if any(fnmatchcase(field.lower(), name) for name in names)]
    for row, feature in enumerate(table.features, 2):
        # Leaving the point out would quietly shorten its route.
        if not feature.parts(POINTS) and any(feature.attributes[name] not in (None, "") for name in columns):
            raise InputError(f"Row {row} of {path} has no readable {' and '.join(columns)}. Write them as in -27.5.")
    return replace(table, crs=table.crs or (LONLAT if columns else None))
