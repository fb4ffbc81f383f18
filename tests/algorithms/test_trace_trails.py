import pytest
import shapely
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelParameter,
    QgsProcessingParameterRasterLayer,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate

from tests.algorithms.layers import lines_of, memory_layer
from tests.helpers import CRS, CUSTOM_CRS, hausdorff, read_vector, trace, write_raster, write_vector
from trail_finder_plugin.cli.main import main
from trail_finder_plugin.core.geodesy import reproject, to_lonlat
from trail_finder_plugin.core.settings import Selection


def test_a_model_chains_tracing_and_scoring(application, scene):
    import processing

    fixed, model = QgsProcessingModelChildParameterSource.fromStaticValue, QgsProcessingModelAlgorithm()
    model.addModelParameter(QgsProcessingParameterRasterLayer("IMAGE"), QgsProcessingModelParameter("IMAGE"))
    image, traced = (
        QgsProcessingModelChildParameterSource.fromModelParameter("IMAGE"),
        QgsProcessingModelChildParameterSource.fromChildOutput("tracetrails", "OUTPUT"),
    )
    steps = {
        "tracetrails": {"INPUT": image, "ENDPOINTS": fixed(scene.points)},
        "evaluatetrails": {"INPUT": traced, "TRACKS": fixed(scene.track)},
    }
    for name, sources in steps.items():
        child = QgsProcessingModelChildAlgorithm(f"trailfinder:{name}")
        child.setChildId(name)
        for parameter, source in sources.items():
            child.addParameterSources(parameter, [source])
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    assert processing.run(model, {"IMAGE": scene.image})["CHILD_RESULTS"]["evaluatetrails"]["MEDIAN"] < 5


def test_gives_the_line_that_the_core_gives(run, scene):
    results = run("tracetrails", INPUT=[scene.image], ENDPOINTS=scene.points)
    assert (results["TRACED_COUNT"], results["FAILED_COUNT"], results["SKIPPED_COUNT"]) == (1, 0, 0)
    assert results["OUTPUT"].fields().names() == ["route", "length_m", "confidence", "sheet", "seq"]
    assert results["OUTPUT"].crs().authid() == CRS
    assert hausdorff(lines_of(results["OUTPUT"])[0], trace(scene.image, scene.ends).traced.rows[0].geometry) < 1e-6


@pytest.mark.parametrize(("number", "selection"), list(enumerate(Selection)))
def test_the_paper_recipe_under_each_selection(run, scene, tmp_path, number, selection):
    points = write_vector(tmp_path / "points.gpkg", shapely.points(scene.trail[[0, 8]]))
    (line,) = lines_of(run("tracetrails", INPUT=[scene.image], ENDPOINTS=points, RECIPE=1, SELECTION=number)["OUTPUT"])
    options = ["--recipe", "paper", "--selection", selection.value, "--output", str(tmp_path / "line.gpkg")]
    assert main(["trace", scene.image, "--endpoints", points, *options]) == 0
    assert hausdorff(line, read_vector(tmp_path / "line.gpkg")[0][0]) < 1e-6


def test_expressions_z_m_multipoints_and_attributes(run, feedback, scene):
    start, via, end = (f"MultiPointZM(({x} {y} 5 6))" for x, y in to_lonlat(scene.trail[[0, 50, -1]], CRS))
    points = memory_layer(
        "MultiPointZM?crs=EPSG:4326&field=code:string&field=day:date&field=confidence:integer",
        [
            (end, "A-p10", None, 1),
            (start, "A-p1", QDate(2024, 5, 6), 2),
            (via, "A-p2", None, 3),
            (via, "B-p1", None, 4),
        ],
    )
    expressions = {"GROUP_EXPRESSION": 'left("code", 1)', "ORDER_EXPRESSION": "code"}
    results = run("tracetrails", INPUT=scene.image, ENDPOINTS=points, FAILED="TEMPORARY_OUTPUT", **expressions)
    (traced,), (failed,) = results["OUTPUT"].getFeatures(), results["FAILED"].getFeatures()
    assert (traced["route"], traced["day"], traced["confidence_2"]) == ("A", QDate(2024, 5, 6), 2)
    assert traced["length_m"] == pytest.approx(shapely.LineString(scene.trail).length, rel=0.02)
    assert (failed["route"], results["FAILED_COUNT"]) == ("B", 1)
    assert "Route B failed: it has only one distinct point" in feedback.textLog()


