"""From the core's results to QGIS's feature sinks."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType

from ..core.errors import InputError
from ..core.outputs import LAYER_MARK, joins_geopackage, layer_name, staged
from ..core.vectors.gpx import as_gpx, is_gpx
from ..core.vectors.layers import GEOJSON_SUFFIXES, ResultLayer
from .destinations import geopackage_table, output_target, redirected
from .rasters import crs_of
from .sources import SourceLayer
from .styles import style_on_load

_NO_SOURCE = SourceLayer("", None, [], [], [], {})
_FIELD_TYPES = {int: QMetaType.Type.LongLong, float: QMetaType.Type.Double, str: QMetaType.Type.QString}
_NESTED_TYPES = (QMetaType.Type.QVariantMap, QMetaType.Type.QVariantList, QMetaType.Type.QStringList)


def write_sink(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
    result: ResultLayer,
    source: SourceLayer | None = None,
    style: Callable[[QgsVectorLayer], None] | None = None,
) -> dict[str, str]:
    """Write a finished layer, and return its entry for the algorithm's results if the user asked for it."""
    written = _write(algorithm, parameters, name, context, result, source or _NO_SOURCE)
    if style:
        style_on_load(context, written.get(name), style)
    return written


def _write(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
    result: ResultLayer,
    source: SourceLayer,
) -> dict[str, str]:
    value = parameters.get(name)
    target = output_target(algorithm.parameterDefinition(name), value, context)
    path = Path(target or "")
    result = as_gpx(result, source) if is_gpx(path) else result
    fields = _fields(result, source)
    geometry_type = QgsWkbTypes.parseType(result.geometry_type)
    crs = written_crs = crs_of(result.crs)
    if is_gpx(path) or (path.suffix.lower() in GEOJSON_SUFFIXES and not crs.authid().startswith("EPSG:")):
        written_crs = QgsCoordinateReferenceSystem("EPSG:4326")
    transform = QgsCoordinateTransform(crs, written_crs, context.transformContext())

    def write(destination: Any) -> dict[str, str]:
        values = {**parameters, name: destination}
        sink, identifier = algorithm.parameterAsSink(values, name, context, fields, geometry_type, written_crs)
        if sink is None:
            return {}
        for row in result.rows:
            feature, geometry = QgsFeature(fields), QgsGeometry()
            if row.geometry is not None:
                geometry.fromWkb(row.geometry.wkb)
                geometry.transform(transform)
                if QgsWkbTypes.isMultiType(geometry_type):
                    geometry.convertToMultiType()
            feature.setGeometry(geometry)
            attributes = source.originals[row.source].attributeMap() if result.carried else {}
            carried = [
                json.dumps(it, ensure_ascii=False) if isinstance(it, list | dict) else it
                for it in map(attributes.get, result.carried)
            ]
            feature.setAttributes([*(row.values[field] for field in result.fields), *carried])
            if not sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert):
                break
        else:
            if sink.flushBuffer():
                return {name: identifier}
        raise InputError(f"The output {target or identifier} cannot be written: {sink.lastError()}")

    if target is None:
        return write(value)
    if LAYER_MARK in target:
        file, _, table = target.partition(LAYER_MARK)
        named = LAYER_MARK in str(
            value.sink.staticValue() if isinstance(value, QgsProcessingOutputLayerDefinition) else value
        )
        return write(redirected(value, geopackage_table(Path(file), table)) if named else value)
    if joins_geopackage(path):  # QGIS would erase the whole file
        return write(redirected(value, geopackage_table(path, layer_name(path))))
    with staged(path) as draft:
        write(redirected(value, str(draft), load=False))
    if is_gpx(path):  # opened bare, it would show its waypoints
        target += LAYER_MARK + ("tracks" if "Line" in result.geometry_type else "waypoints")
    return {name: algorithm.parameterAsOutputLayer({**parameters, name: redirected(value, target)}, name, context)}


def _fields(result: ResultLayer, source: SourceLayer) -> QgsFields:
    """Lists and maps become JSON text, which every format can hold."""
    fields = QgsFields()
    for name, kind in result.fields.items():
        fields.append(QgsField(name, _FIELD_TYPES[kind]))
    for name, new_name in result.carried.items():
        field = source.definitions[name]
        field = QgsField(name, _FIELD_TYPES[str]) if field.type() in _NESTED_TYPES else QgsField(field)
        field.setName(new_name)
        fields.append(field)
    return fields
