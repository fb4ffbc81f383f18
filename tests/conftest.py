import os
from types import SimpleNamespace

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PROJ_NETWORK"] = "OFF"

import numpy as np
import pytest
import shapely
from hypothesis import settings

from tests.helpers import gps_error, hamlet, meadow, on_map, write_gpx, write_raster, write_vector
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
def estate(tmp_path_factory):
    """Four winding trails on a photographic negative, where the shipped model is blind, and noisy GPX files of them."""
    folder, across = tmp_path_factory.mktemp("estate"), np.arange(30, 480, 3.0)
    trails = [np.column_stack([row + 30 * np.sin(across / 35 + row), across]) for row in (60, 190, 320, 450)]
    tracks = [on_map(trail + gps_error(len(trail), seed)) for seed, trail in enumerate(trails)]
    (folder / "walks").mkdir()
    for number, track in enumerate(tracks):
        write_gpx(folder / f"walks/{number}.gpx", [track])
    return SimpleNamespace(
        negative=write_raster(folder / "negative.tif", 255 - meadow(512, *trails)),
        trails=[on_map(trail) for trail in trails],
        tracks=[shapely.LineString(track) for track in tracks],
        folder=str(folder / "walks"),
    )


@pytest.fixture(scope="session")
def village(tmp_path_factory):
    folder, (bands, buildings) = tmp_path_factory.mktemp("village"), hamlet(seed=1)
    image, outlines = write_raster(folder / "village.tif", bands), write_vector(folder / "houses.gpkg", buildings)
    return SimpleNamespace(bands=bands, buildings=buildings, image=image, outlines=outlines)
