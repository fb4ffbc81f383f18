"""`trail-finder evaluate`."""

from argparse import Namespace

from ..core.outputs import check_outputs
from ..core.vectors.layers import LINES
from ..core.workflows.evaluate import evaluate_lines
from ..core.workflows.import_tracks import track_files
from .console import console_progress
from .tracks import read_tracks
from .vector_files import check_format, read_layer, write_layer


def run(arguments: Namespace) -> int:
    check_format(arguments.output, arguments.deviations)
    outputs = arguments.output, arguments.deviations, arguments.report
    check_outputs(outputs, [arguments.lines, *track_files(arguments.tracks)])
    lines = read_layer(arguments.lines, LINES)
    tracks = [read_tracks([source], as_recorded=True) for source in arguments.tracks]
    matching = arguments.match_field, arguments.track_field
    with console_progress("Scoring") as progress:
        evaluation = evaluate_lines(
            lines, tracks, progress, *matching, arguments.threshold, arguments.tolerance, arguments.report
        )
    write_layer(arguments.output, evaluation.lines, lines)
    write_layer(arguments.deviations, evaluation.deviations, lines)
    return 1 if evaluation.unmatched else 0
