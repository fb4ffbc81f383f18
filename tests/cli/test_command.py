import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely

from tests.helpers import CRS, CUSTOM_CRS, ROOT, hausdorff, read_vector, write_gpx, write_raster, write_vector
from tests.helpers import command as run
from trail_finder_plugin.core.geodesy import reproject, to_lonlat


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "shp", "fgb"])
def test_trace_then_evaluate(scene, tmp_path, capsys, suffix):
    traced, scored = tmp_path / f"traced.{suffix}", tmp_path / f"scored.{suffix}"
    assert run("trace", scene.image, "--endpoints", scene.points, "--output", traced) == 0
    assert run("evaluate", traced, "--tracks", scene.track, "--match-field", "route", "--output", scored) == 0
    (line,), fields = read_vector(scored)
    assert fields["hausdorff"][0] == pytest.approx(hausdorff(line, scene.trail), abs=0.5)
    assert (fields["route"], fields["seq"], fields["sheet"]) == (["a"], [1], ["scene"])
    assert "1 (100%) under 50 m" in capsys.readouterr().out


def test_attributes_keep_their_types_and_nulls(scene, tmp_path):
    attributes = {
        "count": 2**60 + 1,
        "open": True,
        "day": "2024-05-06",
        "seen": "2024-05-06T07:08:09+02:00",
        "név": "Ö",
    }
    features = [
        {"type": "Feature", "geometry": {"type": "Point", "coordinates": [*xy, 900]}, "properties": {"n": n, **extra}}
        for n, extra in ((7, attributes), (8, {}))
        for xy in to_lonlat(scene.trail[[0, 9]], CRS).tolist()
    ]
    points, output = tmp_path / "points.geojson", tmp_path / "out.geojson"
    points.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    assert run("trace", scene.image, "--endpoints", points, "--group-by", "N", "--output", output) == 0
    first, second = (feature["properties"] for feature in json.loads(output.read_text())["features"])
    assert {name: first[name] for name in attributes} == attributes
    assert [second[name] for name in attributes] == [None] * 5
    assert (first["route"], second["route"]) == (7, 8)


def test_a_failed_route_gives_status_1_and_the_rest_are_written(scene, tmp_path, capsys):
    points = write_vector(tmp_path / "p.gpkg", shapely.points([*scene.ends, scene.ends[0]]), name=["a", "a", "b"])
    outputs = ["--output", tmp_path / "ok.gpkg", "--failed", tmp_path / "failed.gpkg"]
    assert run("trace", scene.image, "--endpoints", points, "--group-by", "name", *outputs) == 1
    assert read_vector(tmp_path / "ok.gpkg")[1]["route"] == ["a"]
    assert "only one distinct point" in read_vector(tmp_path / "failed.gpkg")[1]["reason"][0]
    assert "Route b failed" in capsys.readouterr().err


def test_evidence(scene, tmp_path):
    x, y = scene.trail[20].round()
    outputs = ["--output", tmp_path / "ratio.tif", "--superpixels", tmp_path / "regions.shp"]
    assert run("evidence", scene.image, "--extent", x - 40, y - 40, x + 40, y + 40, *outputs) == 0
    regions, fields = read_vector(tmp_path / "regions.shp")
    with rasterio.open(tmp_path / "ratio.tif") as raster:
        ratios = [ratio for ratio, _, _ in raster.sample(shapely.get_coordinates(shapely.point_on_surface(regions)))]
    assert ratios == pytest.approx(fields["ratio"], abs=1e-3)
    assert max(ratios) > 10


def test_train_detect_and_evaluate_structures(village, tmp_path, capsys):
    model, found, report = tmp_path / "mine.tfmodel", tmp_path / "found.shp", tmp_path / "report.html"
    assert (
        run("train-structures", village.image, "--structures", village.outlines, "--kind", "mrf", "--output", model)
        == 0
    )
    assert run("structures", village.image, "--model", model, "--output", found) == 0
    assert run("evaluate-structures", found, "--reference", village.outlines, "--report", report) == 0
    assert float(capsys.readouterr().out.split("F1 ")[-1][:5]) > 0.9
    assert "Detection rate" in report.read_text()


def test_structures_with_the_shipped_model(village, tmp_path):
    assert run("structures", village.image, "--output", tmp_path / "a.gpkg", "--probability", tmp_path / "p.tif") == 0
    assert len(read_vector(tmp_path / "a.gpkg")[0]) == pytest.approx(len(village.buildings), rel=0.15)
    assert (tmp_path / "p.tif").exists()


def test_results_in_a_folder_of_sheets_are_not_imagery(scene, tmp_path):
    shutil.copy(scene.image, tmp_path)
    for _ in range(2):
        assert run("evidence", "--folder", tmp_path, "--recipe", "paper", "--output", tmp_path / "evidence.tif") == 0
    assert run("trace", "--folder", tmp_path, "--endpoints", scene.points, "--output", tmp_path / "(1).gpkg") == 0
    assert read_vector(tmp_path / "(1).gpkg")[1]["sheet"] == ["scene"]


