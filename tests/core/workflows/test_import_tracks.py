import numpy as np
import pytest

from tests.helpers import SHARED, arc, needs_shared, on_map, write_gpx
from trail_finder_plugin.cli.vector_files import read_layer
from trail_finder_plugin.core.errors import InputError
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.workflows.import_tracks import import_tracks, track_files

TIMED = """<gpx version="1.1"><rte><name>Plan</name><rtept lon="8" lat="47"/><rtept lon="8.1" lat="47"/></rte>
<trk><name>Höhenweg</name><trkseg>{}</trkseg></trk></gpx>"""
POINT = '<trkpt lon="{}" lat="47"><time>2024-05-06T07:{:02}:{:02}Z</time></trkpt>'


def test_a_folder_gives_one_layer_and_names_what_it_leaves_out(tmp_path):
    (tmp_path / "2024").mkdir()
    steps = np.r_[:30, 60:90]
    points = "".join(POINT.format(8 + step / 15_000, *divmod(4 * step, 60)) for step in steps)
    (tmp_path / "2024/timed.GPX").write_text(TIMED.format(points), "utf-8")
    write_gpx(tmp_path / "walk.gpx", [on_map([(0, 0)]), on_map(arc((0, 0), 100, 0, 90))])
    write_gpx(tmp_path / "empty.gpx", [])
    (tmp_path / "junk.kmz").write_text("junk")
    warnings = []
    result = import_tracks(
        track_files([str(tmp_path), str(tmp_path / "walk.gpx")]), read_layer, Progress(warn=warnings.append)
    )
    assert [tuple(row.values.values())[:4] for row in result.tracks.rows] == [
        *[("timed.GPX", "Höhenweg", "2024-05-06", "track")] * 2,
        ("timed.GPX", "Plan", None, "route"),
        ("walk.gpx", "Walk", None, "track"),
    ]
    assert (result.imported, result.refused) == (2, 2)
    assert "empty.gpx holds no track" in warnings[0]
    assert "junk.kmz cannot be read" in warnings[1]


def test_a_folder_without_gps_files_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no GPS files"):
        track_files([str(tmp_path)])


@needs_shared
def test_real_files_import_or_are_named():
    warnings, files = [], track_files([str(SHARED / "data/formats/tracks")])
    assert import_tracks(files, read_layer, Progress(warn=warnings.append)).imported == len(files) - 1
    assert "unicode_with_bom.gpx holds no track" in warnings[0]
