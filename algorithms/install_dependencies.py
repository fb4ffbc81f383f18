"""trailfinder:installdependencies"""

from qgis.core import Qgis, QgsProcessingContext, QgsProcessingFeedback, QgsProcessingOutputString

from ..trail_finder_plugin.core.progress import Progress
from ..trail_finder_plugin.qgis_support.dependencies import private_folder
from ..trail_finder_plugin.qgis_support.look import tr
from .base import SET_UP, Algorithm, Values


class InstallDependencies(Algorithm):
    subject = SET_UP

    def name(self) -> str:
        return "installdependencies"

    def displayName(self) -> str:
        return tr("Install dependencies")

    def tags(self) -> list[str]:
        return tr("pip,python,package,setup,missing").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Downloads the Python packages that Trail Finder needs and this QGIS lacks, from PyPI or the index "
            "that pip is set to use.\n"
            "They go into a folder of their own in your QGIS profile. Nothing that QGIS ships is changed or hidden, "
            "and a failure leaves everything as it was."
        )

    def flags(self) -> Qgis.ProcessingAlgorithmFlags:
        return (
            super().flags() & ~Qgis.ProcessingAlgorithmFlag.SupportsBatch | Qgis.ProcessingAlgorithmFlag.HideFromModeler
        )

    def canExecute(self) -> tuple[bool, str]:
        return True, ""

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.addOutput(QgsProcessingOutputString("INSTALLED", tr("Packages installed")))
        self.addOutput(QgsProcessingOutputString("FOLDER", tr("Their folder")))

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.qgis_support.installer import install_missing

        progress = Progress(
            lambda done: feedback.setProgress(100 * done), feedback.pushInfo, is_cancelled=feedback.isCanceled
        )
        installed = install_missing(progress)
        feedback.pushInfo(tr("Trail Finder has all the packages that it needs."))
        return {"INSTALLED": " ".join(installed), "FOLDER": str(private_folder())}
