"""trailfinder:splittracks"""

from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.styles import style_ends, style_tracks
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import LINE_LAYER, POINT_LAYER, TRACKS, Algorithm, Values


class SplitTracks(Algorithm):
    subject = TRACKS

    def name(self) -> str:
        return "splittracks"

    def displayName(self) -> str:
        return tr("Split tracks")

    def tags(self) -> list[str]:
        return tr("gps,cut,piece,endpoints,turnaround,fold").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Cuts tracks into pieces that can be traced from their two ends: each fits a square, and none turns "
            "around or closes a loop.\n"
            "Give the endpoints to Trace trails, grouped by 'route', and score the result against the pieces. "
            "Pieces with different values of 'fold' share no ground, so a model can learn from some and be tested "
            "on the others."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_lines("TRACKS", tr("GPS tracks"), tr("Imported tracks, or any other lines."))
        self.add_splitting(advanced="FOLDS")
        self.add_sink(
            "OUTPUT", tr("Pieces of track"), LINE_LAYER, tr("Numbered by 'route', with the attributes of their track.")
        )
        self.add_sink(
            "ENDPOINTS",
            tr("Ends of the pieces"),
            POINT_LAYER,
            tr("Two points for each piece, with its 'route'."),
            True,
            True,
        )

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.split_tracks import split_tracks
        from ..trail_finder_plugin.qgis_support.sinks import write_sink

        tracks, (size, folds) = self.tracks(parameters, context, feedback), self.splitting(parameters, context)
        self.check_outputs(parameters, context, [tracks.file])
        pieces, ends = run_in_worker(lambda progress: split_tracks(tracks, progress, size, folds), feedback)
        return {
            **write_sink(self, parameters, "OUTPUT", context, pieces, tracks, style_tracks),
            **write_sink(self, parameters, "ENDPOINTS", context, ends, tracks, style_ends),
        }
