"""The shipped models of the graphical modeler, as algorithms of our own provider."""

from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingModelAlgorithm
from qgis.PyQt.QtGui import QIcon

from ..trail_finder_plugin.core.errors import InputError
from ..trail_finder_plugin.qgis_support.dependencies import missing_message
from ..trail_finder_plugin.qgis_support.destinations import check_destinations
from ..trail_finder_plugin.qgis_support.look import icon, tr
from ..trail_finder_plugin.qgis_support.project_imagery import fill_in_imagery
from ..trail_finder_plugin.qgis_support.rasters import raster_sources

CHAIN_FILES = sorted(Path(__file__).parent.glob("*.model3"))


class Chain(QgsProcessingModelAlgorithm):
    """A model's name is its title. Ours go by their file's name instead, like the other algorithms."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self.link()

    def link(self) -> None:
        """Read the file. Its outputs appear only if its steps are in QGIS's registry by then."""
        self.fromFile(str(self._path))
        fill_in_imagery(self.parameterDefinition("INPUT"))
        for parameter in self.parameterDefinitions():
            parameter.setHelp(self.helpContent()[parameter.name()])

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

    def checkParameterValues(self, parameters: dict[str, Any], context: QgsProcessingContext) -> tuple[bool, str]:
        """Each step guards only its own inputs, and would write over those of another."""
        if message := missing_message():
            return False, message
        from ..trail_finder_plugin.qgis_support.sources import source_file

        inputs: list[str | None] = []
        for parameter in self.parameterDefinitions():
            if parameter.type() == "source":
                inputs.append(source_file(self, parameters, parameter.name(), context))
            elif parameter.type() == "multilayer":
                inputs += raster_sources(parameters.get(parameter.name()), context)[0]
        try:
            check_destinations(self, parameters, context, inputs)
        except InputError as error:
            return False, str(error)
        return super().checkParameterValues(parameters, context)

    def createInstance(self) -> "Chain":
        return Chain(self._path)
