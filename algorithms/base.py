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
    QgsProcessingParameterDistance,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFileDestination,
    QgsVariantUtils,
)
from qgis.PyQt.QtCore import QCoreApplication
from qgis.PyQt.QtGui import QIcon

from ..trail_finder_plugin.core.errors import CancelledError, TrailFinderError
from ..trail_finder_plugin.core.settings import RESOURCES
from ..trail_finder_plugin.qgis_support.dependencies import missing_packages

if TYPE_CHECKING:
    from ..trail_finder_plugin.qgis_support.sources import SourceLayer

TRAILS, STRUCTURES = "trails", "structures"
Values = dict[str, Any]


def tr(text: str) -> str:
    return QCoreApplication.translate("TrailFinder", text)


def icon() -> QIcon:
    return QIcon(str(RESOURCES / "icon.svg"))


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
        return {TRAILS: tr("Trails"), STRUCTURES: tr("Structures")}[self.subject]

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
        from ..trail_finder_plugin.core.outputs import check_outputs
        from ..trail_finder_plugin.qgis_support.destinations import output_target

        outputs = self.destinationParameterDefinitions()
        check_outputs((output_target(output, parameters.get(output.name()), context) for output in outputs), inputs)

    def add_choice(self, name: str, title: str, options: list[str], default: int, help_text: str) -> None:
        self.add(QgsProcessingParameterEnum(name, title, options, False, default), help_text, advanced=True)

    def add_distance(self, name: str, title: str, default_m: float, help_text: str) -> None:
        parameter = QgsProcessingParameterDistance(name, title, default_m, minValue=0)
        parameter.setDefaultUnit(Qgis.DistanceUnit.Meters)
        self.add(parameter, help_text)

    def add_report(self, help_text: str) -> None:
        self.add(
            QgsProcessingParameterFileDestination("REPORT", tr("Report"), tr("HTML files (*.html)"), None, True),
            help_text,
        )

    def add_polygons(self, name: str, title: str, help_text: str, optional: bool = False) -> None:
        kinds = [Qgis.ProcessingSourceType.VectorPolygon]
        self.add(QgsProcessingParameterFeatureSource(name, title, kinds, optional=optional), help_text)

    def polygons(self, parameters: Values, name: str, context: QgsProcessingContext) -> "SourceLayer":
        from ..trail_finder_plugin.core.vectors.layers import POLYGONS
        from ..trail_finder_plugin.qgis_support.sources import read_source

        return read_source(self, parameters, name, context, POLYGONS)

    def area(self, parameters: Values, context: QgsProcessingContext) -> "SourceLayer | None":
        return self.polygons(parameters, "AREA", context) if is_given(parameters, "AREA") else None