def test_replacing_a_shapefile_drops_its_index(scene, tmp_path):
    (tmp_path / "out.qix").write_text("stale")
    assert run("trace", scene.image, "--endpoints", scene.points, "--output", tmp_path / "out.shp") == 0
    assert not (tmp_path / "out.qix").exists()


def test_geojson_in_a_custom_crs_stays_in_place(scene, tmp_path):
    points = write_vector(tmp_path / "p.gpkg", shapely.points(reproject(scene.ends, CRS, CUSTOM_CRS)), CUSTOM_CRS)
    assert run("trace", scene.image, "--endpoints", points, "--output", tmp_path / "out.geojson") == 0
    assert read_vector(tmp_path / "out.geojson")[0][0].coords[0] == pytest.approx(to_lonlat(scene.ends, CRS)[0])


def test_gpx_with_a_one_point_segment(scene, tmp_path):
    track = write_gpx(tmp_path / "walk.gpx", [scene.trail[:1] - 50, scene.trail[:30], scene.trail[29:]])
    assert run("evaluate", scene.track, "--tracks", track, "--output", tmp_path / "out.gpkg") == 0
    fields = read_vector(tmp_path / "out.gpkg")[1]
    assert (fields["hausdorff"], fields["track"]) == ([0], ["Walk"])


def test_a_geopackage_keeps_its_other_layers(scene, tmp_path):
    output = write_vector(tmp_path / "project.gpkg", [shapely.Point(1, 2)], layer="huts")
    for _ in range(2):
        assert run("trace", scene.image, "--endpoints", scene.points, "--output", output) == 0
    assert [len(read_vector(output, name)[0]) for name in ("huts", "project")] == [1, 1]


def test_several_point_layers_are_not_guessed_between(scene, tmp_path, capsys):
    for name in "huts", "ends":
        points = write_vector(tmp_path / "both.gpkg", shapely.points(scene.ends), layer=name)
    assert run("trace", scene.image, "--endpoints", points, "--output", tmp_path / "out.gpkg") == 2
    assert "has the layers" in capsys.readouterr().err
    assert run("trace", scene.image, "--endpoints", f"{points}|layername=ends", "--output", tmp_path / "out.gpkg") == 0
    assert pyogrio.read_info(tmp_path / "out.gpkg")["features"] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"trace": "no_crs.tif"}, "no_crs.tif has no coordinate reference system"),
        ({"trace": "junk.tif"}, "junk.tif cannot be read"),
        ({"trace": "missing.tif"}, "missing.tif cannot be read"),
        ({"--endpoints": "single.gpkg"}, "single.gpkg has only one point"),
        ({"--endpoints": "junk.gpkg"}, "junk.gpkg cannot be read"),
        ({"--group-by": "trail"}, 'no field "trail". Its fields are: route, seq'),
        ({"--model": "junk.tif"}, "not a Trail Finder model"),
        ({"--model": "missing"}, "missing cannot be read"),
        ({"--seed": "-1"}, "The seed must be"),
        ({"--folder": "folder.gpkg"}, "holds no imagery"),
        ({"--output": "nowhere/out.gpkg"}, "cannot be written"),
        ({"--output": "folder.gpkg"}, "cannot be written"),
        ({"--output": "junk.gpkg"}, "is not a GeoPackage"),
        ({"--output": "out.txt"}, "must end in"),
        ({"--endpoints": "ends.shp", "--output": "ends.SHP"}, "is also an input"),
        ({"--failed": "out.gpkg"}, "is also another output"),
        ({"--endpoints": "single.gpkg", "--output": "./single.gpkg"}, "is also an input"),
    ],
)
def test_bad_input_gets_one_message_and_changes_no_file(scene, tmp_path, monkeypatch, capfd, changes, message):
    monkeypatch.chdir(tmp_path)
    write_raster("no_crs.tif", np.ones((1, 9, 9), "uint8"), crs=None)
    write_vector("single.gpkg", shapely.points(scene.ends[:1]))
    (tmp_path / "folder.gpkg").mkdir()
    for name in "junk.tif", "junk.gpkg":
        (tmp_path / name).write_text("junk")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    options = {"trace": scene.image, "--endpoints": scene.points, "--output": "out.gpkg"} | changes
    assert run(*(word for pair in options.items() for word in pair)) == 2
    (error,) = capfd.readouterr().err.splitlines()
    assert message in error
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_the_wheel_gives_a_working_command_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    shutil.rmtree(source)
    command = [sys.executable, site / "bin/trail-finder", "demo"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, text=True)
    assert "generated, not real" in printed
    assert read_vector(tmp_path / "demo/demo_scored.gpkg")[1]["hausdorff"][0] < 5
    assert (tmp_path / "demo/demo_picture.png").stat().st_size > 100_000
