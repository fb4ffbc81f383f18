"""`trail-finder evaluate`."""

from argparse import Namespace
from pathlib import Path

from ..core.outputs import check_outputs
from ..core.vectors.layers import LINES
from ..core.workflows.evaluate import evaluate_lines
from .console import console_progress
from .vector_files import check_format, read_layer, write_layer


def run(arguments: Namespace) -> int:
    check_format(arguments.output)
    check_outputs([arguments.output], [arguments.lines, *arguments.tracks])
    lines = read_layer(arguments.lines, LINES)
    tracks = [read_layer(source, LINES) for source in arguments.tracks]
    with console_progress("Scoring") as progress:
        evaluation = evaluate_lines(
            lines, tracks, progress, arguments.match_field, arguments.track_field, arguments.threshold
        )
    write_layer(Path(arguments.output), evaluation.lines, lines)
    return 1 if evaluation.unmatched else 0
