"""trailfinder:tracetrails"""

from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterExpression,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterPoint,
)

from ..trail_finder_plugin.core.errors import InputError
from ..trail_finder_plugin.core.settings import (
    DEFAULT_AVOIDANCE,
    DEFAULT_SEED,
    DEFAULT_SELECTION,
    MAX_SEED,
    Avoidance,
    Selection,
)
from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.rasters import crs_of, crs_text, raster_sources
from ..trail_finder_plugin.qgis_support.styles import style_alternatives, style_failures, style_stretches, style_trails
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import LINE_LAYER, POINT_LAYER, Values, is_given
from .imagery_base import ImageryAlgorithm

if TYPE_CHECKING:
    from ..trail_finder_plugin.qgis_support.sources import SourceLayer

_CLICKS = ("START_POINT", "END_POINT")


class TraceTrails(ImageryAlgorithm):
    def name(self) -> str:
        return "tracetrails"

    def displayName(self) -> str:
        return tr("Trace trails")

    def tags(self) -> list[str]:
        return tr("trail,path,track,road,digitize,orthoimagery,aerial").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Follows the trail that the imagery shows between points, and draws it as a line.\n"
            "Click a start and an end, or give a layer of points. The first and last point of a route are its ends; "
            "any others are via points. Where a line takes a wrong turn, add a via point on the right trail. "
            "A layer of lines is taken as rough sketches of the way.\n"
            "Confidence is the share of a line that is expected to be within 10 m of the true trail.\n"
            "A route that cannot be traced is logged and counted, and the others go on. "
            "Routes that are wholly off the imagery are skipped."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_imagery()
        self.add(
            QgsProcessingParameterFeatureSource(
                "ENDPOINTS", tr("Route points or sketches"), [POINT_LAYER, LINE_LAYER], optional=True
            ),
            tr("The ends and via points of the routes; or rough lines to follow, such as the routes of a GPX file."),
        )
        self.add(
            QgsProcessingParameterExpression("GROUP_EXPRESSION", tr("Group points by"), None, "ENDPOINTS", True),
            tr("Points with the same value form one route. Without it, all the points do."),
        )
        self.add(
            QgsProcessingParameterExpression("ORDER_EXPRESSION", tr("Order points by"), None, "ENDPOINTS", True),
            tr("The order of the points along a route; in text, 2 comes before 10. Without it, the layer's order."),
        )
        for name, title in zip(_CLICKS, (tr("Start point"), tr("End point")), strict=True):
            self.add(
                QgsProcessingParameterPoint(name, title, optional=True),
                tr("Click both ends of one trail on the map, instead of giving route points."),
            )
        self.add(
            QgsProcessingParameterMultipleLayers(
                "DEM", tr("Elevation model"), Qgis.ProcessingSourceType.Raster, optional=True
            ),
            tr("Makes steep short cuts unlikely, and adds each line's ascent and steepest grade. Finer is better."),
            advanced=True,
        )
        help_text = tr("Such as water, private land or structures. A route may leave one that holds one of its points.")
        self.add_polygons("AVOID", tr("Areas to avoid"), help_text, optional=True)
        self.add_choice(
            "AVOID_MODE",
            tr("Areas to avoid are"),
            [tr("A wall"), tr("A penalty")],
            list(Avoidance).index(DEFAULT_AVOIDANCE),
            tr("A wall is never crossed, and a route that it blocks fails. A penalty gives way if it has to."),
        )
        self.add_trail_model()
        self.add_choice(
            "SELECTION",
            tr("Selection"),
            [tr("Shortest path"), tr("QD-ML"), tr("QD-MAP")],
            list(Selection).index(DEFAULT_SELECTION),
            tr("Take the shortest path, the proposal that fits the image best (ML), or the most probable one (MAP)."),
        )
        self.add(
            QgsProcessingParameterNumber(
                "SEED", tr("Random seed"), defaultValue=DEFAULT_SEED, minValue=0, maxValue=MAX_SEED
            ),
            tr("The same input and seed give the same line."),
            advanced=True,
        )
        help_text = tr("One line per route, in the CRS of the points, with its length, confidence and sheets.")
        self.add_sink("OUTPUT", tr("Traced trails"), LINE_LAYER, help_text)
        help_text = tr("The same lines, cut into the parts where a trail was seen and those that are a guess.")
        self.add_sink("STRETCHES", tr("Seen and guessed stretches"), LINE_LAYER, help_text, optional=True)
        help_text = tr("Up to three runners-up for each route, where another trail is nearly as likely.")
        self.add_sink("ALTERNATIVES", tr("Alternatives"), LINE_LAYER, help_text, optional=True)
        help_text = tr("The points of each route that could not be traced, with the reason.")
        self.add_sink("FAILED", tr("Failed routes"), POINT_LAYER, help_text, optional=True)
        self.add_numbers(
            TRACED_COUNT=tr("Routes traced"),
            FAILED_COUNT=tr("Routes failed"),
            SKIPPED_COUNT=tr("Routes off the imagery"),
        )

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.imagery.terrain import open_terrain
        from ..trail_finder_plugin.core.vectors.layers import GUIDES
        from ..trail_finder_plugin.core.workflows.trace import trace_routes
        from ..trail_finder_plugin.qgis_support.sinks import write_sink
        from ..trail_finder_plugin.qgis_support.sources import read_source

        mosaic = self.open_imagery(parameters, context, feedback, tolerant=True)
        given = tuple(name for name in ("ENDPOINTS", *_CLICKS) if is_given(parameters, name))
        groups = orders = None
        if given == _CLICKS:
            points = self._clicked_points(parameters, context, mosaic.first.crs)
        elif given == ("ENDPOINTS",):
            points = read_source(self, parameters, "ENDPOINTS", context, GUIDES)
            scope = self.createExpressionContext(
                parameters, context, self.parameterAsSource(parameters, "ENDPOINTS", context)
            )
            # Read as strings, because parameterAsExpression turns a faulty expression into none.
            groups, orders = (
                points.evaluate(self.parameterAsString(parameters, name, context), scope)
                for name in ("GROUP_EXPRESSION", "ORDER_EXPRESSION")
            )
        else:
            raise InputError(tr("Give either a layer of route points, or both a start point and an end point."))
        model = self.trail_model(parameters, context)
        selection = list(Selection)[self.parameterAsEnum(parameters, "SELECTION", context)]
        seed = self.parameterAsInt(parameters, "SEED", context)
        dems, services = raster_sources(parameters.get("DEM"), context)
        if services:
            raise InputError(tr("The DEM {} is not a file. Export it as a GeoTIFF.").format(services[0].name()))
        avoid = self.optional_polygons(parameters, "AVOID", context)
        avoidance = list(Avoidance)[self.parameterAsEnum(parameters, "AVOID_MODE", context)]
        self.check_outputs(
            parameters, context, [*mosaic.paths, *dems, points.file, avoid.file if avoid else None, model]
        )
        extras = avoid, avoidance, is_given(parameters, "ALTERNATIVES")

        tracing = run_in_worker(
            lambda progress: trace_routes(
                mosaic, points, progress, groups, orders, model, selection, seed, open_terrain(dems), *extras
            ),
            feedback,
        )
        return {
            **write_sink(self, parameters, "OUTPUT", context, tracing.traced, points, style_trails),
            **write_sink(self, parameters, "STRETCHES", context, tracing.stretches, points, style_stretches),
            **write_sink(self, parameters, "ALTERNATIVES", context, tracing.alternatives, points, style_alternatives),
            **write_sink(self, parameters, "FAILED", context, tracing.failed, points, style_failures),
            "TRACED_COUNT": len(tracing.traced.rows),
            "FAILED_COUNT": len(tracing.failed.rows),
            "SKIPPED_COUNT": tracing.skipped,
        }

    def _clicked_points(self, parameters: Values, context: QgsProcessingContext, imagery_crs: str) -> "SourceLayer":
        """Points with no CRS of their own are in the project's, or failing that the imagery's."""
        import shapely

        from ..trail_finder_plugin.core.vectors.layers import Feature
        from ..trail_finder_plugin.qgis_support.sources import SourceLayer

        crs = self.parameterAsPointCrs(parameters, "START_POINT", context)
        if not crs.isValid():
            crs = crs_of(imagery_crs)
        clicks = (self.parameterAsPoint(parameters, name, context, crs) for name in _CLICKS)
        features = [Feature(shapely.Point(click.x(), click.y()), {}) for click in clicks]
        return SourceLayer(tr("The start point"), crs_text(crs), [], features, [], {})
