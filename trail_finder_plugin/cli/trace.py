"""`trail-finder trace`."""

from argparse import Namespace
from pathlib import Path

from ..core.imagery.terrain import open_terrain
from ..core.outputs import check_outputs
from ..core.settings import SHIPPED_TRAIL_MODELS, Avoidance, Selection
from ..core.vectors.layers import GUIDES, POLYGONS
from ..core.workflows.trace import trace_routes
from .cluster import cluster_executor
from .console import console_progress
from .imagery import open_imagery
from .vector_files import check_format, read_layer, write_layer


def run(arguments: Namespace) -> int:
    outputs = arguments.output, arguments.failed, arguments.stretches, arguments.alternatives
    check_format(*outputs)
    mosaic, terrain = open_imagery(arguments, tolerant=True), open_terrain(dict.fromkeys(arguments.dem))
    check_outputs(outputs, [*mosaic.paths, *arguments.dem, arguments.endpoints, arguments.avoid, arguments.model])
    points, avoid = read_layer(arguments.endpoints, GUIDES), arguments.avoid and read_layer(arguments.avoid, POLYGONS)
    groups, orders = (
        points.column(points.require_field(field)) if field else None
        for field in (arguments.group_by, arguments.order_by)
    )
    journal = Path(f"{arguments.output}.resume")
    with cluster_executor(arguments.scheduler) as executor, console_progress("Tracing") as progress:
        tracing = trace_routes(
            mosaic,
            points,
            progress,
            groups,
            orders,
            arguments.model or SHIPPED_TRAIL_MODELS[arguments.recipe],
            Selection(arguments.selection),
            arguments.seed,
            terrain,
            avoid,
            Avoidance(arguments.avoid_mode),
            bool(arguments.alternatives),
            executor,
            journal,
        )
    layers = tracing.traced, tracing.failed, tracing.stretches, tracing.alternatives
    for path, layer in zip(outputs, layers, strict=True):
        write_layer(path, layer, points)
    journal.unlink()
    return 1 if tracing.failed.rows else 0
