"""The Python packages that the core needs, which of them this QGIS lacks, and the folder for those that we add."""

import importlib
import re
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from qgis.core import QgsApplication

from .look import tr

PACKAGES = {
    "numpy": ("numpy", "1.26"),
    "scipy": ("scipy", "1.11"),
    "sklearn": ("scikit-learn", "1.3"),
    "skimage": ("scikit-image", "0.22"),
    "rasterio": ("rasterio", "1.3.9"),
    "shapely": ("shapely", "2.0"),
    "pyproj": ("pyproj", "3.5"),
    "sortedcontainers": ("sortedcontainers", "2.4"),
}
"""The name to install and the oldest version that works, by the name to import."""


def missing_packages() -> list[str]:
    return [package for module, (package, _) in PACKAGES.items() if find_spec(module) is None]


def outdated_message() -> str:
    """We never hide a package that QGIS ships, so only the user can cure this."""
    old = [
        f"{name} {version} ({oldest})"
        for name, oldest in PACKAGES.values()
        if (version := _version(name)) and _numbers(version) < _numbers(oldest)
    ]
    message = tr(
        "These packages of this QGIS are too old, and need the versions in brackets: {}. Update them, or QGIS."
    )
    return message.format(", ".join(old)) if old else ""


@cache
def _version(name: str) -> str:
    from importlib import metadata  # slow to import

    return next((it.version for it in metadata.distributions(name=name)), "")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def missing_message() -> str:
    """Empty if nothing is missing or too old."""
    if message := outdated_message():
        return message
    if not (missing := ", ".join(missing_packages())):
        return ""
    return tr(
        "Trail Finder needs these Python packages, which this QGIS lacks: {}. "
        "Choose Plugins > Trail Finder > Install Dependencies, or run trailfinder:installdependencies."
    ).format(missing)


def private_folder() -> Path:
    """Outside the plugin's own folder, so that it outlives an upgrade."""
    python = f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"
    return Path(QgsApplication.qgisSettingsDirPath()).absolute() / "trail-finder-packages" / python


def use_private_folder() -> None:
    """It goes last, so that whatever QGIS ships comes first."""
    if private_folder().is_dir():
        leave_private_folder()
        sys.path.append(str(private_folder()))
        importlib.invalidate_caches()


def leave_private_folder() -> None:
    sys.path[:] = [entry for entry in sys.path if entry != str(private_folder())]
