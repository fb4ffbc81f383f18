"""Imagery from WMS, WMTS, XYZ and other services, fetched through QGIS's own providers as it is needed."""

import threading
from dataclasses import dataclass, field

import numpy as np
from qgis.core import (
    Qgis,
    QgsFeedback,
    QgsRasterBlockFeedback,
    QgsRasterDataProvider,
    QgsRasterLayer,
    QgsRectangle,
    QgsUnitTypes,
)
from qgis.PyQt.QtCore import Qt

from ..core.errors import CancelledError, DamagedImageError, InputError
from ..core.geodesy import ground_axes_m
from ..core.imagery.sheet import Sheet, too_coarse
from ..core.settings import MAX_PIXEL_M, MAX_SERVICE_KM2
from .rasters import crs_text

# A service has no pixels of its own. These are so fine that blocks of them can match the lattice anywhere.
_PIXEL_M = 0.0625


@dataclass(frozen=True, eq=False)
class ServiceSheet(Sheet):
    is_service = True

    provider: QgsRasterDataProvider
    job: QgsFeedback
    fetched_km2: list[float] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def name(self) -> str:
        return self.path

    def read(self, start: np.ndarray, shape: np.ndarray, factor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first, last = (self.corner + pixel * factor @ self.axes for pixel in (start, start + shape))
        with self.lock:
            self.fetched_km2.append(np.prod(ground_axes_m(first, self.axes, self.crs) * shape * factor) / 1e6)
            # Tiles are read with a halo, so each piece of ground is asked for nearly twice.
            if sum(self.fetched_km2) > 2 * MAX_SERVICE_KM2:
                raise InputError(
                    f"This needs over {MAX_SERVICE_KM2:g} km² of {self.name}, the limit for imagery from a service. "
                    "Do it in parts, or download the imagery."
                )
            provider = self.provider.clone()  # one for each thread
        feedback = QgsRasterBlockFeedback()
        self.job.canceled.connect(feedback.cancel, Qt.ConnectionType.DirectConnection)
        if self.job.isCanceled():
            raise CancelledError("Cancelled.")
        block = provider.block(1, QgsRectangle(*first, *last), int(shape[1]), int(shape[0]), feedback)
        if block is None or block.isEmpty() or feedback.errors():
            # Not the provider's own words, which hold the address and any key in it.
            raise DamagedImageError(f"The service {self.name} did not send its imagery. Check that QGIS can draw it.")
        argb = np.frombuffer(bytes(block.data()), np.uint32).reshape(shape)
        return np.array([(argb >> shift) & 255 for shift in (16, 8, 0)], np.float32), argb >> 24 == 255


def open_service(layer: QgsRasterLayer, job: QgsFeedback) -> ServiceSheet:
    """Cancelling `job` stops its downloads."""
    provider, crs = layer.dataProvider(), crs_text(layer.crs())
    if not layer.isValid() or crs is None:
        raise InputError(f"The layer {layer.name()} cannot be read. Check that QGIS can draw it.")
    if provider.dataType(1) not in (Qgis.DataType.ARGB32, Qgis.DataType.ARGB32_Premultiplied):
        raise InputError(f"The layer {layer.name()} is not a file or a map service. Export it as a GeoTIFF.")
    pixel = _PIXEL_M * QgsUnitTypes.fromUnitToUnitFactor(Qgis.DistanceUnit.Meters, layer.crs().mapUnits())
    # Web Mercator's metres are up to about twice the ground's.
    if (finest_m := min(provider.nativeResolutions(), default=0) * _PIXEL_M / pixel) > 2 * MAX_PIXEL_M:
        raise too_coarse(f"The layer {layer.name()}", finest_m)
    extent = layer.extent()
    return ServiceSheet(
        layer.name(),
        crs,
        np.array([extent.xMinimum(), extent.yMaximum()]),
        np.array([[0, -pixel], [pixel, 0]]),
        (int(extent.height() / pixel), int(extent.width() / pixel)),
        (1, 2, 3),
        "uint8",
        provider.clone(),
        job,
    )
