import pytest
import rasterio
from qgis.core import QgsProcessingException, QgsRasterLayer

from tests.algorithms.layers import lines_of
from tests.helpers import CRS, hausdorff
from tests.tile_server import serving


def extent(corner, side):
    return f"{corner[0]},{corner[0] + side},{corner[1]},{corner[1] + side} [{CRS}]"


def test_only_the_ground_that_is_needed_is_fetched(run, scene, tmp_path):
    with serving(scene.image, tmp_path / "log") as source:
        layer = QgsRasterLayer(source, "Aerial", "wms")
        traced = run("tracetrails", INPUT=[layer], ENDPOINTS=scene.points)["OUTPUT"]
        assert hausdorff(lines_of(traced)[0], scene.trail) < 5
        assert next(traced.getFeatures())["sheet"] == "Aerial"
        assert 9 <= len(set((tmp_path / "log").read_text().split('"')[1::2])) < 300
        with rasterio.open(run("trailevidence", INPUT=source, EXTENT=extent(scene.ends[0], 100))["OUTPUT"]) as ratio:
            assert ratio.read(1).max() > 10
        with pytest.raises(QgsProcessingException, match="Set an extent"):
            run("detectstructures", INPUT=[layer])
        with pytest.raises(QgsProcessingException, match="the limit for imagery from a service is 100 km"):
            run("detectstructures", INPUT=[layer], EXTENT=extent(scene.ends[0], 20_000))


def test_a_service_that_is_down_is_named(run, feedback, scene, tmp_path):
    with serving(scene.image, tmp_path / "log") as source:
        layer = QgsRasterLayer(source, "Aerial", "wms")
    assert run("tracetrails", INPUT=[layer], ENDPOINTS=scene.points)["FAILED_COUNT"] == 1
    assert "the service Aerial sent no imagery" in feedback.textLog()
    for name, inputs in (
        ("detectstructures", {"EXTENT": extent(scene.ends[0], 99)}),
        ("snaptracks", {"TRACKS": scene.track}),
    ):
        with pytest.raises(QgsProcessingException, match="sent no imagery"):
            run(name, INPUT=[layer], **inputs)


def test_a_coarse_service_is_refused(run, scene, tmp_path):
    with serving(scene.image, tmp_path / "log") as source, pytest.raises(QgsProcessingException, match=r"38\.2 m"):
        run("tracetrails", INPUT=source.replace("zmax=19", "zmax=12"), ENDPOINTS=scene.points)