@pytest.mark.parametrize("suffix", [f" [{CRS}]", ""])
def test_two_clicks(run, scene, suffix):
    start, end = (f"{x},{y}{suffix}" for x, y in scene.ends)
    (line,) = lines_of(run("tracetrails", INPUT=[scene.image], START_POINT=start, END_POINT=end)["OUTPUT"])
    assert hausdorff(line, scene.trail) < 5


def test_a_selection_and_a_crs_set_on_the_layer_count(run, scene, tmp_path):
    image = QgsRasterLayer(write_raster(tmp_path / "bare.tif", scene.bands, crs=None), "bare")
    image.setCrs(QgsCoordinateReferenceSystem(CRS))
    points = memory_layer(f"Point?crs={CRS}", [(f"Point({x} {y})",) for x, y in scene.trail[[0, 20, -1]]])
    QgsProject.instance().addMapLayers([image, points])
    points.selectByIds([1, 2])
    results = run("tracetrails", INPUT=[image.id()], ENDPOINTS=QgsProcessingFeatureSourceDefinition(points.id(), True))
    assert hausdorff(lines_of(results["OUTPUT"])[0], scene.trail[:21]) < 5


def test_a_geopackage_keeps_its_other_layers(run, scene, tmp_path):
    output = write_vector(tmp_path / "it's mine.gpkg", [shapely.Point(1, 2)], layer="huts")
    for _ in range(2):
        written = run("tracetrails", INPUT=[scene.image], ENDPOINTS=scene.points, OUTPUT=output)["OUTPUT"]
    assert [len(read_vector(output, name)[0]) for name in ("huts", "it's mine")] == [1, 1]
    assert len(lines_of(QgsVectorLayer(written))[0]) > 10


def test_the_inputs_file_takes_another_layer_but_keeps_the_input(run, scene, tmp_path):
    path = write_vector(tmp_path / "project.gpkg", [shapely.LineString(scene.trail)], layer="walks")
    write_vector(path, shapely.points(scene.ends), layer="ends")
    inputs = {"INPUT": [scene.image], "ENDPOINTS": f"{path}|layername=ends"}
    with pytest.raises(QgsProcessingException, match="is also an input"):
        run("tracetrails", **inputs, OUTPUT=f"ogr:dbname='{path}' table=\"ends\" (geom)")
    run("tracetrails", **inputs, OUTPUT=f"ogr:dbname='{path}' table=\"traced\" (geom)")
    assert [len(read_vector(path, name)[0]) for name in ("walks", "ends", "traced")] == [1, 2, 1]
    assert run("tracetrails", INPUT=[scene.image], ENDPOINTS=path)["TRACED_COUNT"] == 1


def test_a_failed_write_leaves_the_old_file(run, scene, tmp_path):
    (tmp_path / "old.dxf").write_text("earlier")
    with pytest.raises(QgsProcessingException):
        run("tracetrails", INPUT=[scene.image], ENDPOINTS=scene.points, OUTPUT=str(tmp_path / "old.dxf"))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("suffix", ["shp", "geojson", "gpkg"])
