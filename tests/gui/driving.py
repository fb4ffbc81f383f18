"""Acts on a running QGIS desktop as a user does."""

import json
import os
import shutil
import subprocess
import sys
import time
import traceback
from pathlib import Path

import numpy as np
from qgis import utils
from qgis.core import QgsPointXY, QgsProject
from qgis.PyQt.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt, QTimer
from qgis.PyQt.QtGui import QMouseEvent
from qgis.PyQt.QtTest import QTest

from scripts.build_zip import ROOT
from scripts.headless import install_plugin


def run_in_desktop(module, home):
    """Run the STEPS of a module in QGIS desktop, and give by name what each returned or raised."""
    (install_plugin(home) / "profiles/default/QGIS").mkdir()
    (home / "profiles/default/QGIS/QGIS3.ini").write_text(
        "[core]\nNewsFeed\\httpsfeedqgisorg\\disabled=true\n[fonts]\ndownloadMissingFonts=false\n"
    )
    (home / "start.py").write_text(
        f"import tests.gui.driving, {module}; tests.gui.driving.start({module}.STEPS, {str(home)!r})"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), os.environ.get("PYTHONPATH", "")])}
    command = ["qgis", "--nologo", "--noversioncheck", "--profiles-path", home, "--code", home / "start.py"]
    if shutil.which("xvfb-run"):
        command = ["xvfb-run", "-a", "-s", "-screen 0 1500x1000x24", *command]
    environment["QT_QPA_PLATFORM"] = "xcb" if shutil.which("xvfb-run") else "offscreen"
    done = subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True, timeout=400)
    assert (home / "outcomes.json").exists(), done.stderr[-3000:]
    return json.loads((home / "outcomes.json").read_text())


def start(steps, home):
    def run():
        outcomes, said = {}, []
        sys.excepthook = lambda *error: said.append("".join(traceback.format_exception(*error)))
        utils.iface.mainWindow().resize(1500, 1000)
        for step in steps:
            try:
                said.append(step(Path(home)) or "")
            except Exception:
                said.append(traceback.format_exc())
            outcomes[step.__name__] = "".join(said)
            said.clear()
            (Path(home) / "outcomes.json").write_text(json.dumps(outcomes))
        os._exit(0)

    QTimer.singleShot(500, run)


def plugin():
    return utils.plugins["trail_finder"]


def canvas():
    return utils.iface.mapCanvas()


def wait(until, seconds=90):
    deadline = time.monotonic() + seconds
    while not until():
        assert time.monotonic() < deadline, "timed out"
        QCoreApplication.processEvents()
        time.sleep(0.002)
    QCoreApplication.processEvents()


def pause(seconds):
    end = time.monotonic() + seconds
    wait(lambda: time.monotonic() > end)


def settle():
    pause(0.3)
    wait(lambda: not plugin().tool.session.is_busy)


def pixel(xy):
    point = canvas().getCoordinateTransform().transform(QgsPointXY(*xy))
    return QPoint(round(point.x()), round(point.y()))


def move(xy):
    none = Qt.MouseButton.NoButton
    event = QMouseEvent(QEvent.Type.MouseMove, QPointF(pixel(xy)), none, none, Qt.KeyboardModifier.NoModifier)
    QCoreApplication.sendEvent(canvas().viewport(), event)
    QCoreApplication.processEvents()


def click(xy, button=Qt.MouseButton.LeftButton):
    move(xy)
    QTest.mouseClick(canvas().viewport(), button, pos=pixel(xy))


def finish(xy):
    click(xy, Qt.MouseButton.RightButton)


def press(key):
    QTest.keyClick(canvas(), key)
    QCoreApplication.processEvents()


def named(name):
    return next(iter(QgsProject.instance().mapLayersByName(name)), None)


def vertices(geometry):
    return np.array([(point.x(), point.y()) for point in geometry.vertices()])


def open_demo():
    plugin().actions["demo"].trigger()
    wait(lambda: plugin().tool is not None and named("Demo points"))
    settle()
    return vertices(next(named("Demo GPS track").getFeatures()).geometry())


def load_plugin():
    utils.updateAvailablePlugins()
    assert utils.loadPlugin("trail_finder")
    assert utils.startPlugin("trail_finder")


def loaded_packages():
    return {"scipy", "rasterio", "sklearn", "skimage", "shapely", "pyproj"} & set(sys.modules)
