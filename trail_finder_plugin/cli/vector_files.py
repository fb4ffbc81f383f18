"""Reads and writes the command's vector files through pyogrio."""

import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import pyogrio.raw
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS

from ..core.errors import InputError
from ..core.geodesy import LONLAT, reproject
from ..core.outputs import LAYER_MARK, joins_geopackage, layer_name, staged
from ..core.vectors.gpx import as_gpx, is_gpx
from ..core.vectors.layers import (
    GEOJSON_SUFFIXES,
    LINES,
    POINTS,
    POLYGONS,
    Feature,
    Layer,
    ResultLayer,
    choose_layers,
    geometry_from_wkb,
    merge_layers,
)
from ..core.vectors.tables import CSV_OPTIONS, checked_table, is_table

DRIVERS = {
    ".gpkg": "GPKG",
    ".geojson": "GeoJSON",
    ".json": "GeoJSON",
    ".shp": "ESRI Shapefile",
    ".fgb": "FlatGeobuf",
    ".gpx": "GPX",
}
_DIMENSIONS = {"Point": POINTS, "Polygon": POLYGONS, "Surface": POLYGONS, "Line": LINES, "Curve": LINES}
_DATETIME = "datetime64[ms]"
_DTYPES: dict[type, str] = {int: "int64", float: "float64", str: "object"}


@dataclass(frozen=True)
class FileLayer(Layer):
    dtypes: dict[str, str]


_NO_SOURCE = FileLayer("", None, [], [], {})


def read_layer(source: str, dimension: int) -> FileLayer:
    """Read the points, lines or polygons of `path`, or of `path|layername=NAME`."""
    path, _, name = source.partition(LAYER_MARK)
    if Path(path).is_dir() and not Path(path).suffix:
        raise InputError(f"{path} is a folder. Name the files in it.")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Measured .* geometry types|GPX schema version")
            layers: list[FileLayer] = []
            for names in [[name or None]] if name or is_table(path) else _layer_names(path, dimension):
                layers = [_read(path, each) for each in names] or layers
                if any(layer.features for layer in layers):
                    break
    except UnicodeDecodeError as error:
        raise InputError(f"The file {path} is not in UTF-8. Save it again as UTF-8.") from error
    except (DataSourceError, DataLayerError, ValueError) as error:
        raise InputError(f"The file {path} cannot be read: {error}") from error
    dtypes = {field: dtype for layer in layers for field, dtype in layer.dtypes.items()}
    return FileLayer(**vars(merge_layers(f"The file {path}", layers)), dtypes=dtypes)


def as_source(name: str, result: ResultLayer) -> FileLayer:
    """A result with no carried fields, as if it had been written and read back."""
    features = [Feature(row.geometry, row.values) for row in result.rows]
    dtypes = {field: _DTYPES[kind] for field, kind in result.fields.items()}
    return FileLayer(name, result.crs, list(result.fields), features, dtypes)


def _layer_names(path: str, dimension: int) -> Iterator[list[str]]:
    layers = pyogrio.list_layers(path)
    if all(kind is None for _, kind in layers):
        raise InputError(f"The file {path} has no geometry. Open it in QGIS, and export it as a GeoPackage.")
    dimensions = (next((it for word, it in _DIMENSIONS.items() if word in kind), None) for _, kind in layers if kind)
    return choose_layers(path, list(zip([name for name, kind in layers if kind], dimensions, strict=True)), dimension)


def _read(path: str, name: str | None) -> FileLayer:
    options = CSV_OPTIONS | {"encoding": "utf-8"} if is_table(path) else {}
    meta, _, geometries, columns = pyogrio.raw.read(path, name, force_2d=True, datetime_as_string=True, **options)
    fields, dtypes = meta["fields"].tolist(), meta["dtypes"].tolist()
    values = [_to_python(column, dtype) for column, dtype in zip(columns, dtypes, strict=True)]
    for field, dtype, column in zip(fields, dtypes, values, strict=True):
        if dtype == "int64" and None in column and any(abs(value or 0) >= 2**53 for value in column):
            # Floats cannot hold these, but without the nulls they are read as they are.
            exact = iter(
                pyogrio.raw.read(path, layer=name, columns=[field], where=f'"{field}" IS NOT NULL')[3][0].tolist()
            )
            column[:] = [None if value is None else next(exact) for value in column]
    features = [
        Feature(geometry_from_wkb(wkb), dict(zip(fields, row, strict=True)))
        for wkb, *row in zip(() if geometries is None else geometries, *values, strict=False)
    ]
    layer = FileLayer(path, meta["crs"], fields, features, dict(zip(fields, dtypes, strict=True)))
    return checked_table(path, layer, geometries is not None) if is_table(path) else layer


