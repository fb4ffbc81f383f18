"""From QGIS's feature sources to the core's layers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsDataProvider,
    QgsExpression,
    QgsExpressionContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsField,
    QgsGeometry,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsVariantUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime

from ..core.errors import InputError
from ..core.outputs import LAYER_MARK
from ..core.vectors.layers import FOLDERED_SUFFIXES, Feature, Layer, choose_layers, geometry_from_wkb, merge_layers
from .rasters import crs_text


@dataclass(frozen=True)
class SourceLayer(Layer):
    """A layer with what it was made from, so that attributes are carried over untouched."""

    originals: list[QgsFeature]
    definitions: dict[str, QgsField]
    file: str = ""

    def evaluate(self, text: str, context: QgsExpressionContext) -> list[Any] | None:
        """The value of an expression, or of a bare field name, for each feature; None for no expression."""
        if not text.strip():
            return None
        if text in self.fields:
            return self.column(text)
        expression = QgsExpression(text)
        if expression.hasParserError():
            raise InputError(f"The expression {text} is not valid: {expression.parserErrorString()}")
        values = []
        for feature in self.originals:
            context.setFeature(feature)
            context.setFields(feature.fields())
            values.append(_to_python(expression.evaluate(context)))
            if expression.hasEvalError():
                raise InputError(f"The expression {text} fails on {self.name}: {expression.evalErrorString()}")
        return values


def read_source(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    name: str,
    context: QgsProcessingContext,
    dimension: int,
) -> SourceLayer:
    """Read the points, lines or polygons of a feature source parameter."""
    source = algorithm.parameterAsSource(parameters, name, context)
    if source is None:
        raise InputError(algorithm.invalidSourceError(parameters, name))
    layer = algorithm.parameterAsVectorLayer(parameters, name, context)
    uri = {} if layer is None else QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    file, table = uri.get("path") or "", uri.get("layerName") or ""
    parts: list[QgsFeatureSource] = [source]
    # QGIS opens only the first layer of a bare path, which in a GPX file is the waypoints.
    if file and not table:
        wrong_kind = layer.geometryType() not in (Qgis.GeometryType(dimension), Qgis.GeometryType.Unknown)
        if wrong_kind or (str(parameters[name]) == file and Path(file).suffix.lower() in FOLDERED_SUFFIXES):
            parts = _suitable_layers(file, dimension)
        elif file.lower().endswith(".gpkg"):
            table = layer.dataProvider().subLayers()[0].split(QgsDataProvider.sublayerSeparator())[1]
    layers = [_read(part) for part in parts]
    return SourceLayer(
        **vars(merge_layers(f"The layer {source.sourceName()}", layers)),
        originals=[feature for each in layers for feature in each.originals],
        definitions={name: field for each in layers for name, field in each.definitions.items()},
        file=file and file + LAYER_MARK + table,
    )


def _suitable_layers(file: str, dimension: int) -> list[QgsVectorLayer]:
    kinds = (Qgis.GeometryType(dimension), Qgis.GeometryType.Unknown)
    layers = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(file)
    suitable = [layer.name() for layer in layers if QgsWkbTypes.geometryType(layer.wkbType()) in kinds]
    return [QgsVectorLayer(file + LAYER_MARK + name, name, "ogr") for name in choose_layers(file, suitable, dimension)]


def _read(source: QgsFeatureSource) -> SourceLayer:
    if isinstance(source, QgsProcessingFeatureSource):
        source.setInvalidGeometryCheck(Qgis.InvalidGeometryCheck.NoCheck)
    originals = list(source.getFeatures(QgsFeatureRequest()))
    names = source.fields().names()
    features = [
        Feature(
            geometry_from_wkb(_flat_wkb(original.geometry())), dict(zip(names, map(_to_python, original), strict=True))
        )
        for original in originals
    ]
    # A GeoPackage's row number is shown as a field, but is not an attribute.
    if all(
        feature.attributes.get("fid") == original.id() for feature, original in zip(features, originals, strict=True)
    ):
        names = [name for name in names if name != "fid"]
    definitions = {field.name(): QgsField(field) for field in source.fields()}
    return SourceLayer(source.sourceName(), crs_text(source.sourceCrs()), names, features, originals, definitions)


def _flat_wkb(geometry: QgsGeometry) -> bytes | None:
    if geometry.isNull():
        return None
    geometry.convertToStraightSegment()
    geometry.get().dropZValue()
    geometry.get().dropMValue()
    return bytes(geometry.asWkb())


def _to_python(value: Any) -> Any:
    if QgsVariantUtils.isNull(value):
        return None
    if isinstance(value, QDateTime | QTime):
        return value.toString(Qt.DateFormat.ISODateWithMs)
    return value.toString(Qt.DateFormat.ISODate) if isinstance(value, QDate) else value
