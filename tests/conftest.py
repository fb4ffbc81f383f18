import os
from types import SimpleNamespace

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PROJ_NETWORK"] = "OFF"

import pytest
import shapely
from hypothesis import settings

from tests.helpers import hamlet, write_raster, write_vector
from trail_finder_plugin.core.workflows.demo import generate_demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    """The demo scene, as arrays and as files."""
    folder, demo = tmp_path_factory.mktemp("scene"), generate_demo(640)
    bands, trail = demo.image.transpose(2, 0, 1), shapely.get_coordinates(demo.trail)
    return SimpleNamespace(
        bands=bands,
        trail=trail,
        ends=trail[[0, -1]],
        image=write_raster(folder / "scene.tif", bands),
        points=write_vector(folder / "points.gpkg", shapely.points(trail[[0, -1]]), route=["a", "a"], seq=[1, 2]),
        track=write_vector(folder / "track.gpkg", [demo.trail], route=["a"]),
    )


@pytest.fixture(scope="session")
def village(tmp_path_factory):
    folder, (bands, buildings) = tmp_path_factory.mktemp("village"), hamlet(seed=1)
    image, outlines = write_raster(folder / "village.tif", bands), write_vector(folder / "houses.gpkg", buildings)
    return SimpleNamespace(bands=bands, buildings=buildings, image=image, outlines=outlines)
