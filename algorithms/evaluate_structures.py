"""trailfinder:evaluatestructures"""

from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from ..trail_finder_plugin.core.settings import DEFAULT_TOLERANCE_M
from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import STRUCTURES, Algorithm, Values


class EvaluateStructures(Algorithm):
    subject = STRUCTURES

    def name(self) -> str:
        return "evaluatestructures"

    def displayName(self) -> str:
        return tr("Evaluate structures")

    def tags(self) -> list[str]:
        return tr("building,accuracy,score,precision,recall,f1").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Scores detected structures against reference buildings.\n"
            "The detection rate is the share of buildings that are covered. Precision is the share of the detected "
            "area that is near a building. A false positive is a detection with no building near it."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_polygons("INPUT", tr("Detected structures"), tr("The output of Detect structures, or any polygons."))
        self.add_polygons("REFERENCE", tr("Reference buildings"), tr("The true outlines."))
        self.add_polygons(
            "AREA",
            tr("Area to score"),
            tr("Where the reference is complete and was searched. Without it, everywhere."),
            optional=True,
        )
        self.add_distance(
            "TOLERANCE", tr("Tolerance"), DEFAULT_TOLERANCE_M, tr("How far from a building a detection may lie.")
        )
        self.add_report(tr("The figures, with a map of the errors."))
        self.add_numbers(
            DETECTION_RATE=tr("Detection rate"),
            FALSE_POSITIVES=tr("False positives"),
            PRECISION=tr("Precision"),
            F1=tr("F1"),
        )

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.evaluate_structures import evaluate_structures

        detected, reference = (self.polygons(parameters, name, context) for name in ("INPUT", "REFERENCE"))
        area, tolerance = (
            self.optional_polygons(parameters, "AREA", context),
            self.parameterAsDouble(parameters, "TOLERANCE", context),
        )
        self.check_outputs(parameters, context, [detected.file, reference.file, area.file if area else None])
        report = self.report(parameters, context)

        score = run_in_worker(
            lambda progress: evaluate_structures(detected, reference, progress, area, tolerance, report), feedback
        )
        return {
            "DETECTION_RATE": score.detection_rate,
            "FALSE_POSITIVES": int(score.stray.sum()),
            "PRECISION": score.precision,
            "F1": score.f1,
            "REPORT": report,
        }
