"""QGIS desktop under Xvfb, driven by real mouse and key events. The steps are in desktop_session.py."""

import pytest

from tests.gui.desktop_session import STEPS
from tests.gui.driving import run_in_desktop


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    return run_in_desktop("tests.gui.desktop_session", tmp_path_factory.mktemp("desktop"))


@pytest.mark.parametrize("step", [step.__name__ for step in STEPS])
def test_step(outcomes, step):
    assert outcomes.get(step, "QGIS ended before this step") == ""
