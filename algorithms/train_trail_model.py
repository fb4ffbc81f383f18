"""trailfinder:traintrailmodel"""

from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import TRACKS, Values
from .imagery_base import ImageryAlgorithm


class TrainTrailModel(ImageryAlgorithm):
    subject = TRACKS

    def name(self) -> str:
        return "traintrailmodel"

    def displayName(self) -> str:
        return tr("Train trail model")

    def tags(self) -> list[str]:
        return tr("gps,train,learn,adapt,infrared,terrain").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Learns what trails look like in your own imagery, from GPS tracks. Give the model to Trace trails.\n"
            "It needs 1 km of tracks on the imagery, and does better with 10 km. They need not cover every trail. "
            "The report says whether the new model beats the shipped one on tracks that were held back."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_lessons()
        self.add_model_output(tr("Trail model"))
        self.add_numbers(
            SUCCESS_RATE=tr("Share of held-back tracks that it traces"),
            SHIPPED_SUCCESS_RATE=tr("Share of them that the shipped model traces"),
        )

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.train_trails import train_trail_model

        mosaic, tracks = self.open_imagery(parameters, context, feedback), self.tracks(parameters, context, feedback)
        self.check_outputs(parameters, context, [*mosaic.paths, tracks.file])
        output, report = self.parameterAsFileOutput(parameters, "OUTPUT", context), self.report(parameters, context)
        recipe = self.recipe(parameters, context)
        training = run_in_worker(
            lambda progress: train_trail_model(mosaic, tracks, output, progress, recipe, report), feedback
        )
        return {
            "OUTPUT": output,
            "REPORT": report,
            "SUCCESS_RATE": training.success_rate,
            "SHIPPED_SUCCESS_RATE": training.shipped_success_rate,
        }