def test_files_load_in_place_with_a_custom_crs_and_nested_attributes(run, scene, tmp_path, suffix):
    import processing

    rows = [(f"Point({x} {y})", ["a", "é"]) for x, y in reproject(scene.ends, CRS, CUSTOM_CRS)]
    points = memory_layer("Point?field=tags:string[]", rows)
    points.setCrs(QgsCoordinateReferenceSystem.fromProj(CUSTOM_CRS))
    output = str(tmp_path / f"out.{suffix}")
    processing.runAndLoadResults(
        "trailfinder:tracetrails", {"INPUT": [scene.image], "ENDPOINTS": points, "OUTPUT": output}
    )
    (layer,) = QgsProject.instance().mapLayers().values()
    assert layer.source().startswith(output)
    assert next(layer.getFeatures())["tags"] in ('["a", "é"]', ["a", "é"])
    assert layer.renderer().symbol().color().name() == "#ff2bd6"
    assert hausdorff(reproject(lines_of(layer)[0], layer.crs().toWkt(), CRS), scene.trail) < 5


def test_cancelling_writes_nothing(run, feedback, scene, tmp_path):
    feedback.progressChanged.connect(feedback.cancel)
    assert run("tracetrails", INPUT=[scene.image], ENDPOINTS=scene.points, OUTPUT=str(tmp_path / "out.gpkg")) == {}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"INPUT": ["no_crs.tif"]}, "no_crs.tif has no coordinate reference system"),
        ({"INPUT": ["junk.tif"]}, "junk.tif cannot be read"),
        ({"INPUT": None}, "No imagery"),
        ({"ENDPOINTS": "single.gpkg"}, "has only one point"),
        ({"ENDPOINTS": None, "START_POINT": "1,2"}, "both a start point and an end point"),
        ({"GROUP_EXPRESSION": '"trail"'}, "trail"),
        ({"ORDER_EXPRESSION": "1 +"}, "is not valid"),
        ({"MODEL": "junk.tif"}, "not a Trail Finder model"),
        ({"OUTPUT": "junk.tif/out.gpkg"}, "cannot be written"),
        ({"ENDPOINTS": "single.gpkg", "OUTPUT": "single.gpkg"}, "is also an input"),
        ({"ENDPOINTS": "single.gpkg", "OUTPUT": "single"}, "is also an input"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(run, feedback, scene, tmp_path, monkeypatch, changes, message):
    monkeypatch.chdir(tmp_path)
    write_raster("no_crs.tif", scene.bands, crs=None)
    write_vector("single.gpkg", shapely.points(scene.ends[:1]))
    (tmp_path / "junk.tif").write_text("junk")
    with pytest.raises(QgsProcessingException, match=message) as raised:
        run("tracetrails", **{"INPUT": [scene.image], "ENDPOINTS": scene.points, "OUTPUT": "out.gpkg"} | changes)
    assert "Traceback" not in str(raised.value) + feedback.textLog()
    assert not (tmp_path / "out.gpkg").exists()


@pytest.mark.parametrize("suffix", ["shp", "gpkg"])
def test_a_selection_still_guards_its_file(run, scene, tmp_path, suffix):
    path = write_vector(tmp_path / f"ends.{suffix}", shapely.points(scene.ends))
    layer = QgsProject.instance().addMapLayer(QgsVectorLayer(path))
    layer.selectAll()
    with pytest.raises(QgsProcessingException, match="is also an input"):
        run(
            "tracetrails",
            INPUT=scene.image,
            ENDPOINTS=QgsProcessingFeatureSourceDefinition(layer.id(), True),
            OUTPUT=path,
        )


def test_an_output_can_name_its_layer(run, scene, tmp_path):
    run("tracetrails", INPUT=scene.image, ENDPOINTS=scene.points, OUTPUT=f"{tmp_path}/a.gpkg|layername=new")
    assert len(read_vector(tmp_path / "a.gpkg", "new")[0]) == 1


def test_a_chain_guards_the_inputs_of_all_its_steps(run, scene, tmp_path):
    tracks, outputs = (
        write_vector(tmp_path / "tracks.gpkg", [shapely.LineString(scene.trail)]),
        {"scored_lines": "memory:"},
    )
    with pytest.raises(QgsProcessingException, match="is also an input"):
        run(
            "tracearoundstructures",
            INPUT=[scene.image],
            ENDPOINTS=scene.points,
            TRACKS=tracks,
            structures=tracks,
            **outputs,
        )
    assert len(read_vector(tracks)[0]) == 1
