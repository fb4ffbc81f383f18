"""Times the plugin in QGIS desktop, and takes the manual's picture of the map tool. It is not a test.

scripts/in_qgis.sh python -m tests.gui.measure_desktop SHEET, where SHEET is about 2 km across.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from qgis import utils
from qgis.core import QgsProject, QgsRasterLayer
from qgis.PyQt.QtCore import QTimer

from tests.gui.driving import ROOT, canvas, click, move, open_demo, pause, plugin, run_in_desktop, settle


def loading(home):
    utils.updateAvailablePlugins()
    times = []
    for _ in range(2):  # the first start compiles the source
        utils.unloadPlugin("trail_finder")
        started = time.perf_counter()
        assert utils.loadPlugin("trail_finder")
        assert utils.startPlugin("trail_finder")
        times.append(1000 * (time.perf_counter() - started))
    return "{:.0f} ms the first time, then {:.0f} ms".format(*times)


def picture(home):
    trail = open_demo()
    click(trail[0])
    settle()
    click(trail[len(trail) // 2])
    settle()
    move(trail[-1] - (450, 40))
    utils.iface.messageBar().clearWidgets()
    pause(1)
    utils.iface.mainWindow().grab().scaledToWidth(1100, 1).save(str(ROOT / "docs/images/tool.jpg"), quality=85)
    plugin().tool.session.keep(0)


def following(home):
    QgsProject.instance().clear()
    sheet = QgsProject.instance().addMapLayer(QgsRasterLayer(os.environ["SHEET"], "sheet"))
    QgsProject.instance().setCrs(sheet.crs())
    pause(0.1)
    canvas().setExtent(box := sheet.extent())
    beats, heart, started = [], QTimer(), time.perf_counter()
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start(5)
    settle()
    corner, size = np.array([box.xMinimum(), box.yMinimum()]), np.array([box.width(), box.height()])
    click(corner + 0.03 * size)
    settle()
    assert plugin().tool.session.points, utils.iface.messageBar().currentItem().text()
    ready, times = time.perf_counter() - started, []
    heart.stop()
    for share in np.random.default_rng(0).uniform(0.03, 0.97, (200, 2)):
        started = time.perf_counter()
        move(corner + share * size)
        canvas().viewport().repaint()
        elapsed = 1000 * (time.perf_counter() - started)
        if plugin().tool.seen_band.numberOfVertices() + plugin().tool.guessed_band.numberOfVertices() > 2:
            times.append(elapsed)
    return (
        f"ready in {ready:.1f} s, with the window held for at most {1000 * np.diff(beats).max():.0f} ms; "
        f"{len(times)} previews, median {np.median(times):.0f} ms, slowest {max(times):.0f} ms"
    )


STEPS = [loading, picture, following]

if __name__ == "__main__":
    os.environ["SHEET"] = str(Path(sys.argv[1]).absolute())
    with tempfile.TemporaryDirectory() as folder:
        for name, outcome in run_in_desktop(__spec__.name, Path(folder)).items():
            print(name, outcome)
