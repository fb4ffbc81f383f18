"""The Processing provider."""

from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..trail_finder_plugin.qgis_support.look import icon
from .chains import CHAIN_FILES, Chain
from .cross_validate_trails import CrossValidateTrails
from .detect_structures import DetectStructures
from .evaluate_structures import EvaluateStructures
from .evaluate_trails import EvaluateTrails
from .import_tracks import ImportTracks
from .install_dependencies import InstallDependencies
from .snap_tracks import SnapTracks
from .split_tracks import SplitTracks
from .trace_trails import TraceTrails
from .trail_evidence import TrailEvidence
from .train_structure_model import TrainStructureModel
from .train_trail_model import TrainTrailModel

_ALGORITHMS = (
    TraceTrails,
    EvaluateTrails,
    TrailEvidence,
    ImportTracks,
    SplitTracks,
    SnapTracks,
    TrainTrailModel,
    CrossValidateTrails,
    DetectStructures,
    TrainStructureModel,
    EvaluateStructures,
    InstallDependencies,
)


class TrailFinderProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "trailfinder"

    def name(self) -> str:
        return "Trail Finder"

    def icon(self) -> QIcon:
        return icon()

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def load(self) -> bool:
        QgsApplication.processingRegistry().providerAdded.connect(self._link_chains)
        return super().load()

    def _link_chains(self) -> None:
        QgsApplication.processingRegistry().providerAdded.disconnect(self._link_chains)
        for algorithm in self.algorithms():
            if isinstance(algorithm, Chain):
                algorithm.link()

    def loadAlgorithms(self) -> None:
        for algorithm in _ALGORITHMS:
            self.addAlgorithm(algorithm())
        for path in CHAIN_FILES:
            self.addAlgorithm(Chain(path))
