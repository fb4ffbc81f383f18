import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from rasterio.transform import Affine

from tests.helpers import CRS, GRID, arc, hausdorff, layer, meadow, on_map, only_line, only_reason, trace, write_raster
from trail_finder_plugin.core.errors import InputError
from trail_finder_plugin.core.imagery.painting import fractal, stroke
from trail_finder_plugin.core.imagery.terrain import open_terrain
from trail_finder_plugin.core.polylines import resample, runs
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import Avoidance

SHORT, LONG = arc((150, 150), 100, 0, 140), arc((150, 150), 100, 0, -220)
ENDS = on_map(SHORT[[0, -1]])


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    return write_raster(tmp_path_factory.mktemp("ring") / "ring.tif", meadow(300, SHORT, LONG))


def square(centre, half):
    return shapely.Point(on_map(centre)).buffer(half, cap_style="square")


def test_the_other_way_round_is_the_alternative(ring):
    tracing = trace(ring, ENDS, with_alternatives=True)
    (other,) = tracing.alternatives.rows
    assert hausdorff(only_line(tracing), on_map(SHORT)) < 4
    assert hausdorff(other.geometry, on_map(LONG)) < 4
    assert other.values["rank"] == 2
    assert other.values["apart_m"] > 100


def test_a_hidden_stretch_is_marked_as_guessed(tmp_path):
    image = write_raster(tmp_path / "a.tif", meadow(400, [(200, 10), (200, 150)], [(200, 250), (200, 390)]))
    tracing = trace(image, on_map([(200, 20), (200, 380)]))
    rows = tracing.stretches.rows
    assert [row.values["kind"] for row in rows] == ["seen", "guessed", "seen"]
    assert rows[1].values["length_m"] == pytest.approx(100, abs=30)
    assert shapely.line_merge(shapely.MultiLineString([row.geometry for row in rows])).equals(
        tracing.traced.rows[0].geometry
    )


def test_the_log_says_when_no_trail_joins_the_points(ring):
    warnings = []
    assert (
        trace(ring, on_map([(110, 110), (190, 190)]), Progress(warn=warnings.append))
        .traced.rows[0]
        .values["confidence"]
        < 0.5
    )
    assert "no visible trail joins its points" in warnings[0]
    trace(ring, ENDS, Progress(warn=warnings.append))
    assert len(warnings) == 1


@pytest.mark.parametrize("avoidance", Avoidance)
def test_an_area_to_avoid_sends_the_line_the_other_way(ring, avoidance):
    line = only_line(trace(ring, ENDS, avoid=layer([square(SHORT[100], 45)]), avoidance=avoidance))
    assert hausdorff(line, on_map(LONG)) < 4


@given(st.integers(0, 999))
def test_the_finished_line_never_enters_a_wall(ring, seed):
    rng = np.random.default_rng(seed)
    walls = [square(SHORT[index] + rng.normal(0, 4, 2), rng.uniform(0.3, 9)) for index in rng.integers(25, 175, 4)]
    walls.append(square(LONG[100], 60))
    assert not shapely.intersects(shapely.LineString(only_line(trace(ring, ENDS, avoid=layer(walls)))), walls).any()


def test_a_route_may_leave_its_hut_but_not_a_fenced_yard(ring):
    assert hausdorff(only_line(trace(ring, ENDS, avoid=layer([square(SHORT[0], 15)]))), on_map(SHORT)) < 4
    fence = layer([square(SHORT[0], 30) - square(SHORT[0], 29.5)])
    assert "block every way" in only_reason(trace(ring, ENDS, avoid=fence))
    assert hausdorff(only_line(trace(ring, ENDS, avoid=fence, avoidance=Avoidance.PENALTY)), on_map(SHORT)) < 8
    assert hausdorff(only_line(trace(ring, ENDS, avoid=layer([]))), on_map(SHORT)) < 4


@pytest.mark.parametrize(
    "way", [LONG, arc((150, 150), 100, 0, 360), np.vstack([SHORT, SHORT[::-1]])], ids=["long", "loop", "back"]
)
def test_a_rough_sketch_chooses_the_way_and_the_image_draws_it(ring, way):
    stops = np.linspace(0, len(way) - 1, 9).astype(int)
    sketch = way[stops] + np.array([0, 14, -12, 15, 0, -15, 12, -14, 0])[:, None] * (1, 0.5)
    tracing = trace(ring, layer([shapely.LineString(on_map(sketch))], name=["Sketch"]))
    assert hausdorff(only_line(tracing), on_map(way)) < 5
    assert tracing.traced.rows[0].values["length_m"] == pytest.approx(shapely.LineString(way).length, rel=0.04)
    assert tracing.traced.rows[0].values["route"] == "Sketch"


