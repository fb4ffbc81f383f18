"""From the core's results to QGIS's feature sinks."""

import re
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsDataSourceUri,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType

from ..core.errors import InputError
from ..core.vectors.layers import ResultLayer
from .sources import SourceLayer

_NO_SOURCE = SourceLayer("", None, [], [], [], {})
_FIELD_TYPES = {int: QMetaType.Type.LongLong, float: QMetaType.Type.Double, str: QMetaType.Type.QString}


def output_file(value: Any, context: QgsProcessingContext) -> str | None:
    """The file that a destination would replace; None for temporary layers, database tables and appending."""
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = None if value.useRemapping() else value.sink
    if isinstance(value, QgsProperty):
        value = value.valueAsString(context.expressionContext())[0]
    if not value or value == QgsProcessing.TEMPORARY_OUTPUT or re.match(r"\w\w+:|/vsi", str(value)):
        return None
    return str(value)


def write_sink(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
    result: ResultLayer,
    source: SourceLayer = _NO_SOURCE,
) -> dict[str, str]:
    """Write a finished layer, and return its entry for the algorithm's results if the user asked for it."""
    fields = QgsFields()
    for field, kind in result.fields.items():
        fields.append(QgsField(field, _FIELD_TYPES[kind]))
    for field, new_name in result.carried.items():
        definition = QgsField(source.definitions[field])
        definition.setName(new_name)
        fields.append(definition)

    destination = {**parameters, name: _keeping_other_layers(parameters.get(name), context)}
    crs = QgsCoordinateReferenceSystem.fromWkt(result.crs)
    geometry_type = QgsWkbTypes.parseType(result.geometry_type)
    sink, identifier = algorithm.parameterAsSink(destination, name, context, fields, geometry_type, crs)
    if sink is None:
        return {}
    for row in result.rows:
        feature, geometry = QgsFeature(fields), QgsGeometry()
        if row.geometry is not None:
            geometry.fromWkb(row.geometry.wkb)
            if QgsWkbTypes.isMultiType(geometry_type):
                geometry.convertToMultiType()
        feature.setGeometry(geometry)
        carried = source.originals[row.source].attributeMap() if result.carried else {}
        feature.setAttributes([*(row.values[field] for field in result.fields), *map(carried.get, result.carried)])
        if not sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert):
            raise InputError(f"The output {identifier} cannot be written: {sink.lastError()}")
    if not sink.flushBuffer():
        raise InputError(f"The output {identifier} cannot be written: {sink.lastError()}")
    return {name: identifier}


def _keeping_other_layers(value: Any, context: QgsProcessingContext) -> Any:
    """Aim at one table of an existing GeoPackage, as QGIS would erase the whole file."""
    path = Path(output_file(value, context) or "")
    if path.suffix.lower() != ".gpkg" or not path.is_file() or not path.stat().st_size:
        return value
    table = QgsDataSourceUri()
    table.setDatabase(str(path))
    table.setDataSource("", path.stem, "geom")
    if not isinstance(value, QgsProcessingOutputLayerDefinition):
        return f"ogr:{table.uri()}"
    definition = QgsProcessingOutputLayerDefinition(value)
    definition.sink = QgsProperty.fromValue(f"ogr:{table.uri()}")
    return definition
