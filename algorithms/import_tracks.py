"""trailfinder:importtracks"""

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
)

from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.rasters import layers_or_paths
from ..trail_finder_plugin.qgis_support.styles import style_tracks
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import LINE_LAYER, TRACKS, Algorithm, Values


class ImportTracks(Algorithm):
    subject = TRACKS

    def name(self) -> str:
        return "importtracks"

    def displayName(self) -> str:
        return tr("Import GPS tracks")

    def tags(self) -> list[str]:
        return tr("gps,gpx,kml,kmz,clean,merge,folder").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Gathers the tracks and routes of GPX, KML and KMZ files into one layer of lines, with their file, name "
            "and date. Spikes and pauses are taken out, and a track is broken where recording stopped.\n"
            "A file that has no line is named in the log, and the others go on."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add(
            QgsProcessingParameterMultipleLayers(
                "FILES", tr("GPS files"), Qgis.ProcessingSourceType.File, optional=True
            ),
            tr("GPX, KML or KMZ files."),
        )
        self.add(
            QgsProcessingParameterFile(
                "FOLDER", tr("Folder of GPS files"), Qgis.ProcessingFileParameterBehavior.Folder, optional=True
            ),
            tr("Also import every such file in this folder and in its subfolders."),
        )
        self.add_sink(
            "OUTPUT",
            tr("Imported tracks"),
            LINE_LAYER,
            tr("One line for each unbroken stretch, in longitude and latitude."),
        )
        self.add_numbers(IMPORTED_COUNT=tr("Files imported"), FAILED_COUNT=tr("Files left out"))

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.import_tracks import import_tracks, track_files
        from ..trail_finder_plugin.qgis_support.sinks import write_sink
        from ..trail_finder_plugin.qgis_support.sources import read_file

        given = layers_or_paths([parameters.get("FILES"), self.parameterAsFile(parameters, "FOLDER", context)], context)
        files = track_files([it if isinstance(it, str) else it.source().partition("|")[0] for it in given])
        self.check_outputs(parameters, context, files)
        imported = run_in_worker(lambda progress: import_tracks(files, read_file, progress), feedback)
        return {
            **write_sink(self, parameters, "OUTPUT", context, imported.tracks, style=style_tracks),
            "IMPORTED_COUNT": imported.imported,
            "FAILED_COUNT": imported.refused,
        }
