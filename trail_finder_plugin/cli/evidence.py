"""`trail-finder evidence`."""

from argparse import Namespace

from ..core.imagery.coverage import Extent
from ..core.outputs import check_outputs
from ..core.settings import SHIPPED_TRAIL_MODELS
from ..core.workflows.evidence import map_evidence
from .console import console_progress
from .imagery import open_imagery
from .vector_files import check_format, write_layer


def run(arguments: Namespace) -> int:
    rasters = {name: path for name in ("output", "direction", "textons") if (path := getattr(arguments, name))}
    check_format(arguments.superpixels)
    mosaic = open_imagery(arguments)
    check_outputs([*rasters.values(), arguments.superpixels], [*mosaic.paths, arguments.model])
    extent = arguments.extent and Extent(tuple(arguments.extent), mosaic.first.crs)
    model = arguments.model or SHIPPED_TRAIL_MODELS[arguments.recipe]
    with console_progress("Mapping") as progress:
        superpixels = map_evidence(mosaic, model, rasters, progress, extent, bool(arguments.superpixels))
    write_layer(arguments.superpixels, superpixels)
    return 0
