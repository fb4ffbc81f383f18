"""`trail-finder split`."""

from argparse import Namespace

from ..core.outputs import check_outputs
from ..core.workflows.import_tracks import track_files
from ..core.workflows.split_tracks import split_tracks
from .console import console_progress
from .tracks import read_tracks
from .vector_files import check_format, write_layer


def run(arguments: Namespace) -> int:
    check_format(arguments.output, arguments.endpoints)
    check_outputs([arguments.output, arguments.endpoints], track_files(arguments.tracks))
    tracks = read_tracks(arguments.tracks)
    with console_progress("Splitting") as progress:
        pieces, ends = split_tracks(tracks, progress, arguments.size, arguments.folds)
    write_layer(arguments.output, pieces, tracks)
    write_layer(arguments.endpoints, ends, tracks)
    return 0
