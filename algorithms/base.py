"""What all the algorithms share. They import the core only when they run, so that QGIS starts quickly."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterDistance,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsVariantUtils,
)
from qgis.PyQt.QtGui import QIcon

from ..trail_finder_plugin.core.errors import CancelledError, TrailFinderError
from ..trail_finder_plugin.core.settings import DEFAULT_FOLDS, DEFAULT_PIECE_M, DEFAULT_THRESHOLD_M, MAX_FOLDS
from ..trail_finder_plugin.qgis_support.dependencies import missing_message
from ..trail_finder_plugin.qgis_support.destinations import check_destinations
from ..trail_finder_plugin.qgis_support.look import icon, tr
from ..trail_finder_plugin.qgis_support.worker import run_in_worker

if TYPE_CHECKING:
    from ..trail_finder_plugin.qgis_support.sources import SourceLayer

TRAILS, TRACKS, STRUCTURES, SET_UP = "trails", "tracks", "structures", "setup"
POINT_LAYER, LINE_LAYER = Qgis.ProcessingSourceType.VectorPoint, Qgis.ProcessingSourceType.VectorLine
POLYGON_LAYER = Qgis.ProcessingSourceType.VectorPolygon
Values = dict[str, Any]


def is_given(parameters: Values, name: str) -> bool:
    """An optional parameter can be left out, None, NULL or empty."""
    value = parameters.get(name)
    return value != "" if isinstance(value, str) else not QgsVariantUtils.isNull(value)


class Algorithm(QgsProcessingAlgorithm):
    subject = TRAILS

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        raise NotImplementedError

    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        ready, reason = self.canExecute()
        if not ready:
            raise QgsProcessingException(reason)
        try:
            results = self.execute(parameters, context, feedback)
            return {name: value for name, value in results.items() if value or name != "REPORT"}
        except CancelledError:
            return {}
        except TrailFinderError as error:
            raise QgsProcessingException(str(error)) from None

    def canExecute(self) -> tuple[bool, str]:
        return not (message := missing_message()), message

    def createInstance(self) -> "Algorithm":
        return type(self)()

    def icon(self) -> QIcon:
        return icon(self.subject)

    def group(self) -> str:
        names = {
            TRAILS: tr("Trails"),
            TRACKS: tr("GPS tracks and training"),
            STRUCTURES: tr("Structures"),
            SET_UP: tr("Set-up"),
        }
        return names[self.subject]

    def groupId(self) -> str:
        return self.subject

    def validateInputCrs(self, parameters: Values, context: QgsProcessingContext) -> bool:
        return True

    def add(self, parameter: QgsProcessingParameterDefinition, help_text: str, advanced: bool = False) -> None:
        parameter.setHelp(help_text)
        if advanced:
            parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
        self.addParameter(parameter)

    def check_outputs(self, parameters: Values, context: QgsProcessingContext, inputs: Iterable[str | None]) -> None:
        check_destinations(self, parameters, context, inputs)

    def add_choice(self, name: str, title: str, options: list[str], default: int, help_text: str) -> None:
        self.add(QgsProcessingParameterEnum(name, title, options, False, default), help_text, advanced=True)

    def add_distance(self, name: str, title: str, default_m: float, help_text: str, advanced: bool = False) -> None:
        parameter = QgsProcessingParameterDistance(name, title, default_m, minValue=0)
        parameter.setDefaultUnit(Qgis.DistanceUnit.Meters)
        self.add(parameter, help_text, advanced)

    def add_threshold(self) -> None:
        help_text = tr("A line succeeds if its Hausdorff distance is under this.")
        self.add_distance("THRESHOLD", tr("Success threshold"), DEFAULT_THRESHOLD_M, help_text)

    def add_splitting(self, advanced: str) -> None:
        """SIZE and FOLDS, of which one is advanced."""
        help_text = tr("Each piece of track fits a square with this side.")
        self.add_distance("SIZE", tr("Size of a piece"), DEFAULT_PIECE_M, help_text, advanced == "SIZE")
        folds = QgsProcessingParameterNumber(
            "FOLDS", tr("Folds"), defaultValue=DEFAULT_FOLDS, minValue=2, maxValue=MAX_FOLDS
        )
        self.add(folds, tr("The pieces are dealt into this many groups that share no ground."), advanced == "FOLDS")

    def splitting(self, parameters: Values, context: QgsProcessingContext) -> tuple[float, int]:
        return self.parameterAsDouble(parameters, "SIZE", context), self.parameterAsInt(parameters, "FOLDS", context)

    def add_lines(self, name: str, title: str, help_text: str) -> None:
        self.add(QgsProcessingParameterFeatureSource(name, title, [LINE_LAYER]), help_text)

    def add_sink(
        self,
        name: str,
        title: str,
        kind: Qgis.ProcessingSourceType,
        help_text: str,
        optional: bool = False,
        wanted: bool = False,
    ) -> None:
        """An optional sink is made by default only if it is `wanted`."""
        self.add(
            QgsProcessingParameterFeatureSink(name, title, kind, None, optional, wanted or not optional), help_text
        )

    def add_numbers(self, **titles: str) -> None:
        for name, title in titles.items():
            self.addOutput(QgsProcessingOutputNumber(name, title))

    def add_summary(self) -> None:
        self.add_numbers(
            MEDIAN=tr("Median Hausdorff distance (m)"),
            MEAN=tr("Mean Hausdorff distance (m)"),
            SUCCESS_RATE=tr("Share of the scored lines under the threshold"),
        )

    def report(self, parameters: Values, context: QgsProcessingContext) -> str | None:
        return self.parameterAsFileOutput(parameters, "REPORT", context) or None

    def lines(self, parameters: Values, name: str, context: QgsProcessingContext) -> "SourceLayer":
        from ..trail_finder_plugin.core.vectors.layers import LINES
        from ..trail_finder_plugin.qgis_support.sources import read_source

        return read_source(self, parameters, name, context, LINES)

    def add_report(self, help_text: str) -> None:
        self.add(
            QgsProcessingParameterFileDestination("REPORT", tr("Report"), tr("HTML files (*.html)"), None, True),
            help_text,
        )

    def tracks(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> "SourceLayer":
        from ..trail_finder_plugin.core.vectors.cleaning import cleaned_if_recorded

        layer = self.lines(parameters, "TRACKS", context)
        return run_in_worker(lambda _: cleaned_if_recorded(layer, layer.file), feedback)

    def add_polygons(self, name: str, title: str, help_text: str, optional: bool = False) -> None:
        self.add(QgsProcessingParameterFeatureSource(name, title, [POLYGON_LAYER], optional=optional), help_text)

    def polygons(self, parameters: Values, name: str, context: QgsProcessingContext) -> "SourceLayer":
        from ..trail_finder_plugin.core.vectors.layers import POLYGONS
        from ..trail_finder_plugin.qgis_support.sources import read_source

        return read_source(self, parameters, name, context, POLYGONS)

    def optional_polygons(self, parameters: Values, name: str, context: QgsProcessingContext) -> "SourceLayer | None":
        return self.polygons(parameters, name, context) if is_given(parameters, name) else None
