"""Real pip, on a folder of made-up wheels. scripts/test_bare_install.sh does it with the real ones."""

import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProcessingException


def wheel(folder, name, version, requires="", code=""):
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}/__init__.py", f"VERSION = '{version}'\n{code}")
        record = f"{name}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {it}\n" for it in requires.split())
        archive.writestr(f"{record}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}")
        archive.writestr(f"{record}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{record}/RECORD", "")


@pytest.fixture
def lacking(application, tmp_path, monkeypatch):
    """Makes the plugin need a package that nobody has, and gives its name."""
    name = f"only_for_{tmp_path.name.lower().strip('_')}"
    monkeypatch.setitem(
        sys.modules["trail_finder.trail_finder_plugin.qgis_support.dependencies"].PACKAGES, name, (name, "1")
    )
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "executable", str(Path(sys.prefix) / "bin/qgis"))
    return name


def test_installs_only_what_is_missing_in_versions_that_suit_qgis(run, application, lacking, tmp_path):
    wheel(tmp_path, lacking, "2", "numpy>=99")
    wheel(tmp_path, lacking, "1", "numpy its_helper")
    wheel(tmp_path, "its_helper", "1")
    wheel(tmp_path, "numpy", "99")
    tracing = application.processingRegistry().algorithmById("trailfinder:tracetrails")
    assert lacking in tracing.canExecute()[1]
    results = run("installdependencies")
    assert sorted(results["INSTALLED"].split()) == ["its_helper==1", f"{lacking}==1"]
    assert sys.path[-1] == results["FOLDER"]
    assert __import__(lacking).VERSION == "1"
    assert not np.__file__.startswith(results["FOLDER"])
    assert tracing.canExecute()[0]
    assert run("installdependencies")["INSTALLED"] == ""


@pytest.mark.parametrize("on_offer", [False, True])
def test_a_failure_changes_nothing_and_gives_the_manual_commands(run, application, lacking, tmp_path, on_offer):
    if on_offer:
        wheel(tmp_path, lacking, "1", code="raise ImportError('built for another machine')")
    folder = Path(application.qgisSettingsDirPath()) / "trail-finder-packages"
    before = set(folder.rglob("*"))
    with pytest.raises(
        QgsProcessingException, match=f"(?s)OSGeo4W Shell.*macOS.*apt install.*conda install.*{lacking}"
    ):
        run("installdependencies")
    assert set(folder.rglob("*")) == before


def test_a_package_that_is_too_old_is_named(run, application, monkeypatch):
    packages = sys.modules["trail_finder.trail_finder_plugin.qgis_support.dependencies"].PACKAGES
    monkeypatch.setitem(packages, "numpy", ("numpy", "99"))
    with pytest.raises(QgsProcessingException, match=f"too old.*numpy {np.__version__} .99."):
        run("installdependencies")
