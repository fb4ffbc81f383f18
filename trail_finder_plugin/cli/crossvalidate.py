"""`trail-finder crossvalidate`."""

from argparse import Namespace

from ..core.outputs import check_outputs
from ..core.workflows.cross_validate import cross_validate
from ..core.workflows.import_tracks import track_files
from .console import console_progress
from .imagery import open_imagery
from .tracks import read_tracks
from .vector_files import check_format, write_layer


def run(arguments: Namespace) -> int:
    check_format(arguments.output)
    mosaic = open_imagery(arguments)
    check_outputs([arguments.output, arguments.report], [*mosaic.paths, *track_files(arguments.tracks)])
    tracks = read_tracks(arguments.tracks)
    settings = arguments.recipe, arguments.folds, arguments.size, arguments.threshold
    with console_progress("Validating") as progress:
        validation = cross_validate(mosaic, tracks, progress, *settings, arguments.report)
    write_layer(arguments.output, validation.lines, tracks)
    return 0
