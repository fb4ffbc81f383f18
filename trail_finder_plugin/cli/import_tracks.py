"""`trail-finder import-tracks`."""

from argparse import Namespace

from ..core.outputs import check_outputs
from ..core.workflows.import_tracks import import_tracks, track_files
from .console import console_progress
from .vector_files import check_format, read_layer, write_layer


def run(arguments: Namespace) -> int:
    check_format(arguments.output)
    files = track_files(arguments.tracks)
    check_outputs([arguments.output], files)
    with console_progress("Importing") as progress:
        imported = import_tracks(files, read_layer, progress)
    write_layer(arguments.output, imported.tracks)
    return 1 if imported.refused else 0
