"""Opens the imagery that the arguments name."""

from argparse import Namespace

from ..core.imagery.mosaic import Mosaic
from ..core.imagery.opening import open_mosaic


def open_imagery(arguments: Namespace, tolerant: bool = False) -> Mosaic:
    return open_mosaic(
        dict.fromkeys(arguments.images), arguments.folder, arguments.crs, tolerant, dems=getattr(arguments, "dem", ())
    )
