"""`trail-finder train`."""

from argparse import Namespace

from ..core.outputs import check_outputs
from ..core.workflows.import_tracks import track_files
from ..core.workflows.train_trails import train_trail_model
from .console import console_progress
from .imagery import open_imagery
from .tracks import read_tracks


def run(arguments: Namespace) -> int:
    mosaic = open_imagery(arguments)
    check_outputs([arguments.output, arguments.report], [*mosaic.paths, *track_files(arguments.tracks)])
    tracks = read_tracks(arguments.tracks)
    with console_progress("Training") as progress:
        train_trail_model(mosaic, tracks, arguments.output, progress, arguments.recipe, arguments.report)
    return 0
