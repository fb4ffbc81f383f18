"""What all the algorithms share. They import the core only when they run, so that QGIS starts quickly."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
)
from qgis.PyQt.QtCore import QCoreApplication
from qgis.PyQt.QtGui import QIcon

from ..trail_finder_plugin.core.errors import CancelledError, TrailFinderError
from ..trail_finder_plugin.core.settings import DEFAULT_RECIPE, MODEL_EXTENSION, RESOURCES, SHIPPED_TRAIL_MODELS
from ..trail_finder_plugin.qgis_support.dependencies import missing_packages

if TYPE_CHECKING:
    from ..trail_finder_plugin.core.imagery.coverage import Extent
    from ..trail_finder_plugin.core.imagery.mosaic import Mosaic

Values = dict[str, Any]


def tr(text: str) -> str:
    return QCoreApplication.translate("TrailFinder", text)


def icon() -> QIcon:
    return QIcon(str(RESOURCES / "icon.svg"))


class Algorithm(QgsProcessingAlgorithm):
    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        raise NotImplementedError

    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        ready, reason = self.canExecute()
        if not ready:
            raise QgsProcessingException(reason)
        try:
            return self.execute(parameters, context, feedback)
        except CancelledError:
            return {}
        except TrailFinderError as error:
            raise QgsProcessingException(str(error)) from None

    def canExecute(self) -> tuple[bool, str]:
        missing = ", ".join(missing_packages())
        message = tr("Trail Finder needs these Python packages, which this QGIS lacks: {}.").format(missing)
        return not missing, message if missing else ""

    def createInstance(self) -> "Algorithm":
        return type(self)()

    def icon(self) -> QIcon:
        return icon()

    def group(self) -> str:
        return tr("Trails")

    def groupId(self) -> str:
        return "trails"

    def validateInputCrs(self, parameters: Values, context: QgsProcessingContext) -> bool:
        return True

    def add(self, parameter: QgsProcessingParameterDefinition, help_text: str, advanced: bool = False) -> None:
        parameter.setHelp(help_text)
        if advanced:
            parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
        self.addParameter(parameter)

    def check_outputs(self, parameters: Values, context: QgsProcessingContext, inputs: Iterable[str]) -> None:
        from ..trail_finder_plugin.core.outputs import check_outputs
        from ..trail_finder_plugin.qgis_support.sinks import output_file

        files = (
            output_file(parameters.get(output.name()), context) for output in self.destinationParameterDefinitions()
        )
        check_outputs(filter(None, files), filter(None, inputs))


class ImageryAlgorithm(Algorithm):
    """An algorithm whose INPUT is a list of sheets."""

    def add_imagery(self) -> None:
        self.add(
            QgsProcessingParameterMultipleLayers(
                "INPUT", tr("Imagery"), Qgis.ProcessingSourceType.Raster, optional=True
            ),
            tr("Sheets of orthoimagery, in grey or colour and in any CRS. They are read as one surface."),
        )
        self.add(
            QgsProcessingParameterFile(
                "FOLDER", tr("Folder of imagery"), Qgis.ProcessingFileParameterBehavior.Folder, optional=True
            ),
            tr("Also use every sheet in this folder and its subfolders."),
            advanced=True,
        )

    def add_model(self) -> None:
        file_filter = tr("Trail Finder models (*.{})").format(MODEL_EXTENSION)
        recipes = list(SHIPPED_TRAIL_MODELS)
        self.add(
            QgsProcessingParameterEnum("RECIPE", tr("Shipped model"), recipes, False, recipes.index(DEFAULT_RECIPE)),
            tr("'network' is faster and more accurate. 'paper' is the method of Predoehl, Morris and Barnard (2013)."),
            advanced=True,
        )
        self.add(
            QgsProcessingParameterFile("MODEL", tr("Model file"), optional=True, fileFilter=file_filter),
            tr("A model to use instead of the shipped one."),
            advanced=True,
        )

    def model_file(self, parameters: Values, context: QgsProcessingContext) -> str:
        shipped = list(SHIPPED_TRAIL_MODELS.values())[self.parameterAsEnum(parameters, "RECIPE", context)]
        return self.parameterAsFile(parameters, "MODEL", context) or str(shipped)

    def checkParameterValues(self, parameters: Values, context: QgsProcessingContext) -> tuple[bool, str]:
        # The run names an unreadable sheet or model, and the cause; QGIS would only say "incorrect value".
        return super().checkParameterValues({**parameters, "INPUT": None, "MODEL": None}, context)

    def open_imagery(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> "Mosaic":
        from ..trail_finder_plugin.core.imagery.mosaic import open_mosaic
        from ..trail_finder_plugin.qgis_support.rasters import raster_files
        from ..trail_finder_plugin.qgis_support.worker import run_in_worker

        images, folder = (
            raster_files(parameters.get("INPUT"), context),
            self.parameterAsFile(parameters, "FOLDER", context),
        )
        return run_in_worker(lambda _: open_mosaic(images, folder), feedback)

    def add_extent(self) -> None:
        self.add(
            QgsProcessingParameterExtent("EXTENT", tr("Extent"), optional=True),
            tr("Only this part of the imagery. Without it, all."),
        )

    def extent(self, parameters: Values, context: QgsProcessingContext, mosaic: "Mosaic") -> "Extent | None":
        from ..trail_finder_plugin.core.imagery.coverage import Extent
        from ..trail_finder_plugin.qgis_support.rasters import crs_text

        box = self.parameterAsExtent(parameters, "EXTENT", context)
        if box.isNull():
            return None
        crs = crs_text(self.parameterAsExtentCrs(parameters, "EXTENT", context)) or mosaic.first.crs
        return Extent((box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()), crs)
