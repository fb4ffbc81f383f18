"""Real QGIS, with the plugin installed from its zip into an empty profile."""

import os
import subprocess

import pytest
from qgis.core import QgsProcessingFeedback, QgsProject

from scripts.headless import install_plugin, qgis_with_plugin


@pytest.fixture(scope="session")
def application():
    with qgis_with_plugin() as application:
        yield application


@pytest.fixture(scope="session")
def qgis_process(tmp_path_factory):
    home = install_plugin(tmp_path_factory.mktemp("home"))

    def qgis_process(*words, **variables):
        environment = os.environ | {"QGIS_CUSTOM_CONFIG_PATH": str(home), **variables}
        return subprocess.run(["qgis_process", *words], env=environment, cwd=home, capture_output=True, text=True)

    assert qgis_process("plugins", "enable", "trail_finder").returncode == 0
    return qgis_process


@pytest.fixture
def feedback():
    return QgsProcessingFeedback()


@pytest.fixture
def run(application, feedback):
    import processing

    def run(name, **parameters):
        return processing.run(f"trailfinder:{name}", {"OUTPUT": "TEMPORARY_OUTPUT", **parameters}, feedback=feedback)

    yield run
    QgsProject.instance().clear()
