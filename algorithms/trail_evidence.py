"""trailfinder:trailevidence"""

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterRasterDestination,
)

from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.styles import style_on_load, style_outlines, style_ratio
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import POLYGON_LAYER, Values, is_given
from .imagery_base import ImageryAlgorithm


class TrailEvidence(ImageryAlgorithm):
    def name(self) -> str:
        return "trailevidence"

    def displayName(self) -> str:
        return tr("Map trail evidence")

    def tags(self) -> list[str]:
        return tr("trail,likelihood,direction,texton,superpixel,probability").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Shows what a trail model sees: how much each place looks like a trail, and which way a trail there "
            "would run. Use it to find trails that you did not know of, or to see why a line went astray.\n"
            "In the direction picture, red runs north-south and cyan east-west; white has no preferred direction."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_imagery()
        self.add_extent()
        self.add_trail_model()
        self.add(
            QgsProcessingParameterRasterDestination("OUTPUT", tr("Trail likelihood ratio")),
            tr(
                "Band 1 is how many times more often this texture occurs on trails than off them. Band 2 is the "
                "direction, in degrees clockwise from grid north, and band 3 its concentration."
            ),
        )
        self.add(
            QgsProcessingParameterRasterDestination("DIRECTION", tr("Trail direction"), optional=True),
            tr("A picture of the direction as hue, and its concentration as saturation."),
        )
        self.add(
            QgsProcessingParameterRasterDestination("TEXTONS", tr("Textons"), optional=True, createByDefault=False),
            tr("The label of the texture at each cell."),
        )
        help_text = tr(
            "The regions of one texton, through which the tracer searches. They are many: set a small extent."
        )
        self.add_sink("SUPERPIXELS", tr("Superpixels"), POLYGON_LAYER, help_text, optional=True)

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.evidence import map_evidence
        from ..trail_finder_plugin.qgis_support.sinks import write_sink

        mosaic, model = self.open_imagery(parameters, context, feedback), self.trail_model(parameters, context)
        extent = self.extent(parameters, context, mosaic)
        self.check_outputs(parameters, context, [*mosaic.paths, model])
        names = ("OUTPUT", "DIRECTION", "TEXTONS")
        results = {name: path for name in names if (path := self.parameterAsOutputLayer(parameters, name, context))}
        rasters = {name.lower(): path for name, path in results.items()}
        polygons = is_given(parameters, "SUPERPIXELS")

        superpixels = run_in_worker(
            lambda progress: map_evidence(mosaic, model, rasters, progress, extent, polygons), feedback
        )
        results |= write_sink(self, parameters, "SUPERPIXELS", context, superpixels, style=style_outlines)
        style_on_load(context, results["OUTPUT"], style_ratio)
        return results
