"""trailfinder:evaluatetrails"""

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
)

from ..trail_finder_plugin.core.settings import DEFAULT_THRESHOLD_M
from .base import Algorithm, Values, tr

_LINES = Qgis.ProcessingSourceType.VectorLine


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
        self.add(
            QgsProcessingParameterFeatureSource("INPUT", tr("Lines to score"), [_LINES]),
            tr("Traced trails, or any other lines."),
        )
        self.add(
            QgsProcessingParameterFeatureSource("TRACKS", tr("GPS tracks"), [_LINES]),
            tr("The true lines: a GPX or KML file as it is, or any line layer."),
        )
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
        self.add_distance(
            "THRESHOLD",
            tr("Success threshold"),
            DEFAULT_THRESHOLD_M,
            tr("A line succeeds if its Hausdorff distance is under this."),
        )
        self.add(
            QgsProcessingParameterFeatureSink("OUTPUT", tr("Scored lines"), _LINES),
            tr("Every input line, with its Hausdorff distance, mean offset, share within 10 m and length ratio."),
        )
        self.addOutput(QgsProcessingOutputNumber("MEDIAN", tr("Median Hausdorff distance (m)")))
        self.addOutput(QgsProcessingOutputNumber("MEAN", tr("Mean Hausdorff distance (m)")))
        self.addOutput(QgsProcessingOutputNumber("SUCCESS_RATE", tr("Share of matched lines under the threshold")))
        self.addOutput(QgsProcessingOutputNumber("MATCHED_COUNT", tr("Lines matched")))
        self.addOutput(QgsProcessingOutputNumber("UNMATCHED_COUNT", tr("Lines unmatched")))

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.vectors.layers import LINES
        from ..trail_finder_plugin.core.workflows.evaluate import evaluate_lines
        from ..trail_finder_plugin.qgis_support.sinks import write_sink
        from ..trail_finder_plugin.qgis_support.sources import read_source
        from ..trail_finder_plugin.qgis_support.worker import run_in_worker

        lines, tracks = (read_source(self, parameters, name, context, LINES) for name in ("INPUT", "TRACKS"))
        match_field = self.parameterAsString(parameters, "MATCH_FIELD", context)
        track_field = self.parameterAsString(parameters, "TRACK_FIELD", context)
        threshold = self.parameterAsDouble(parameters, "THRESHOLD", context)
        self.check_outputs(parameters, context, [lines.file, tracks.file])

        evaluation = run_in_worker(
            lambda progress: evaluate_lines(lines, [tracks], progress, match_field, track_field, threshold), feedback
        )
        return {
            **write_sink(self, parameters, "OUTPUT", context, evaluation.lines, lines),
            "MEDIAN": evaluation.median_m,
            "MEAN": evaluation.mean_m,
            "SUCCESS_RATE": evaluation.success_rate,
            "MATCHED_COUNT": evaluation.matched,
            "UNMATCHED_COUNT": evaluation.unmatched,
        }
