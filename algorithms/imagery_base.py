"""What the algorithms that read imagery share."""

from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
)

from ..trail_finder_plugin.core.settings import DEFAULT_RECIPE, MODEL_EXTENSION, SHIPPED_TRAIL_MODELS
from ..trail_finder_plugin.qgis_support.rasters import crs_text, raster_files
from .base import Algorithm, Values, tr

if TYPE_CHECKING:
    from ..trail_finder_plugin.core.imagery.coverage import Extent
    from ..trail_finder_plugin.core.imagery.mosaic import Mosaic


def model_filter() -> str:
    return tr("Trail Finder models (*.{})").format(MODEL_EXTENSION)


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
            tr("Also use every sheet in this folder."),
            advanced=True,
        )

    def add_model_file(self) -> None:
        self.add(
            QgsProcessingParameterFile("MODEL", tr("Model file"), optional=True, fileFilter=model_filter()),
            tr("A model to use instead of the shipped one."),
            advanced=True,
        )

    def add_trail_model(self) -> None:
        self.add_choice(
            "RECIPE",
            tr("Shipped model"),
            list(SHIPPED_TRAIL_MODELS),
            list(SHIPPED_TRAIL_MODELS).index(DEFAULT_RECIPE),
            tr("'network' is faster and more accurate. 'paper' is the method of Predoehl, Morris and Barnard (2013)."),
        )
        self.add_model_file()

    def trail_model(self, parameters: Values, context: QgsProcessingContext) -> str:
        shipped = list(SHIPPED_TRAIL_MODELS.values())[self.parameterAsEnum(parameters, "RECIPE", context)]
        return self.parameterAsFile(parameters, "MODEL", context) or str(shipped)

    def checkParameterValues(self, parameters: Values, context: QgsProcessingContext) -> tuple[bool, str]:
        # The run names an unreadable sheet or model, and the cause; QGIS would only say "incorrect value".
        return super().checkParameterValues({**parameters, "INPUT": None, "MODEL": None}, context)

    def open_imagery(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> "Mosaic":
        from ..trail_finder_plugin.core.imagery.mosaic import open_mosaic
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

        box = self.parameterAsExtent(parameters, "EXTENT", context)
        if box.isNull():
            return None
        crs = crs_text(self.parameterAsExtentCrs(parameters, "EXTENT", context)) or mosaic.first.crs
        return Extent((box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()), crs)
