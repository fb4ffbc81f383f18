"""trailfinder:evaluatetrails"""

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterField,
)

from ..trail_finder_plugin.core.settings import DEFAULT_DEVIATION_M
from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.styles import style_deviations, style_scores
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import LINE_LAYER, Algorithm, Values


class EvaluateTrails(Algorithm):
    def name(self) -> str:
        return "evaluatetrails"

    def displayName(self) -> str:
        return tr("Evaluate trails")

    def tags(self) -> list[str]:
        return tr("hausdorff,gps,gpx,track,accuracy,score,compare").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Scores lines against GPS tracks by Hausdorff distance: the farthest that either strays from the other, "
            "in metres on the ground.\n"
            "A track may be longer than the line, come in segments, loop, or run out and back. Each line is compared "
            "with the stretch between its ends that fits it best. A line with no track is kept, with the reason, "
            "and is left out of the overall figures."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_lines("INPUT", tr("Lines to score"), tr("Traced trails, or any other lines."))
        self.add_lines("TRACKS", tr("GPS tracks"), tr("The true lines: a GPX or KML file as it is, or any line layer."))
        self.add(
            QgsProcessingParameterField("MATCH_FIELD", tr("Match by field"), None, "INPUT", optional=True),
            tr(
                "Compare each line with the tracks that have the same value. Without it, lines are matched by location."
            ),
        )
        self.add(
            QgsProcessingParameterField(
                "TRACK_FIELD", tr("Matching field of the tracks"), None, "TRACKS", optional=True
            ),
            tr("Only needed if the tracks call that field something else, such as 'name' in a GPX file."),
            advanced=True,
        )
        self.add_threshold()
        help_text = tr("A stretch of a line that is farther than this from its track is a deviation.")
        self.add_distance("TOLERANCE", tr("Tolerance for deviations"), DEFAULT_DEVIATION_M, help_text)
        help_text = tr(
            "Every input line, with its Hausdorff distance, mean offset, share within 10 m and length ratio."
        )
        self.add_sink("OUTPUT", tr("Scored lines"), LINE_LAYER, help_text)
        help_text = tr("The stretches beyond the tolerance, with their offset and length.")
        self.add_sink("DEVIATIONS", tr("Deviations"), LINE_LAYER, help_text, optional=True)
        self.add_report(tr("The figures with their 95% intervals, and maps of the worst cases."))
        self.add_summary()
        self.add_numbers(MATCHED_COUNT=tr("Lines matched"), UNMATCHED_COUNT=tr("Lines unmatched"))

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.evaluate import evaluate_lines
        from ..trail_finder_plugin.qgis_support.sinks import write_sink

        lines, tracks = (self.lines(parameters, name, context) for name in ("INPUT", "TRACKS"))
        match_field, track_field = (
            self.parameterAsString(parameters, name, context) for name in ("MATCH_FIELD", "TRACK_FIELD")
        )
        threshold, tolerance = (
            self.parameterAsDouble(parameters, name, context) for name in ("THRESHOLD", "TOLERANCE")
        )
        self.check_outputs(parameters, context, [lines.file, tracks.file])
        report = self.report(parameters, context)

        evaluation = run_in_worker(
            lambda progress: evaluate_lines(
                lines, [tracks], progress, match_field, track_field, threshold, tolerance, report
            ),
            feedback,
        )
        return {
            **write_sink(self, parameters, "OUTPUT", context, evaluation.lines, lines, style_scores(threshold)),
            **write_sink(self, parameters, "DEVIATIONS", context, evaluation.deviations, lines, style_deviations),
            "REPORT": report,
            "MEDIAN": evaluation.median_m,
            "MEAN": evaluation.mean_m,
            "SUCCESS_RATE": evaluation.success_rate,
            "MATCHED_COUNT": evaluation.matched,
            "UNMATCHED_COUNT": evaluation.unmatched,
        }
