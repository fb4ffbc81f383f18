"""trailfinder:detectstructures"""

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
)

from ..trail_finder_plugin.core.settings import DEFAULT_INFERENCE, DEFAULT_STRUCTURE_MODEL, Inference
from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.styles import style_on_load, style_probability, style_structures
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import POLYGON_LAYER, STRUCTURES, Values, is_given
from .imagery_base import ImageryAlgorithm


class DetectStructures(ImageryAlgorithm):
    subject = STRUCTURES

    def name(self) -> str:
        return "detectstructures"

    def displayName(self) -> str:
        return tr("Detect structures")

    def tags(self) -> list[str]:
        return tr("building,hut,house,farm,settlement,man-made,drf").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Outlines the built sites in orthoimagery: huts, farms and settlements.\n"
            "The polygons are made of whole squares, 8 m across with the shipped model. They show where buildings "
            "stand, and are not their footprints. Roads do not count as structures."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_imagery()
        self.add_extent()
        self.add_model_file()
        self.add(
            QgsProcessingParameterNumber(
                "THRESHOLD", tr("Probability threshold"), Qgis.ProcessingNumberParameterType.Double, None, True, 0, 1
            ),
            tr("Lower finds more structures, and more that are not. Without it, the model's own."),
            advanced=True,
        )
        self.add_choice(
            "INFERENCE",
            tr("Inference"),
            [tr("Loopy belief propagation"), tr("Generalised belief propagation"), tr("Gibbs sampling")],
            list(Inference).index(DEFAULT_INFERENCE),
            tr("How the probabilities are found. The last two are much slower."),
        )
        help_text = tr("One polygon per built site, with its mean probability and its area.")
        self.add_sink("OUTPUT", tr("Structures"), POLYGON_LAYER, help_text)
        self.add(
            QgsProcessingParameterRasterDestination("PROBABILITY", tr("Structure probability"), None, True, False),
            tr("The probability of a structure in each square."),
        )

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.detect_structures import detect_structures
        from ..trail_finder_plugin.qgis_support.sinks import write_sink

        mosaic = self.open_imagery(parameters, context, feedback)
        model = self.parameterAsFile(parameters, "MODEL", context) or str(DEFAULT_STRUCTURE_MODEL)
        extent = self.extent(parameters, context, mosaic)
        threshold = (
            self.parameterAsDouble(parameters, "THRESHOLD", context) if is_given(parameters, "THRESHOLD") else None
        )
        inference = list(Inference)[self.parameterAsEnum(parameters, "INFERENCE", context)]
        self.check_outputs(parameters, context, [*mosaic.paths, model])
        raster = self.parameterAsOutputLayer(parameters, "PROBABILITY", context)

        polygons = run_in_worker(
            lambda progress: detect_structures(mosaic, progress, model, raster, extent, threshold, inference), feedback
        )
        results = write_sink(self, parameters, "OUTPUT", context, polygons, style=style_structures)
        style_on_load(context, raster, style_probability)
        return results | ({"PROBABILITY": raster} if raster else {})
