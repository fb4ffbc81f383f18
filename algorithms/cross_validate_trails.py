"""trailfinder:crossvalidatetrails"""

from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.styles import style_scores
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import LINE_LAYER, TRACKS, Values
from .imagery_base import ImageryAlgorithm


class CrossValidateTrails(ImageryAlgorithm):
    subject = TRACKS

    def name(self) -> str:
        return "crossvalidatetrails"

    def displayName(self) -> str:
        return tr("Cross-validate trails")

    def tags(self) -> list[str]:
        return tr("gps,fold,accuracy,test,hausdorff,report").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Measures how well a model that learns from your tracks does on ground that it has not seen.\n"
            "The tracks are cut into pieces and dealt into folds that share no ground. Each fold is traced by a "
            "model that learned from the others, and by the shipped model."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_lessons()
        self.add_splitting(advanced="SIZE")
        self.add_threshold()
        self.add_sink(
            "OUTPUT",
            tr("Cross-validated lines"),
            LINE_LAYER,
            tr("The line traced for each piece, with its fold and scores."),
        )
        self.add_report(tr("The figures for each method with their 95% intervals, and maps of the worst cases."))
        self.add_summary()

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.cross_validate import cross_validate
        from ..trail_finder_plugin.qgis_support.sinks import write_sink

        mosaic, tracks = self.open_imagery(parameters, context, feedback), self.tracks(parameters, context, feedback)
        recipe, (size, folds) = self.recipe(parameters, context), self.splitting(parameters, context)
        threshold = self.parameterAsDouble(parameters, "THRESHOLD", context)
        self.check_outputs(parameters, context, [*mosaic.paths, tracks.file])
        report = self.report(parameters, context)
        validation = run_in_worker(
            lambda progress: cross_validate(mosaic, tracks, progress, recipe, folds, size, threshold, report), feedback
        )
        return {
            **write_sink(self, parameters, "OUTPUT", context, validation.lines, tracks, style_scores(threshold)),
            "REPORT": report,
            "MEDIAN": validation.summary.median_m,
            "MEAN": validation.summary.mean_m,
            "SUCCESS_RATE": validation.summary.success_rate,
        }
