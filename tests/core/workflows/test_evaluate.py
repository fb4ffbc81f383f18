import numpy as np
import pytest
import shapely
from pyproj import Geod
from shapely.ops import substring

from tests.helpers import CRS, SHARED, arc, layer, needs_shared, on_map
from trail_finder_plugin.cli.vector_files import read_layer
from trail_finder_plugin.core.errors import InputError
from trail_finder_plugin.core.geodesy import LONLAT, reproject
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.vectors.layers import LINES
from trail_finder_plugin.core.workflows.evaluate import evaluate_lines


def line(*positions):
    return shapely.LineString(on_map(positions))


def score(traced, *tracks):
    return evaluate_lines(layer([traced]), [layer(tracks)], Progress()).lines.rows[0].values


TRACED = line((3, 100), (3, 500))


@pytest.mark.parametrize(
    "tracks",
    [
        pytest.param([line((0, -900), (0, 2000))], id="longer"),
        pytest.param([line((0, 2000), (0, -900))], id="reversed"),
        pytest.param([line((-6, 0), (-6, 900), (0, 900), (0, 0))], id="out and back"),
        pytest.param([line(*[(0, 0), (0, 600)] * 9)], id="many times over"),
        pytest.param([line((0, 300), (0, 600), (400, 600), (400, 0), (0, 0), (0, 290))], id="loop begun half way"),
        pytest.param([shapely.MultiLineString([line((0, 0), (0, 280)), line((0, 330), (0, 900))])], id="segments"),
        pytest.param([line((0, 0), (0, 280)), line((0, 290), (0, 900))], id="consecutive tracks"),
        pytest.param([line((0, 900), (0, 400)), line((0, -500), (0, 200)), line((0, 400), (0, 200))], id="map lines"),
        pytest.param([line((30, 0), (30, 900)), line((0, 0), (0, 900))], id="beside another"),
    ],
)
def test_the_stretch_between_the_ends_is_compared(tracks):
    values = score(TRACED, *tracks)
    assert [values[name] for name in ("hausdorff", "mean_off", "within_10m", "len_ratio")] == pytest.approx(
        [3, 3, 1, 1], abs=0.02
    )


def test_a_closed_line_is_compared_with_the_whole_loop():
    assert score(line(*arc((0, 0), 204, 90, 450)), line(*arc((0, 0), 200, 0, 360)))["hausdorff"] == pytest.approx(
        4, abs=0.1
    )


def test_a_short_cut_across_a_near_closed_track_is_not_excused():
    track = arc((0, 0), 200, 0, 350)
    assert score(line(track[0], track[-1]), line(*track))["hausdorff"] > 390


def test_a_long_gap_is_not_filled_with_a_guess():
    track = shapely.MultiLineString([line((0, 0), (0, 150)), line((0, 450), (0, 900))])
    assert "gap of over 200 m" in score(TRACED, track)["unmatched"]


@pytest.mark.parametrize("crs", [LONLAT, "EPSG:3857", "+proj=tmerc +lon_0=-28 +datum=WGS84 +units=ft"])
def test_distances_are_ground_metres_in_any_crs(crs):
    traced = shapely.transform(line((0, 0), (40, 200), (0, 400)), lambda xy: reproject(xy, CRS, crs))
    evaluation = evaluate_lines(layer([traced], crs), [layer([line((0, 0), (0, 400))])], Progress())
    assert evaluation.median_m == pytest.approx(40, abs=0.05)


def test_a_track_may_cross_the_date_line():
    lines, tracks = (layer([shapely.LineString([(179.99, y), (-179.99, y)])], LONLAT) for y in (-17, -17.0001))
    expected = Geod(ellps="WGS84").inv(180, -17, 180, -17.0001)[2]
    assert evaluate_lines(lines, [tracks], Progress()).mean_m == pytest.approx(expected, abs=0.02)


def test_matching_by_field_keeps_the_unmatched_out_of_the_figures():
    lines = layer([TRACED] * 5 + [None], route=[1, 2, 3, 4, None, 1])
    tracks = layer([line((y, 100), (y, 500)) for y in (0, 23, 303, 3)], Name=["1", "2", "3", None])
    warnings = []
    evaluation = evaluate_lines(lines, [tracks], Progress(warn=warnings.append), "route", "name")
    assert (evaluation.matched, evaluation.unmatched, len(evaluation.lines.rows), len(warnings)) == (3, 3, 6, 3)
    assert (evaluation.median_m, evaluation.mean_m, evaluation.success_rate) == pytest.approx(
        (20, 323 / 3, 2 / 3), abs=0.2
    )
    assert evaluation.lines.rows[3].values["unmatched"] == 'no track has the name "4"'


def test_with_no_match_there_are_no_figures():
    evaluation = evaluate_lines(layer([TRACED]), [layer([line((900, 0), (900, 600))])], Progress())
    assert (evaluation.unmatched, evaluation.median_m, evaluation.success_rate) == (1, None, None)


@pytest.mark.parametrize(
    ("tracks", "options", "message"),
    [
        (layer([shapely.Point(0, 0)]), {}, "no tracks or other lines"),
        (layer([TRACED], None), {}, "no coordinate reference system"),
        (layer([TRACED], name=["a"]), {"match_field": "route"}, 'no field "route". Its fields are: name'),
        (layer([TRACED]), {"threshold_m": -1}, "above 0 m"),
    ],
)
def test_unusable_input(tracks, options, message):
    with pytest.raises(InputError, match=message):
        evaluate_lines(layer([TRACED], route=["a"]), [tracks], Progress(), **options)


@needs_shared
@pytest.mark.parametrize("path", sorted(SHARED.glob("data/formats/tracks/*.gpx")), ids=lambda path: path.name)
def test_pieces_of_real_recordings_match_them(path):
    tracks = read_layer(str(path), LINES)
    segments = [shapely.LineString(part) for feature in tracks.features for part in feature.parts(LINES)]
    if not segments:
        with pytest.raises(InputError, match="no tracks"):
            evaluate_lines(layer([TRACED]), [tracks], Progress())
        return
    longest = max(segments, key=shapely.length)
    pieces = [substring(longest, start, start + 0.2, normalized=True) for start in np.arange(0, 0.8, 0.15)]
    for row in evaluate_lines(layer(pieces, LONLAT), [tracks], Progress()).lines.rows:
        assert row.values["hausdorff"] < 1


def test_deviations_say_where_and_how_far(tmp_path):
    track = shapely.LineString(on_map([(0, 0), (0, 600), (80, 601), (0, 602), (0, 1000)]))
    line = shapely.LineString(on_map([(0, 0), (0, 200), (50, 200), (50, 300), (0, 300), (0, 1000)]))
    report = tmp_path / "report.html"
    evaluation = evaluate_lines(layer([line], name=["<b>&"]), [layer([track])], Progress(), report=str(report))
    bulge, skipped_spur = (row.values for row in evaluation.deviations.rows)
    assert (bulge["offset_m"], bulge["length_m"], bulge["from_m"]) == pytest.approx((50, 160, 220), abs=2.5)
    assert (skipped_spur["offset_m"], skipped_spur["from_m"]) == pytest.approx((80, 700), abs=2.5)
    assert evaluation.deviations.rows[0].geometry.length == pytest.approx(bulge["length_m"], abs=0.3)
    assert "&lt;b&gt;&amp;: 80 m off" in report.read_text()
