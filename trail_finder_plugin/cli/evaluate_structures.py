"""`trail-finder evaluate-structures`."""

from argparse import Namespace

from ..core.outputs import check_outputs
from ..core.vectors.layers import POLYGONS
from ..core.workflows.evaluate_structures import evaluate_structures
from .console import console_progress
from .vector_files import read_layer


def run(arguments: Namespace) -> int:
    sources = arguments.detections, arguments.reference, arguments.area
    check_outputs([arguments.report], sources)
    detections, reference, area = (source and read_layer(source, POLYGONS) for source in sources)
    with console_progress("Scoring") as progress:
        evaluate_structures(detections, reference, progress, area, arguments.tolerance, arguments.report)
    return 0
