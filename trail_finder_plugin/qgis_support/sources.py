"""From QGIS's feature sources to the core's layers."""

from collections.abc import Sequence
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
    QgsProcessingFeatureSourceDefinition,
    QgsProviderRegistry,
    QgsVariantUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime

from ..core.errors import InputError
from ..core.outputs import LAYER_MARK
from ..core.settings import TRACK_SUFFIXES
from ..core.vectors.layers import (
    GUIDES,
    LINES,
    POINTS,
    Feature,
    Layer,
    choose_layers,
    geometry_from_wkb,
    merge_layers,
)
from ..core.vectors.tables import CSV_OPTIONS, checked_table, is_table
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
    value, layer = _underlying(algorithm, parameters, name, context)
    file, table = _location(layer)
    # QGIS opens only the first layer of a bare path, which in a GPX file is the waypoints; and a CSV as a plain table.
    if layer is not None and file and not table:
        kind, bare = _dimension(layer.wkbType()), Path(str(value)).resolve() == Path(file).resolve()
        wrong_kind = kind is not None and kind not in ((POINTS, LINES) if dimension == GUIDES else (dimension,))
        if wrong_kind or (bare and Path(file).suffix.lower() in TRACK_SUFFIXES):
            if not _is_narrowed(parameters[name]):
                return read_file(file, dimension)
            if wrong_kind:
                raise InputError(
                    f"To use only some features of {file}, add the right layer of it to the project first."
                )
    return _merged(
        f"The layer {source.sourceName()}", [_read(source)], source_file(algorithm, parameters, name, context)
    )


def source_file(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], name: str, context: QgsProcessingContext
) -> str:
    """The file and the layer in it that a feature source parameter reads; empty if it is not in a file."""
    layer = _underlying(algorithm, parameters, name, context)[1]
    file, table = _location(layer)
    if layer is not None and file.lower().endswith(".gpkg") and not table:
        table = layer.dataProvider().subLayers()[0].split(QgsDataProvider.sublayerSeparator())[1]
    return file and file + LAYER_MARK + table


def _underlying(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], name: str, context: QgsProcessingContext
) -> tuple[Any, QgsVectorLayer | None]:
    """The value and its layer, without any selection or filter, behind which QGIS does not look."""
    if isinstance(value := parameters.get(name), QgsProcessingFeatureSourceDefinition):
        value = value.source.value(context.expressionContext())[0]
    return value, algorithm.parameterAsVectorLayer({**parameters, name: value}, name, context)


def _location(layer: QgsVectorLayer | None) -> tuple[str, str]:
    uri = {} if layer is None else QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return uri.get("path") or "", uri.get("layerName") or ""


def _is_narrowed(value: Any) -> bool:
    return isinstance(value, QgsProcessingFeatureSourceDefinition) and bool(
        value.selectedFeaturesOnly or value.featureLimit >= 0 or value.filterExpression
    )


def read_file(source: str, dimension: int) -> SourceLayer:
    """Read the points, lines or polygons of `path`, or of `path|layername=NAME`."""
    file, _, name = source.partition(LAYER_MARK)

    def opened(suffix: str) -> QgsVectorLayer:
        layer = QgsVectorLayer(file + suffix, "", "ogr", QgsVectorLayer.LayerOptions(loadDefaultStyle=False))
        if not layer.isValid():
            raise InputError(f"The file {file} cannot be read: it is missing, damaged, or not a vector file.")
        return layer

    if is_table(file):
        table = opened("".join(f"|option:{key}={value}" for key, value in CSV_OPTIONS.items()))
        return _merged(f"The file {file}", [checked_table(file, _read(table), table.isSpatial())], file)
    found = [] if name else QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(file)
    kinds = [(it.name(), _dimension(it.wkbType())) for it in found]
    layers: list[SourceLayer] = []
    for names in choose_layers(file, kinds, dimension) if kinds else [[name]]:
        layers = [_read(opened(each and LAYER_MARK + each)) for each in names] or layers
        if any(layer.features for layer in layers):
            break
    return _merged(f"The file {file}", layers, source)


def _dimension(kind: Qgis.WkbType) -> int | None:
    geometry = QgsWkbTypes.geometryType(kind)
    return None if geometry == Qgis.GeometryType.Unknown else int(geometry)


def _merged(name: str, layers: Sequence[SourceLayer], file: str) -> SourceLayer:
    return SourceLayer(
        **vars(merge_layers(name, layers)),
        originals=[feature for each in layers for feature in each.originals],
        definitions={name: field for each in layers for name, field in each.definitions.items()},
        file=file,
    )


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
