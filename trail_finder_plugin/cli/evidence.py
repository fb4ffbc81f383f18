"""`trail-finder evidence`."""

from argparse import Namespace
from pathlib import Path

from ..core.imagery.coverage import Extent
from ..core.imagery.mosaic import open_mosaic
from ..core.outputs import check_outputs
from ..core.settings import SHIPPED_TRAIL_MODELS
from ..core.workflows.evidence import map_evidence
from .console import console_progress
from .vector_files import check_format, write_layer


def run(arguments: Namespace) -> int:
    rasters = {name: path for name in ("output", "direction", "textons") if (path := getattr(arguments, name))}
    polygons = [arguments.superpixels] if arguments.superpixels else []
    for path in polygons:
        check_format(path)
    mosaic = open_mosaic(dict.fromkeys(arguments.images), arguments.folder)
    check_outputs([*rasters.values(), *polygons], [*mosaic.paths, arguments.model])
    extent = arguments.extent and Extent(tuple(arguments.extent), mosaic.first.crs)
    model = arguments.model or SHIPPED_TRAIL_MODELS[arguments.recipe]
    with console_progress("Mapping") as progress:
        superpixels = map_evidence(mosaic, model, rasters, progress, extent, bool(polygons))
    for path in polygons:
        write_layer(Path(path), superpixels)
    return 0
