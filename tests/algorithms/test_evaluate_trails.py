import pytest
import shapely
from qgis.core import QgsProject, QgsVectorLayer
from shapely.ops import substring

from tests.helpers import SHARED, needs_shared, write_gpx, write_vector
from trail_finder_plugin.cli.vector_files import read_layer
from trail_finder_plugin.core.vectors.layers import LINES


def test_figures_and_unmatched_lines(run, scene, tmp_path):
    lines = [shapely.LineString(scene.trail + shift) for shift in ((0, 0), (0, 12), (0, 0))]
    path = write_vector(tmp_path / "lines.gpkg", lines, route=["a", "a", "b"])
    results = run("evaluatetrails", INPUT=path, TRACKS=scene.track, MATCH_FIELD="route", THRESHOLD=10)
    assert [results[name] for name in ("MEDIAN", "MEAN", "SUCCESS_RATE")] == pytest.approx([6, 6, 0.5], abs=0.1)
    assert (results["MATCHED_COUNT"], results["UNMATCHED_COUNT"]) == (2, 1)
    assert [feature["route"] for feature in results["OUTPUT"].getFeatures() if feature["unmatched"]] == ["b"]


@pytest.mark.parametrize("form", ["path", "ogr layer", "gpx layer"])
def test_gpx_as_it_is(run, scene, tmp_path, form):
    tracks = write_gpx(tmp_path / "walk.gpx", [scene.trail[:1] - 50, scene.trail[:30], scene.trail[29:]])
    if form != "path":
        source = (
            (f"{tracks}|layername=tracks", "walk", "ogr")
            if form == "ogr layer"
            else (f"{tracks}?type=track", "walk", "gpx")
        )
        tracks = QgsProject.instance().addMapLayer(QgsVectorLayer(*source))
    (feature,) = run("evaluatetrails", INPUT=scene.track, TRACKS=tracks)["OUTPUT"].getFeatures()
    assert (feature["hausdorff"], feature["track"]) == (0, "Walk")


@needs_shared
@pytest.mark.parametrize("path", sorted(SHARED.glob("data/formats/tracks/*")), ids=lambda path: path.name)
def test_real_files_read_as_in_the_command(run, tmp_path, path):
    parts = [
        shapely.LineString(part) for feature in read_layer(str(path), LINES).features for part in feature.parts(LINES)
    ]
    if not parts:
        with pytest.raises(Exception, match="holds no tracks"):
            run("evaluatetrails", INPUT=str(SHARED / "data/trails/alps/tracks.gpkg"), TRACKS=str(path))
        return
    piece = substring(max(parts, key=shapely.length), 0.3, 0.5, normalized=True)
    lines = write_vector(tmp_path / "piece.gpkg", [piece], "EPSG:4326")
    assert run("evaluatetrails", INPUT=lines, TRACKS=str(path))["MEAN"] < 1
