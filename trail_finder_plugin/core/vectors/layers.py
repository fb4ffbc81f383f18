"""Vector data as it passes between the core and QGIS or the command."""

import struct
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import shapely

from ..errors import InputError
from ..outputs import LAYER_MARK
from ..settings import TRACK_SUFFIXES

POINTS, LINES, POLYGONS = 0, 1, 2
"""Kinds of geometry, by their dimension."""
GUIDES = -1
"""Asks a file for its points or, failing those, its lines."""

_GPX_LAYERS = {
    POINTS: [["waypoints"]],
    LINES: [["tracks", "routes"]],
    POLYGONS: [],
    # Planning programs save a route's stops as waypoints too.
    GUIDES: [["routes"], ["waypoints"], ["tracks"]],
}

GEOJSON_SUFFIXES = (".geojson", ".json")
"""GeoJSON can name only an EPSG code, so a layer in any other CRS is written in longitude and latitude."""

_WKB_MULTILINE = 5


@dataclass(frozen=True)
class Feature:
    geometry: shapely.Geometry | None
    attributes: dict[str, Any]
    """Nulls are None."""

    def parts(self, dimension: int) -> list[np.ndarray]:
        """The x, y coordinates of each of its points or lines."""
        parts = shapely.get_parts(shapely.get_parts(self.geometry))
        wanted = (shapely.get_dimensions(parts) == dimension) & ~shapely.is_empty(parts)
        return [shapely.get_coordinates(part) for part in parts[wanted]]

    def merged_lines(self) -> list[np.ndarray]:
        """Its lines, with those that meet end to end made one."""
        parts = self.parts(LINES)
        return Feature(shapely.line_merge(shapely.MultiLineString(parts)), {}).parts(LINES) if len(parts) > 1 else parts


@dataclass(frozen=True)
class Layer:
    name: str
    crs: str | None
    fields: list[str]
    features: list[Feature]

    def column(self, name: str) -> list[Any]:
        return [feature.attributes.get(name) for feature in self.features]

    def find_field(self, name: str) -> str | None:
        """The field of that name, or failing that of that name in another letter case."""
        return name if name in self.fields else {known.lower(): known for known in self.fields}.get(name.lower())

    def name_of(self, index: int) -> str:
        """What a message calls a feature."""
        attributes = self.features[index].attributes
        names = (as_text(attributes.get(self.find_field(field) or "")) for field in ("route", "name"))
        return next(filter(None, names), f"#{index + 1}")

    def require_field(self, name: str) -> str:
        if found := self.find_field(name):
            return found
        raise InputError(f'{self.name} has no field "{name}". Its fields are: {", ".join(self.fields) or "none"}.')


AnyLayer = TypeVar("AnyLayer", bound=Layer)


@dataclass(frozen=True)
class Row:
    geometry: shapely.Geometry | None
    values: dict[str, Any]
    source: int = 0
    """The index of the input feature whose attributes it carries."""


@dataclass(frozen=True)
class ResultLayer:
    """Its own `fields` come first, then the `carried` ones, which keep the types that they had."""

    geometry_type: str
    crs: str
    fields: dict[str, type]
    carried: dict[str, str]
    """The output name of each input field."""
    rows: list[Row] = field(default_factory=list)


def carry(names: Iterable[str], own: Collection[str]) -> dict[str, str]:
    """Name the carried fields, adding _2, _3... to those that would collide with ours or the file format's."""
    taken, carried = {"fid", "geom", *own}, {}
    for name in names:
        carried[name], number = name, 1
        while carried[name].lower() in taken:
            number += 1
            carried[name] = f"{name}_{number}"
        taken.add(carried[name].lower())
    return carried


def as_text(value: Any) -> str:
    """A name as people read it, so that 7, 7.0 and "7 " are the same route."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unicodedata.normalize("NFC", str(value).strip())


def geometry_from_wkb(wkb: bytes | None) -> shapely.Geometry | None:
    """Parse flat WKB, leaving out the one-point segments that GPS units write and GEOS refuses."""
    if not wkb:
        return None
    geometry = shapely.from_wkb(wkb, on_invalid="ignore")
    order = "<" if wkb[0] else ">"
    if geometry is not None or struct.unpack_from(f"{order}I", wkb, 1)[0] != _WKB_MULTILINE:
        return geometry
    segments, start = [], 9
    while start < len(wkb):
        (count,) = struct.unpack_from(f"{order}I", wkb, start + 5)
        segments.append(np.frombuffer(wkb, f"{order}f8", 2 * count, start + 9).reshape(-1, 2).astype(float))
        start += 9 + 16 * count
    return shapely.MultiLineString([segment for segment in segments if len(segment) > 1])


def choose_layers(path: str, layers: Sequence[tuple[str, int | None]], wanted: int) -> Iterator[list[str]]:
    """Sets of a file's layers, of which the first that has features is to be read.

    `layers` are the name and the dimension of each, which is None if it has any kind of geometry.
    """
    suffix = Path(path).suffix.lower()
    if suffix == ".gpx":
        yield from _GPX_LAYERS[wanted]
        return
    for dimension in (POINTS, LINES) if wanted == GUIDES else (wanted,):
        suitable = [name for name, kind in layers if kind in (dimension, None)]
        if len(suitable) > 1 and suffix not in TRACK_SUFFIXES:
            raise InputError(
                f'The file {path} has the layers {", ".join(suitable)}. Choose one: "{path}{LAYER_MARK}{suitable[0]}".'
            )
        yield suitable


def merge_layers(name: str, layers: Sequence[Layer]) -> Layer:
    """The layers of one file, which share a CRS, as one."""
    fields = dict.fromkeys(field for layer in layers for field in layer.fields)
    features = [feature for layer in layers for feature in layer.features]
    return Layer(name, next((layer.crs for layer in layers if layer.crs), None), list(fields), features)
