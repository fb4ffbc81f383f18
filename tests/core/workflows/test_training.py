import numpy as np
import pytest
import shapely
from scipy.stats import binomtest

from tests.helpers import hausdorff, layer, only_line, trace
from trail_finder_plugin.core.errors import CancelledError, InputError
from trail_finder_plugin.core.evaluation.summary import summarise
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.workflows.cross_validate import cross_validate
from trail_finder_plugin.core.workflows.train_trails import train_trail_model


def test_training_on_noisy_tracks_finds_a_trail_that_it_was_not_given(estate, tmp_path):
    model, report, shown = str(tmp_path / "model"), tmp_path / "report.html", []
    leaving = shapely.LineString([*estate.tracks[0].coords, np.add(estate.tracks[0].coords[-1], (5000, 0))])
    tracks = layer([leaving, *estate.tracks[1:3]], name=["<script>"] * 3)
    training = train_trail_model(
        open_mosaic({estate.negative: None}), tracks, model, Progress(shown.append), report=str(report)
    )
    unseen = estate.trails[3]
    assert hausdorff(only_line(trace(estate.negative, unseen[[0, -1]], model_path=model)), unseen) < 4
    assert training.success_rate == 1
    assert "mixes this imagery" in report.read_text()
    assert "<script>" not in report.read_text()
    assert np.diff(shown).min() > -1e-9


def test_cross_validation_traces_every_piece_once(estate, tmp_path):
    warnings, report = [], tmp_path / "report.html"
    mosaic, progress = open_mosaic({estate.negative: None}), Progress(warn=warnings.append)
    validation = cross_validate(mosaic, layer(estate.tracks), progress, report=str(report))
    assert sorted(row.values["fold"] for row in validation.lines.rows) == [1, 2, 3, 4]
    for row in validation.lines.rows:
        assert row.values["hausdorff"] == pytest.approx(hausdorff(row.geometry, estate.tracks[row.source]), abs=1)
    assert validation.summary.success_rate == 1
    assert "only 4 folds" in warnings[0]
    assert all(name in report.read_text() for name in ("QD-MAP", "QD-ML", "Shortest path", "Straight line", "Shipped"))
    assert "http" not in report.read_text()


def test_too_little_data_says_how_much_is_needed(estate, tmp_path):
    far = shapely.transform(estate.tracks, lambda xy: xy + 9000)
    with pytest.raises(InputError, match=r"0\.5\d km lie on the imagery.*needs 1 km.*The tracks cover"):
        train_trail_model(
            open_mosaic({estate.negative: None}), layer([estate.tracks[0], *far]), str(tmp_path / "m"), Progress()
        )


def test_cancelling_leaves_no_model(estate, tmp_path):
    shown = []
    progress = Progress(shown.append, is_cancelled=lambda: max(shown, default=0) > 0.15)
    with pytest.raises(CancelledError):
        train_trail_model(open_mosaic({estate.negative: None}), layer(estate.tracks), str(tmp_path / "m"), progress)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("successes", [0, 7, 20])
def test_the_success_interval_is_wilsons(successes):
    interval = summarise([1] * successes + [99] * (20 - successes), 50).success_interval()
    assert interval == pytest.approx(binomtest(successes, 20).proportion_ci(method="wilson"), abs=1e-3)
