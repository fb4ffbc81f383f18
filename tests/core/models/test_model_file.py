import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trail_finder_plugin.core.errors import InputError
from trail_finder_plugin.core.models import model_file
from trail_finder_plugin.core.settings import DEFAULT_TRAIL_MODEL
from trail_finder_plugin.core.trails.model import TrailModel


def entries(path):
    with np.load(path, allow_pickle=False) as archive:
        return dict(archive)


def test_saving_and_loading_loses_nothing(tmp_path):
    TrailModel.load(DEFAULT_TRAIL_MODEL).save(tmp_path / "copy")
    np.testing.assert_equal(entries(tmp_path / "copy"), entries(DEFAULT_TRAIL_MODEL))


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 99}, {}, "newer Trail Finder"),
        ({"kind": "structures"}, {}, "finds structures, not trails"),
        ({"format": "other"}, {}, "not a Trail Finder model"),
        ({"recipe": "unheard of"}, {}, "damaged"),
        ({"pixel_m": 0}, {}, "damaged"),
        ({"settings": {"beta": "high"}}, {}, "damaged"),
        ({}, {"layer2_weights": np.ones((3, 3, 5, 5), "f")}, "damaged"),
        ({}, {"layer0_bias": np.full(32, np.nan, "f")}, "damaged"),
        ({}, {"texton_direction": np.ones(2)}, "damaged"),
        ({}, {"extra": np.array([{}], object)}, "damaged"),
    ],
)
def test_altered_models_are_refused(tmp_path, header, arrays, message):
    content = entries(DEFAULT_TRAIL_MODEL)
    content["header"] = json.dumps(json.loads(str(content["header"])) | header)
    np.savez(tmp_path / "model.npz", **content | arrays)
    with pytest.raises(InputError, match=message):
        TrailModel.load(tmp_path / "model.npz")


@pytest.mark.parametrize("content", [b"", b"text", pickle.dumps({"a": 1})])
def test_foreign_files_are_refused(tmp_path, content):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(InputError, match="not a Trail Finder model"):
        TrailModel.load(tmp_path / "model")


@given(st.floats(0, 0.98), st.booleans())
def test_cut_or_corrupted_files_are_refused(tmp_path_factory, share, cut):
    content, path = DEFAULT_TRAIL_MODEL.read_bytes(), tmp_path_factory.mktemp("damaged") / "model"
    at = int(share * len(content))
    path.write_bytes(content[:at] + (b"" if cut else b"\xff" * 100 + content[at + 100 :]))
    with pytest.raises(InputError, match="damaged"):
        TrailModel.load(path)


def test_oversized_models_are_refused(monkeypatch):
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 1000)
    with pytest.raises(InputError, match="the limit is"):
        TrailModel.load(DEFAULT_TRAIL_MODEL)
