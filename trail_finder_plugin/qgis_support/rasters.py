"""From the value of a multiple-raster parameter to the files that the core opens."""

from collections.abc import Iterator
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
)

from ..core.errors import InputError


def crs_text(crs: QgsCoordinateReferenceSystem) -> str | None:
    return crs.toWkt(Qgis.CrsWktVariant.Preferred) if crs.isValid() else None


def raster_files(value: Any, context: QgsProcessingContext) -> dict[str, str | None]:
    """Map each file to the CRS of its layer, if it is open as one.

    QGIS's own parameterAsLayerList would drop an unreadable file without a word.
    """
    return dict(_files(value, context))


def _files(value: Any, context: QgsProcessingContext) -> Iterator[tuple[str, str | None]]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _files(item, context)
    elif isinstance(value, QgsProcessingOutputLayerDefinition):
        yield from _files(value.sink, context)
    elif isinstance(value, QgsProperty):
        yield from _files(value.value(context.expressionContext())[0], context)
    elif isinstance(value, QgsMapLayer):
        if value.providerType() != "gdal":
            raise InputError(
                f"The layer {value.name()} is not a raster file. Export the area that you need as a GeoTIFF."
            )
        yield value.source(), crs_text(value.crs())
    elif value:
        layer = QgsProcessingUtils.mapLayerFromString(str(value), context, False, QgsProcessingUtils.LayerHint.Raster)
        yield from [(str(value), None)] if layer is None else _files(layer, context)
