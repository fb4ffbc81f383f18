"""The entry point that QGIS calls."""

from typing import Any


def classFactory(iface: Any) -> Any:
    from .algorithms.provider import TrailFinderProvider
    from .trail_finder_plugin.gui.plugin import TrailFinderPlugin

    return TrailFinderPlugin(iface, TrailFinderProvider)
