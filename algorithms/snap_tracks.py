"""trailfinder:snaptracks"""

from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from ..trail_finder_plugin.core.settings import DEFAULT_MAX_OFFSET_M, DEFAULT_TRAIL_MODEL
from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.styles import style_snapping, style_trails
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import LINE_LAYER, TRACKS, Values
from .imagery_base import ImageryAlgorithm


class SnapTracks(ImageryAlgorithm):
    subject = TRACKS

    def name(self) -> str:
        return "snaptracks"

    def displayName(self) -> str:
        return tr("Snap tracks to trails")

    def tags(self) -> list[str]:
        return tr("gps,align,conflate,correct,move,inventory").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Moves noisy GPS tracks or old map lines onto the trails that the imagery shows. Where no trail shows, "
            "a line stays as it was.\n"
            "Lines that shared a vertex still do."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_imagery()
        self.add_lines("TRACKS", tr("Tracks or map lines"), tr("A GPX or KML file as it is, or any line layer."))
        self.add_distance(
            "MAX_OFFSET", tr("Largest offset"), DEFAULT_MAX_OFFSET_M, tr("No point of a line moves farther than this.")
        )
        self.add_model_file()
        self.add_sink(
            "OUTPUT",
            tr("Snapped lines"),
            LINE_LAYER,
            tr("Every input line, with the lengths moved and kept, and its largest shift."),
        )
        self.add_sink(
            "STRETCHES",
            tr("Moved and kept stretches"),
            LINE_LAYER,
            tr("The same lines, cut where they change from moved to kept."),
            True,
        )
        self.add_numbers(
            MOVED_M=tr("Length moved (m)"), KEPT_M=tr("Length kept (m)"), MAX_SHIFT=tr("Largest shift (m)")
        )

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.snap import snap_tracks
        from ..trail_finder_plugin.qgis_support.sinks import write_sink

        mosaic, tracks = self.open_imagery(parameters, context, feedback), self.tracks(parameters, context, feedback)
        offset = self.parameterAsDouble(parameters, "MAX_OFFSET", context)
        model = self.parameterAsFile(parameters, "MODEL", context) or str(DEFAULT_TRAIL_MODEL)
        self.check_outputs(parameters, context, [*mosaic.paths, tracks.file, model])
        snapping = run_in_worker(lambda progress: snap_tracks(mosaic, tracks, progress, offset, model), feedback)
        return {
            **write_sink(self, parameters, "OUTPUT", context, snapping.lines, tracks, style_trails),
            **write_sink(self, parameters, "STRETCHES", context, snapping.stretches, tracks, style_snapping),
            "MOVED_M": snapping.moved_m,
            "KEPT_M": snapping.kept_m,
            "MAX_SHIFT": snapping.max_shift_m,
        }