def _to_python(column: np.ndarray, dtype: str) -> list[Any]:
    if dtype == _DATETIME:
        return [text and _parse_time(text) for text in column]
    if dtype.startswith("datetime64") and column.dtype == object:  # dates, from an older pyogrio
        return [text and _parse_time(text).date() for text in column]
    if column.dtype.kind == "f":  # pyogrio reads nulls as NaN, and whole numbers among nulls as floats
        return [None if np.isnan(value) else value.astype(dtype).item() for value in column]
    return [json.dumps(it.tolist(), ensure_ascii=False) if isinstance(it, np.ndarray) else it for it in column.tolist()]


def _parse_time(text: str) -> datetime:
    """Depending on its version, pyogrio gives ISO 8601 or GDAL's own "2024/05/06 07:08:09+02"."""
    text = re.sub(r"(:\d\d):60", r"\1:59", text)  # a leap second
    return datetime.fromisoformat(re.sub(r"(:[\d.]+[+-]\d\d)$", r"\1:00", text.replace("/", "-").replace("Z", "+00")))


def check_format(*paths: str | None) -> None:
    for path in filter(None, paths):
        if Path(path).suffix.lower() not in DRIVERS:
            raise InputError(f"The output {path} must end in one of {', '.join(DRIVERS)}.")
        if joins_geopackage(Path(path)):
            try:
                pyogrio.list_layers(path)
            except DataSourceError as error:  # pyogrio would delete it, layers and all
                raise InputError(f"The output {path} exists, but is locked or is not a GeoPackage.") from error


def write_layer(output: str | Path | None, result: ResultLayer, source: FileLayer = _NO_SOURCE) -> None:
    """Write `result` with the attributes that it carries from `source`. A GeoPackage keeps its other layers."""
    if output is None:
        return
    path = Path(output)
    if is_gpx(path):
        result = as_gpx(result, source)
    columns = {name: ([row.values[name] for row in result.rows], _DTYPES[kind]) for name, kind in result.fields.items()}
    for field, name in result.carried.items():
        columns[name] = [source.features[row.source].attributes.get(field) for row in result.rows], source.dtypes[field]
    driver = DRIVERS[path.suffix.lower()]

    geometries, crs = np.array([row.geometry for row in result.rows], object), result.crs
    if path.suffix.lower() in GEOJSON_SUFFIXES or is_gpx(path):
        code = None if is_gpx(path) else CRS(crs).to_epsg()
        crs = f"EPSG:{code}" if code else LONLAT
        geometries = geometries if code else shapely.transform(geometries, lambda xy: reproject(xy, result.crs, crs))

    def write(target: Path) -> None:
        pyogrio.raw.write(
            target,
            shapely.to_wkb(geometries),
            [_to_array(values, dtype) for values, dtype in columns.values()],
            list(columns),
            field_mask=[np.array([value is None for value in values], bool) for values, _ in columns.values()],
            gdal_tz_offsets={
                name: np.array([_gdal_zone(value) for value in values], int)
                for name, (values, dtype) in columns.items()
                if dtype == _DATETIME
            },
            layer=layer_name(path),
            driver=driver,
            geometry_type=result.geometry_type,
            promote_to_multi=result.geometry_type.startswith("Multi"),
            crs=crs,
            # Its index would reorder the features, and refuses those with no geometry.
            layer_options={"SPATIAL_INDEX": "NO"} if driver == "FlatGeobuf" else None,
        )

    try:
        with staged(path) as draft:
            write(draft)
            if joins_geopackage(path):
                # The draft showed that the layer can be written; now it goes in beside the others.
                draft.unlink()
                write(path)
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"The output {path} cannot be written: {error}") from error


def _gdal_zone(time: datetime | None) -> int:
    """0 for no time zone, and otherwise 100 plus the quarter hours ahead of UTC."""
    offset = time.utcoffset() if time else None
    return 0 if offset is None else 100 + offset // timedelta(minutes=15)


def _to_array(values: list[Any], dtype: str) -> np.ndarray:
    if dtype == "object" or dtype.startswith("list"):
        return np.array([None if value is None else str(value) for value in values], object)
    if dtype == _DATETIME:
        values = [value and value.replace(tzinfo=None) for value in values]
    return np.array([0 if value is None else value for value in values], dtype)
