"""`trail-finder snap`."""

from argparse import Namespace

from ..core.outputs import check_outputs
from ..core.settings import DEFAULT_TRAIL_MODEL
from ..core.workflows.import_tracks import track_files
from ..core.workflows.snap import snap_tracks
from .console import console_progress
from .imagery import open_imagery
from .tracks import read_tracks
from .vector_files import check_format, write_layer


def run(arguments: Namespace) -> int:
    check_format(arguments.output, arguments.stretches)
    mosaic, model = open_imagery(arguments), arguments.model or str(DEFAULT_TRAIL_MODEL)
    check_outputs([arguments.output, arguments.stretches], [*mosaic.paths, *track_files(arguments.tracks), model])
    tracks = read_tracks(arguments.tracks)
    with console_progress("Snapping") as progress:
        snapping = snap_tracks(mosaic, tracks, progress, arguments.max_offset, model)
    write_layer(arguments.output, snapping.lines, tracks)
    write_layer(arguments.stretches, snapping.stretches, tracks)
    return 0
