from tests.helpers import command, read_vector, write_gpx


def test_import_split_train_trace_evaluate_snap(estate, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("import-tracks", "--tracks", estate.folder, "--output", "tracks.gpkg") == 0
    assert command("split", "--tracks", "tracks.gpkg", "--output", "pieces.shp", "--endpoints", "ends.gpkg") == 0
    assert (
        command("train", estate.negative, "--tracks", estate.folder, "--output", "m.tfmodel", "--report", "m.html") == 0
    )
    tracing = "--endpoints", "ends.gpkg", "--group-by", "route", "--model", "m.tfmodel", "--stretches", "parts.gpkg"
    assert command("trace", estate.negative, *tracing, "--output", "lines.gpx") == 0
    scoring = "--output", "scored.gpkg", "--deviations", "off.gpkg", "--report", "scored.html"
    assert command("evaluate", "lines.gpx", "--tracks", estate.folder, *scoring) == 0
    scores = read_vector("scored.gpkg")[1]
    assert scores["name"] == ["1", "2", "3", "4"]
    assert max(scores["hausdorff"]) < 20
    assert "file: 0.gpx" in scores["desc"][0]
    assert (
        command("snap", estate.negative, "--tracks", "tracks.gpkg", "--model", "m.tfmodel", "--output", "snapped.gpkg")
        == 0
    )
    assert min(read_vector("snapped.gpkg")[1]["moved_m"]) > 450


def test_a_lone_gps_file_is_cleaned_too(estate, tmp_path):
    spiked = estate.trails[0].copy()
    spiked[50] += 2000
    assert command("split", "--tracks", write_gpx(tmp_path / "a.gpx", [spiked]), "--output", tmp_path / "a.gpkg") == 0
    (piece,) = read_vector(tmp_path / "a.gpkg")[0]
    assert len(piece.coords) == len(spiked) - 1


def test_crossvalidate(estate, tmp_path, capsys):
    assert (
        command(
            "crossvalidate", estate.negative, "--tracks", estate.folder, "--folds", 2, "--output", tmp_path / "a.gpkg"
        )
        == 0
    )
    assert sorted(read_vector(tmp_path / "a.gpkg")[1]["fold"]) == [1, 1, 2, 2]
    assert "QD-MAP. Hausdorff distance" in capsys.readouterr().out
