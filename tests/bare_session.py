"""The end of scripts/test_bare_install.sh: in one process, the installed packages and QGIS's own PROJ both work."""

import os
import sys
from pathlib import Path

from qgis import utils
from qgis.core import QgsApplication, QgsVectorLayer

if __name__ == "__main__":
    home, variables = Path(sys.argv[1]), dict(os.environ)
    application = QgsApplication([], False, str(home / "profiles/default"))
    application.initQgis()
    utils.plugin_paths = [str(home / "profiles/default/python/plugins")]
    sys.path += [*utils.plugin_paths, str(Path(QgsApplication.pkgDataPath()) / "python/plugins")]
    import processing
    from processing.core.Processing import Processing

    Processing.initialize()
    utils.updateAvailablePlugins()
    assert utils.loadPlugin("trail_finder")
    assert utils.startProcessingPlugin("trail_finder")
    from trail_finder.trail_finder_plugin.core.workflows.demo import CRS, generate_demo

    scene, image = generate_demo(), str(home / "scene.tif")
    scene.save(Path(image))
    warped = processing.run(
        "gdal:warpreproject", {"INPUT": image, "TARGET_CRS": "EPSG:3857", "OUTPUT": str(home / "warped.tif")}
    )
    start, end = (f"{x},{y} [{CRS}]" for x, y in (scene.trail.coords[0], scene.trail.coords[-1]))
    clicks = {"START_POINT": start, "END_POINT": end, "OUTPUT": str(home / "line.gpkg")}
    line = processing.run("trailfinder:tracetrails", {"INPUT": warped["OUTPUT"], **clicks})["OUTPUT"]
    assert abs(next(QgsVectorLayer(line).getFeatures())["length_m"] / scene.trail.length - 1) < 0.02
    processing.run("trailfinder:trailevidence", {"INPUT": warped["OUTPUT"], "OUTPUT": str(home / "evidence.tif")})
    moved = processing.run("native:reprojectlayer", {"INPUT": line, "TARGET_CRS": "EPSG:4258", "OUTPUT": "memory:"})
    assert abs(moved["OUTPUT"].extent().xMinimum() + 27) < 0.01
    assert all(os.environ.get(name) == variables.get(name) for name in ("PROJ_DATA", "PROJ_LIB", "GDAL_DATA"))
    print("The bare installation traces and reprojects.", flush=True)
    os._exit(0)
