"""What the algorithms that read imagery share."""

from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMultipleLayers,
)

from ..trail_finder_plugin.core.settings import DEFAULT_RECIPE, SHIPPED_TRAIL_MODELS
from ..trail_finder_plugin.qgis_support.look import model_filter, tr
from ..trail_finder_plugin.qgis_support.project_imagery import fill_in_imagery
from ..trail_finder_plugin.qgis_support.rasters import crs_text, raster_sources
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import Algorithm, Values

if TYPE_CHECKING:
    from ..trail_finder_plugin.core.imagery.coverage import Extent
    from ..trail_finder_plugin.core.imagery.mosaic import Mosaic


class ImageryAlgorithm(Algorithm):
    """An algorithm whose INPUT is a list of sheets."""

    def add_imagery(self) -> None:
        sheets = QgsProcessingParameterMultipleLayers(
            "INPUT", tr("Imagery"), Qgis.ProcessingSourceType.Raster, optional=True
        )
        fill_in_imagery(sheets)
        self.add(
            sheets, tr("Sheets of orthoimagery in any CRS, which are read as one surface; or a WMS, WMTS or XYZ layer.")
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

    def add_recipe(self, title: str) -> None:
        self.add_choice(
            "RECIPE",
            title,
            list(SHIPPED_TRAIL_MODELS),
            list(SHIPPED_TRAIL_MODELS).index(DEFAULT_RECIPE),
            tr("'network' is faster and more accurate. 'paper' is the method of Predoehl, Morris and Barnard (2013)."),
        )

    def recipe(self, parameters: Values, context: QgsProcessingContext) -> str:
        return list(SHIPPED_TRAIL_MODELS)[self.parameterAsEnum(parameters, "RECIPE", context)]

    def add_trail_model(self) -> None:
        self.add_recipe(tr("Shipped model"))
        self.add_model_file()

    def trail_model(self, parameters: Values, context: QgsProcessingContext) -> str:
        shipped = SHIPPED_TRAIL_MODELS[self.recipe(parameters, context)]
        return self.parameterAsFile(parameters, "MODEL", context) or str(shipped)

    def add_lessons(self) -> None:
        self.add_imagery()
        self.add_lines(
            "TRACKS", tr("GPS tracks"), tr("Tracks or map lines of trails on the imagery. They may be some metres off.")
        )
        self.add_recipe(tr("Recipe"))

    def add_model_output(self, title: str) -> None:
        self.add(QgsProcessingParameterFileDestination("OUTPUT", title, model_filter()), tr("One self-contained file."))
        self.add_report(tr("How the model does on ground that was held back."))

    def checkParameterValues(self, parameters: Values, context: QgsProcessingContext) -> tuple[bool, str]:
        # The run names an unreadable sheet or model, and the cause; QGIS would only say "incorrect value".
        return super().checkParameterValues({**parameters, "INPUT": None, "DEM": None, "MODEL": None}, context)

    def open_imagery(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback, tolerant: bool = False
    ) -> "Mosaic":
        from ..trail_finder_plugin.core.imagery.opening import open_mosaic
        from ..trail_finder_plugin.qgis_support.services import open_service

        images, layers = raster_sources(parameters.get("INPUT"), context)
        folder, services = (
            self.parameterAsFile(parameters, "FOLDER", context),
            [open_service(it, feedback) for it in layers],
        )
        dems = raster_sources(parameters.get("DEM"), context)[0]
        return run_in_worker(lambda _: open_mosaic(images, folder, None, tolerant, services, dems), feedback)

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
