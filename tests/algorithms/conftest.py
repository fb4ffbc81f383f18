"""Real QGIS, with the plugin installed from its zip into an empty profile."""

import sys
import zipfile
from pathlib import Path

import pytest
from qgis import utils
from qgis.core import QgsApplication, QgsProcessingFeedback, QgsProject

from scripts.build_zip import build_zip


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A QGIS configuration folder whose default profile holds only this plugin."""
    folder = tmp_path_factory.mktemp("qgis")
    with zipfile.ZipFile(build_zip(folder)) as archive:
        archive.extractall(folder / "profiles/default/python/plugins")
    return folder


@pytest.fixture(scope="session")
def application(home):
    application = QgsApplication([], True, str(home / "profiles/default"))
    application.initQgis()
    plugins = str(home / "profiles/default/python/plugins")
    sys.path += [plugins, str(Path(QgsApplication.pkgDataPath()) / "python/plugins")]
    from processing.core.Processing import Processing

    Processing.initialize()
    utils.plugin_paths = [plugins]
    utils.updateAvailablePlugins()
    assert utils.loadPlugin("trail_finder")
    assert utils.startProcessingPlugin("trail_finder")
    yield application
    QgsProject.instance().clear()
    utils.unloadPlugin("trail_finder")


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
