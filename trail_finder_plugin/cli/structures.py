"""`trail-finder structures`."""

from argparse import Namespace

from ..core.imagery.coverage import Extent
from ..core.outputs import check_outputs
from ..core.settings import Inference
from ..core.workflows.detect_structures import detect_structures
from .console import console_progress
from .imagery import open_imagery
from .vector_files import check_format, write_layer


def run(arguments: Namespace) -> int:
    check_format(arguments.output)
    mosaic = open_imagery(arguments)
    check_outputs([arguments.output, arguments.probability], [*mosaic.paths, arguments.model])
    extent = arguments.extent and Extent(tuple(arguments.extent), mosaic.first.crs)
    with console_progress("Detecting") as progress:
        polygons = detect_structures(
            mosaic,
            progress,
            arguments.model,
            arguments.probability,
            extent,
            arguments.threshold,
            Inference(arguments.inference),
        )
    write_layer(arguments.output, polygons)
    return 0
