"""The plugin object: it registers the Processing provider."""

from collections.abc import Callable

from qgis.core import QgsApplication, QgsProcessingProvider


class TrailFinderPlugin:
    def __init__(self, make_provider: Callable[[], QgsProcessingProvider]) -> None:
        self._make_provider = make_provider
        self._provider: QgsProcessingProvider | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            self._provider = self._make_provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
