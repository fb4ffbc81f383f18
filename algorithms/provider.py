"""The Processing provider."""

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .base import icon
from .detect_structures import DetectStructures
from .evaluate_structures import EvaluateStructures
from .evaluate_trails import EvaluateTrails
from .trace_trails import TraceTrails
from .trail_evidence import TrailEvidence
from .train_structure_model import TrainStructureModel

_ALGORITHMS = (TraceTrails, EvaluateTrails, TrailEvidence, DetectStructures, TrainStructureModel, EvaluateStructures)


class TrailFinderProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "trailfinder"

    def name(self) -> str:
        return "Trail Finder"

    def icon(self) -> QIcon:
        return icon()

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def loadAlgorithms(self) -> None:
        for algorithm in _ALGORITHMS:
            self.addAlgorithm(algorithm())