@pytest.mark.parametrize("hidden", ["hairpins", "every other leg"])
def test_a_fine_dem_finds_a_half_hidden_switchback(tmp_path, hidden):
    """The trail is cut into a rough hillside, as real ones are."""
    trail = resample(np.array([(40 + 35 * corner, (60, 260)[corner % 2]) for corner in range(5)], float), 2)
    shown = trail[:, 1] < 160 if hidden == "hairpins" else np.gradient(trail[:, 1]) > 0
    image = write_raster(tmp_path / "a.tif", meadow(320, *(trail[start:stop] for start, stop in runs(shown))))
    line, rows = stroke(resample(trail, 0.5), 320), np.indices((320, 320))[0] + 0.5
    cut = np.clip((4.5 - line.distance) / 3, 0, 1)
    heights = 0.8 * (rows + cut * (line.points[line.along, 0] - rows)) + 0.3 * fractal(
        np.random.default_rng(0), 320, 20
    )
    dem, ends = write_raster(tmp_path / "dem.tif", heights[None].astype("float32")), on_map(trail[[0, -1]])
    assert hausdorff(only_line(trace(image, ends)), on_map(trail)) > 80
    tracing = trace(image, ends, terrain=open_terrain({dem: None}))
    assert hausdorff(only_line(tracing), on_map(trail)) < 25
    assert tracing.traced.rows[0].values["ascent_m"] == pytest.approx(112, abs=8)


def test_a_dem_too_coarse_for_benches_still_rules_out_the_fall_line(tmp_path):
    legs = [(40, 60), (75, 260)], [(110, 60), (145, 260)]
    image, ends = write_raster(tmp_path / "a.tif", meadow(320, *legs)), on_map([(40, 60), (145, 260)])
    dem = write_raster(tmp_path / "dem.tif", 4.0 * np.indices((1, 64, 64))[1], GRID * Affine.scale(5))
    (row,) = trace(image, ends, terrain=open_terrain({dem: None})).traced.rows
    assert row.values["length_m"] > 1.4 * trace(image, ends).traced.rows[0].values["length_m"]


@pytest.mark.parametrize(
    ("crs", "unit_m", "pixel_m"),
    [(CRS, 1, 30), ("+proj=utm +zone=26 +datum=WGS84 +units=ft", 0.3048, 3)],
    ids=["m", "ft"],
)
def test_ascent_and_grade_in_any_unit(tmp_path, crs, unit_m, pixel_m):
    image = write_raster(tmp_path / "a.tif", meadow(300, [(150, 10), (150, 290)]))
    heights = np.tile(0.1 * pixel_m * np.arange(300 // pixel_m), (1, 300 // pixel_m, 1)) / unit_m
    dem = write_raster(tmp_path / "dem.tif", heights, Affine.scale(1 / unit_m) * GRID * Affine.scale(pixel_m), crs)
    for ends, ascent in ([(150, 40), (150, 260)], 22), ([(150, 260), (150, 40)], 0):
        values = trace(image, on_map(ends), terrain=open_terrain({dem: None})).traced.rows[0].values
        assert (values["ascent_m"], values["max_grade"]) == pytest.approx((ascent, 10), abs=0.3)


def test_a_dem_that_is_elsewhere_or_is_a_picture(ring, tmp_path):
    dem, warnings = write_raster(tmp_path / "dem.tif", np.ones((1, 9, 9)), GRID * Affine.translation(5000, 0)), []
    tracing = trace(ring, ENDS, Progress(warn=warnings.append), terrain=open_terrain({dem: None}))
    assert tracing.traced.rows[0].values["ascent_m"] is None
    assert "not wholly on the DEM" in warnings[0]
    with pytest.raises(InputError, match="colour picture"):
        open_terrain({ring: None})


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    trails = [(200, 10), (200, 390)], [(200, 200), (50, 200)], arc((290, 100), 32, 0, 360)
    return write_raster(tmp_path_factory.mktemp("fork") / "fork.tif", meadow(400, *trails))


SKETCHES = {
    "spur": [(200, 20), (200, 200), (60, 200), (200, 200), (200, 380)],
    "short spur": [(200, 20), (200, 200), (150, 200), (200, 200), (200, 380)],
    "out and back": [(200, 20), (200, 380), (203, 25)],
    "small loop": arc((290, 100), 32, 0, 360)[np.linspace(0, 199, 12).astype(int)],
}


@pytest.mark.parametrize("shape", SKETCHES)
def test_a_sketch_that_comes_back_on_itself_is_whole_beside_other_routes(fork, shape):
    sketch = shapely.LineString(on_map(SKETCHES[shape]))
    others = map(shapely.LineString, (on_map([(200, 20), (200, 380)]), on_map(arc((290, 100), 32, -40, 60))))
    row = trace(fork, layer([*others, sketch])).traced.rows[-1]
    assert row.values["length_m"] == pytest.approx(sketch.length, rel=0.07)


def test_a_sketch_obeys_a_wall_over_its_turnaround(fork):
    wall = square((80, 200), 40)
    line = shapely.LineString(
        only_line(trace(fork, layer([shapely.LineString(on_map(SKETCHES["spur"]))]), avoid=layer([wall])))
    )
    assert 0 < line.distance(wall) < 10


def test_the_parts_of_a_sketch_may_face_either_way(fork):
    sketch = shapely.MultiLineString([on_map([(200, 20), (200, 190)]), on_map([(200, 380), (200, 205)])])
    assert hausdorff(only_line(trace(fork, layer([sketch]))), on_map([(200, 20), (200, 380)])) < 4
