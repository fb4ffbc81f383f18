"""From the value of a multiple-raster parameter to the files and services that it names."""

import re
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
    QgsRasterLayer,
)


def crs_text(crs: QgsCoordinateReferenceSystem) -> str | None:
    return crs.toWkt(Qgis.CrsWktVariant.Preferred) if crs.isValid() else None


def crs_of(text: str) -> QgsCoordinateReferenceSystem:
    """From WKT, or a code such as EPSG:4326."""
    return QgsCoordinateReferenceSystem(text if text.startswith("EPSG:") else f"WKT:{text}")


def raster_sources(value: Any, context: QgsProcessingContext) -> tuple[dict[str, str | None], list[QgsRasterLayer]]:
    """Each file with the CRS of its layer, if it is open as one; and the layers that come from services."""
    files: dict[str, str | None] = {}
    services = []
    for item in layers_or_paths(value, context):
        if isinstance(item, str):
            # Only QGIS understands the address of a service. A file it would open just to drop it if it is damaged.
            is_address = bool(re.search(r"(^|&)url=|^wms://", item))
            found = QgsProcessingUtils.mapLayerFromString(item, context, False, QgsProcessingUtils.LayerHint.Raster)
            if found is None and is_address:
                found = QgsRasterLayer(item.removeprefix("wms://"), "the service", "wms")
            item = item if found is None else found
        if isinstance(item, str):
            files[item] = None
        elif item.providerType() == "gdal":
            files[item.source()] = crs_text(item.crs())
        else:
            services.append(item)
    return files, services


def layers_or_paths(value: Any, context: QgsProcessingContext) -> Iterator[QgsMapLayer | str]:
    """The items of a list parameter. QGIS's own parameterAsLayerList would drop an unreadable file without a word."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from layers_or_paths(item, context)
    elif isinstance(value, QgsProcessingOutputLayerDefinition):
        yield from layers_or_paths(value.sink, context)
    elif isinstance(value, QgsProperty):
        yield from layers_or_paths(value.value(context.expressionContext())[0], context)
    elif isinstance(value, QgsMapLayer):
        yield value
    elif value:
        yield str(value)
