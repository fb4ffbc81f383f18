"""`trail-finder trace`."""

from argparse import Namespace
from pathlib import Path

from ..core.imagery.mosaic import open_mosaic
from ..core.outputs import check_outputs
from ..core.settings import SHIPPED_TRAIL_MODELS, Selection
from ..core.vectors.layers import POINTS
from ..core.workflows.trace import trace_routes
from .console import console_progress
from .vector_files import check_format, read_layer, write_layer


def run(arguments: Namespace) -> int:
    outputs = [path for path in (arguments.output, arguments.failed) if path is not None]
    for path in outputs:
        check_format(path)
    mosaic = open_mosaic(dict.fromkeys(arguments.images), arguments.folder)
    check_outputs(outputs, [*mosaic.paths, arguments.endpoints, arguments.model])
    points = read_layer(arguments.endpoints, POINTS)
    groups, orders = (
        points.column(points.require_field(field)) if field else None
        for field in (arguments.group_by, arguments.order_by)
    )
    with console_progress("Tracing") as progress:
        model, selection = arguments.model or SHIPPED_TRAIL_MODELS[arguments.recipe], Selection(arguments.selection)
        tracing = trace_routes(mosaic, points, progress, groups, orders, model, selection, arguments.seed)
    for path, layer in zip(outputs, (tracing.traced, tracing.failed), strict=False):
        write_layer(Path(path), layer, points)
    return 1 if tracing.failed.rows else 0
