"""The Python packages that the core needs, and which of them this QGIS lacks."""

from importlib.util import find_spec

PACKAGES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "skimage": "scikit-image",
    "rasterio": "rasterio",
    "shapely": "shapely",
    "pyproj": "pyproj",
    "sortedcontainers": "sortedcontainers",
}
"""The name to install, by the name to import."""


def missing_packages() -> list[str]:
    return [package for module, package in PACKAGES.items() if find_spec(module) is None]
