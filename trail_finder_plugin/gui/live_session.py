"""The line that is being traced with the map tool: its clicks, its finished legs, and the work still to come."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import cache
from typing import TYPE_CHECKING, Any

from qgis.core import QgsFeedback, QgsProcessingContext, QgsRasterLayer
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..core.errors import CancelledError, RouteError, TrailFinderError
from ..core.progress import Progress
from ..qgis_support.rasters import raster_sources
from .background import Background

if TYPE_CHECKING:
    from ..core.workflows.live import LiveTracer, Point, Stretch, View, Wire


class LiveSession(QObject):
    """Points are in `crs`. All its methods return at once."""

    changed = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, layers: Sequence[QgsRasterLayer], model: str, crs: str) -> None:
        super().__init__()
        self.crs, self.imagery = crs, layers[0].name() + ("…" if len(layers) > 1 else "")
        self.points: list[Point] = []
        self._legs: list[Future] = []
        self._background = Background()
        self._wire: Wire | None = None
        self._view: View = (0, 0, 0, 0)
        self._preparing: object = None
        files, services = raster_sources(list(layers), QgsProcessingContext())
        self._services, self._downloads = [], QgsFeedback()
        if services:
            from ..qgis_support.services import open_service

            self._services = [open_service(layer, self._downloads) for layer in services]

        @cache
        def tracer() -> "LiveTracer":
            # Even the imports take long enough to be felt.
            from ..core.imagery.opening import open_mosaic
            from ..core.workflows.live import LiveTracer

            return LiveTracer(open_mosaic(files, services=self._services), model, crs)

        self._tracer = tracer

    @property
    def is_busy(self) -> bool:
        return self._preparing is not None or not self.is_complete

    @property
    def is_complete(self) -> bool:
        return all(leg.done() and not leg.exception() for leg in self._legs)

    def stretches(self) -> list["Stretch"]:
        return [stretch for leg in self._legs if leg.done() and not leg.exception() for stretch in leg.result()]

    def preview(self, point: "Point") -> "list[Stretch] | None":
        ready = self._wire and self.points and self._wire.anchor == self.points[-1]
        return self._wire.to(point) if self._wire and ready and point != self.points[-1] else None

    def look_at(self, view: "View") -> None:
        self._view = view
        self._prepare()

    def add(self, point: "Point") -> None:
        if self.points and point == (start := self.points[-1]):
            return
        if self.points and (shown := self.preview(point)):
            self._legs.append(Future())
            self._legs[-1].set_result(shown)
        elif self.points:
            self._legs.append(self._submit(lambda it, progress: it.trace(start, point, progress), self._traced))
        self.points.append(point)
        self._prepare()

    def keep(self, count: int) -> None:
        """Forget all but the first `count` points."""
        del self.points[count:], self._legs[max(count - 1, 0) :]
        self._prepare()

    def close(self) -> None:
        self._background.close()
        self._downloads.cancel()

    def _prepare(self) -> None:
        view, anchor = self._view, self.points[-1] if self.points else None
        self._preparing = token = object()

        def prepared(future: Future) -> None:
            if self._preparing is token:
                self._preparing = None
                if not (error := future.exception()):
                    self._wire = future.result()
                elif self._explain(error) and anchor is not None:
                    self.keep(len(self.points) - 1)
                self.changed.emit()

        self._submit(
            lambda it, progress: it.prepare(view, anchor, progress), prepared, lambda: self._preparing is token
        )
        self.changed.emit()

    def _traced(self, leg: Future) -> None:
        if leg in self._legs and (error := leg.exception()):
            self.keep(self._legs.index(leg) + 1)
            self._explain(error)
        self.changed.emit()

    def _submit(
        self,
        job: Callable[["LiveTracer", Progress], Any],
        then: Callable[[Future], None],
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> Future:
        def run() -> Any:
            progress = Progress(is_cancelled=lambda: self._background.closed or not is_wanted())
            progress.check()
            for service in self._services:
                service.fetched_km2.clear()  # the limit is for one job, not for a day's work
            return job(self._tracer(), progress)

        return self._background.submit(run, then)

    def _explain(self, error: BaseException) -> bool:
        """Return whether the point is to blame."""
        if not isinstance(error, TrailFinderError):
            raise error
        if not isinstance(error, CancelledError):
            self.failed.emit(str(error))
        return isinstance(error, RouteError)
