"""A rasterio from pip has its own PROJ, which cannot read the proj.db that QGIS's environment points to."""

from pathlib import Path

import rasterio
from rasterio import _env


def use_own_data() -> None:
    """Point rasterio alone at the data that came with it. The environment, which QGIS needs, stays as it is."""
    if (own := Path(rasterio.__file__).with_name("proj_data")).is_dir():
        set_search_path = _env.set_proj_data_search_path
        set_search_path(str(own))
        # rasterio calls this again with the environment's path whenever it opens a file.
        _env.set_proj_data_search_path = lambda _: set_search_path(str(own))
