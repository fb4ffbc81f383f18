"""Where the value of a destination parameter would really write."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingDestinationParameter,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsProperty,
    QgsVectorFileWriter,
)

from ..core.errors import InputError
from ..core.outputs import LAYER_MARK, check_outputs


def check_destinations(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    context: QgsProcessingContext,
    inputs: Iterable[str | None],
) -> None:
    outputs = algorithm.destinationParameterDefinitions()
    check_outputs((output_target(output, parameters.get(output.name()), context) for output in outputs), inputs)


def output_target(
    parameter: QgsProcessingDestinationParameter, value: Any, context: QgsProcessingContext
) -> str | None:
    """The file, or the layer of a file, that would be replaced; None for temporary layers, servers and appending."""
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = None if value.useRemapping() else value.sink
    if isinstance(value, QgsProperty):
        value = value.valueAsString(context.expressionContext())[0]
    text = str(value or "")
    if text.startswith("ogr:dbname"):
        table = QgsDataSourceUri(text.removeprefix("ogr:"))
        return table.database() + LAYER_MARK + table.table()
    if text in ("", QgsProcessing.TEMPORARY_OUTPUT) or re.match(r"\w\w+:|/vsi", text):
        return None
    if LAYER_MARK in text:
        if not text.partition(LAYER_MARK)[0].lower().endswith(".gpkg"):
            raise InputError(f"The output {text} names a layer, which only a GeoPackage can take.")
        return text
    # QGIS completes a name that lacks an extension.
    if isinstance(parameter, QgsProcessingParameterFeatureSink):
        return text if QgsVectorFileWriter.driverForExtension(Path(text).suffix) else f"{text}.gpkg"
    return text if Path(text).suffix else f"{text}.{parameter.defaultFileExtension()}"


def redirected(value: Any, destination: str, load: bool = True) -> Any:
    """The same value with another destination; without `load`, the layer is not added to the project."""
    if not isinstance(value, QgsProcessingOutputLayerDefinition):
        return destination
    definition = QgsProcessingOutputLayerDefinition(destination, value.destinationProject if load else None)
    definition.destinationName, definition.createOptions = value.destinationName, value.createOptions
    return definition


def geopackage_table(path: Path, name: str) -> str:
    table = QgsDataSourceUri()
    table.setDatabase(str(path))
    table.setDataSource("", name, "geom")
    return f"ogr:{table.uri()}"
