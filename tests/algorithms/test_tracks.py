import numpy as np
import pytest
import shapely
from qgis.core import QgsProject

from tests.algorithms.layers import lines_of
from tests.helpers import CRS, SHARED, meadow, needs_shared, on_map, write_raster, write_vector


def test_temporary_outputs_chain(run, estate):
    tracks = run("importtracks", FILES=[f"{estate.folder}/0.gpx"], FOLDER=estate.folder)["OUTPUT"]
    assert [feature["file"] for feature in tracks.getFeatures()] == ["0.gpx", "1.gpx", "2.gpx", "3.gpx"]
    split = run("splittracks", TRACKS=tracks, SIZE=300, ENDPOINTS="TEMPORARY_OUTPUT")
    assert (split["OUTPUT"].featureCount(), split["ENDPOINTS"].featureCount()) == (8, 16)
    training = run("traintrailmodel", INPUT=estate.negative, TRACKS=split["OUTPUT"], REPORT="TEMPORARY_OUTPUT")
    assert training["SUCCESS_RATE"] == 1
    snapping = run(
        "snaptracks", INPUT=estate.negative, TRACKS=tracks, MODEL=training["OUTPUT"], STRETCHES="TEMPORARY_OUTPUT"
    )
    assert snapping["MOVED_M"] > 9 * snapping["KEPT_M"]
    scoring = run("evaluatetrails", INPUT=snapping["OUTPUT"], TRACKS=tracks, TOLERANCE=5, DEVIATIONS="TEMPORARY_OUTPUT")
    assert max(feature["offset_m"] for feature in scoring["DEVIATIONS"].getFeatures()) == pytest.approx(
        snapping["MAX_SHIFT"], abs=2
    )
    assert run("crossvalidatetrails", INPUT=estate.negative, TRACKS=tracks, FOLDS=2)["SUCCESS_RATE"] == 1


@needs_shared
def test_real_files_import_or_are_named(run, feedback):
    results = run("importtracks", FOLDER=str(SHARED / "data/formats/tracks"))
    assert (results["IMPORTED_COUNT"], results["FAILED_COUNT"]) == (16, 1)
    assert "unicode_with_bom.gpx holds no track" in feedback.textLog()


def test_network_analysis_routes_from_one_branch_to_the_other(run, tmp_path):
    import processing

    stem, tips = [(280, 150), (220, 135), (150, 150)], [(30, 50), (30, 250)]
    image = write_raster(tmp_path / "a.tif", meadow(300, *([*stem, tip] for tip in tips)))
    ends = shapely.points(on_map([stem[0], tips[0], tips[1], np.add(stem[0], 1)]))
    points = write_vector(tmp_path / "p.gpkg", ends, route=[1, 1, 2, 2])
    dem = write_raster(tmp_path / "dem.tif", np.zeros((1, 300, 300), "int16"))
    traced = run("tracetrails", INPUT=image, ENDPOINTS=points, GROUP_EXPRESSION="route", DEM=[dem])["OUTPUT"]
    assert [feature["ascent_m"] for feature in traced.getFeatures()] == [0, 0]
    assert shapely.polygonize(
        shapely.get_parts(shapely.union_all(list(map(shapely.LineString, lines_of(traced)))))
    ).is_empty
    start, end = (f"{x},{y} [{CRS}]" for x, y in on_map(tips))
    options = {"INPUT": traced, "START_POINT": start, "END_POINT": end, "OUTPUT": "memory:"}
    (path,) = lines_of(processing.run("native:shortestpathpointtopoint", options)["OUTPUT"])
    assert shapely.LineString(path).length == pytest.approx(2 * np.hypot(120, 100), abs=12)


def test_outputs_are_styled_on_load(run, scene):
    import processing

    outputs = dict.fromkeys(["OUTPUT", "STRETCHES", "ALTERNATIVES"], "TEMPORARY_OUTPUT")
    processing.runAndLoadResults(
        "trailfinder:tracetrails", {"INPUT": [scene.image], "ENDPOINTS": scene.points, **outputs}
    )
    (stretches,) = QgsProject.instance().mapLayersByName("Seen and guessed stretches")
    categories = stretches.renderer().categories()
    styles = {it.value(): it.symbol().symbolLayer(0).properties()["line_style"] for it in categories}
    assert styles == {"seen": "solid", "guessed": "dash"}
