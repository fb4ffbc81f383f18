"""The shipped models of the graphical modeler, as algorithms of our own provider."""

from pathlib import Path

from qgis.core import QgsProcessingModelAlgorithm
from qgis.PyQt.QtGui import QIcon

from ..trail_finder_plugin.qgis_support.dependencies import missing_message
from ..trail_finder_plugin.qgis_support.look import icon, tr

CHAIN_FILES = sorted(Path(__file__).parent.glob("*.model3"))


class Chain(QgsProcessingModelAlgorithm):
    """A model's name is its title. Ours go by their file's name instead, like the other algorithms."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.fromFile(str(path))
        for output in self.destinationParameterDefinitions():
            output.setHelp(self.helpContent()[output.description()])

    def name(self) -> str:
        return self._path.stem.replace("_", "")

    def displayName(self) -> str:
        return tr(super().displayName())

    def group(self) -> str:
        return tr("Chains")

    def groupId(self) -> str:
        return "chains"

    def icon(self) -> QIcon:
        return icon()

    def tags(self) -> list[str]:
        return tr("model,workflow,trail,evaluate").split(",")

    def shortHelpString(self) -> str:
        return tr(self.helpContent()["ALG_DESC"])

    def canExecute(self) -> tuple[bool, str]:
        return not (message := missing_message()), message

    def createInstance(self) -> "Chain":
        return Chain(self._path)
