"""`trail-finder train-structures`."""

from argparse import Namespace

from ..core.outputs import check_outputs
from ..core.settings import FieldKind
from ..core.vectors.layers import POLYGONS
from ..core.workflows.train_structures import train_structure_model
from .console import console_progress
from .imagery import open_imagery
from .vector_files import read_layer


def run(arguments: Namespace) -> int:
    mosaic = open_imagery(arguments)
    check_outputs([arguments.output, arguments.report], [*mosaic.paths, arguments.structures, arguments.area])
    structures, area = (
        read_layer(arguments.structures, POLYGONS),
        arguments.area and read_layer(arguments.area, POLYGONS),
    )
    with console_progress("Training") as progress:
        kind = FieldKind(arguments.kind)
        train_structure_model(
            mosaic, structures, arguments.output, progress, area, kind, arguments.features, arguments.report
        )
    return 0
