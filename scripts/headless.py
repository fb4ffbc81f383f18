"""QGIS without a window, with the plugin installed from its zip into an empty profile."""

import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication, QgsProject

from .build_zip import build_zip

_applications: list[QgsApplication] = []  # QGIS crashes if its application is collected before Python ends


def install_plugin(home: Path) -> Path:
    """Make `home` a QGIS configuration folder whose default profile holds only this plugin."""
    with zipfile.ZipFile(build_zip(home)) as archive:
        archive.extractall(home / "profiles/default/python/plugins")
    return home


@contextmanager
def qgis_with_plugin() -> Iterator[QgsApplication]:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["QGIS_CUSTOM_CONFIG_PATH"] = home
        profile = install_plugin(Path(home)) / "profiles/default"
        _applications.append(application := QgsApplication([], True, str(profile)))
        application.initQgis()
        utils.plugin_paths = [str(profile / "python/plugins")]
        sys.path += [*utils.plugin_paths, str(Path(QgsApplication.pkgDataPath()) / "python/plugins")]
        from processing.core.Processing import Processing

        Processing.initialize()
        utils.updateAvailablePlugins()
        if not (utils.loadPlugin("trail_finder") and utils.startProcessingPlugin("trail_finder")):
            raise RuntimeError("The plugin does not load.")
        yield application
        QgsProject.instance().clear()
        utils.unloadPlugin("trail_finder")
