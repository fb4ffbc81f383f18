"""The steps that test_desktop.py runs inside QGIS desktop, in order. Each starts where the one before it ended."""

import os
import sys

import numpy as np
from qgis import utils
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtWidgets import QApplication, QLineEdit, QMessageBox, QPushButton, QTextEdit

from tests.gui.driving import (
    canvas,
    click,
    finish,
    load_plugin,
    loaded_packages,
    move,
    named,
    open_demo,
    pause,
    plugin,
    press,
    settle,
    vertices,
    wait,
)

STEPS = []
state = {}


def step(function):
    STEPS.append(function)
    return function


def off_trail(geometry, trail):
    return geometry.hausdorffDistanceDensify(QgsGeometry.fromPolylineXY([QgsPointXY(*xy) for xy in trail]), 0.2)


def on_modal(act):
    def look():
        act(dialog) if (dialog := QApplication.activeModalWidget()) else QTimer.singleShot(50, look)

    QTimer.singleShot(50, look)


@step
def loading_imports_nothing_heavy(home):
    before = loaded_packages()
    load_plugin()
    assert loaded_packages() == before


@step
def the_trail_follows_the_cursor(home):
    trail = state["trail"] = open_demo()
    click(trail[0])
    settle()
    for index in 30, 70:
        move(trail[index])
        assert off_trail(plugin().tool.seen_band.asGeometry(), trail[: index + 1]) < 8
    assert plugin().tool.guessed_band.numberOfVertices() == 0
    move(trail[0] + (-20, 150))
    assert plugin().tool.guessed_band.asGeometry().length() > 60


@step
def backspace_undoes_and_right_click_adds_to_a_scratch_layer(home):
    trail = state["trail"]
    click(trail[40])
    click(trail[40] + (0, 150))
    press(Qt.Key.Key_Backspace)
    click(trail[-1])  # before the ground is ready
    finish(trail[-1])
    wait(lambda: named("Clicked trails"))
    (feature,) = named("Clicked trails").getFeatures()
    assert off_trail(feature.geometry(), trail) < 6
    assert abs(feature["length_m"] - feature.geometry().length()) < 3
    assert not plugin().tool.session.points
    named("Clicked trails").undoStack().undo()
    assert not list(named("Clicked trails").getFeatures())
    named("Clicked trails").rollBack()


@step
def the_rest_of_the_tutorial(home):
    import processing

    def run(name, **values):
        dialog = processing.createAlgorithmDialog(f"trailfinder:{name}")
        dialog.show()
        dialog.setParameters(values)
        dialog.runButton().click()
        wait(lambda: dialog.wasExecuted() and dialog.runButton().isEnabled())
        log = dialog.findChild(QTextEdit, "txtLog").toPlainText()
        dialog.close()
        return log

    run("tracetrails", ENDPOINTS=named("Demo points").id(), STRETCHES="TEMPORARY_OUTPUT")
    assert next(named("Traced trails").getFeatures())["confidence"] > 0.8
    log = run("evaluatetrails", INPUT=named("Traced trails").id(), TRACKS=named("Demo GPS track").id())
    assert "1 (100%) under 50 m" in log
    assert ".html" in log
    QgsProject.instance().removeMapLayers(
        [named(it).id() for it in ("Traced trails", "Seen and guessed stretches", "Scored lines")]
    )


@step
def a_click_off_the_imagery_is_refused(home):
    click(state["trail"][0] - (90, 0))
    settle()
    assert not plugin().tool.session.points
    assert "not on the imagery" in utils.iface.messageBar().currentItem().text()


@step
def editing_honours_snapping_topology_the_form_and_undo(home):
    project, trail = QgsProject.instance(), state["trail"]
    layer = project.addMapLayer(
        QgsVectorLayer(f"MultiLineStringZ?crs={project.crs().authid()}&field=name:string", "Mine", "memory")
    )
    road, (x, y) = QgsFeature(layer.fields()), trail[30].round() + 0.125
    road.setGeometry(QgsGeometry.fromWkt(f"MultiLineStringZ(({x} {y - 60} 0, {x} {y + 60} 0))"))
    layer.dataProvider().addFeature(road)
    layer.startEditing()
    utils.iface.setActiveLayer(layer)
    snapping = project.snappingConfig()
    snapping.setEnabled(True)
    snapping.setMode(Qgis.SnappingMode.AllLayers)
    snapping.setTypeFlag(Qgis.SnappingType.Segment)
    project.setSnappingConfig(snapping)
    project.setTopologicalEditing(True)
    settle()
    move((x + 4, y))
    pause(0.5)  # for the snapping index
    click(trail[0])
    settle()
    click((x + 4, y))

    on_modal(lambda form: form.reject())
    finish((x, y))
    assert (layer.featureCount(), len(plugin().tool.session.points)) == (1, 2)
    on_modal(lambda form: (form.findChild(QLineEdit, "name").setText("Ridge"), form.accept()))
    finish((x, y))
    lines = {feature["name"] or "": vertices(feature.geometry()) for feature in layer.getFeatures()}
    assert lines["Ridge"][-1][0] == x
    assert np.array_equal(lines[""][1], lines["Ridge"][-1])
    layer.undoStack().undo()
    assert [len(vertices(feature.geometry())) for feature in layer.getFeatures()] == [2]
    layer.rollBack()
    snapping.setEnabled(False)
    project.setSnappingConfig(snapping)


@step
def the_batch_dialog_runs_five_sheets(home):
    import shapely
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
    from rasterio.transform import Affine

    from tests.helpers import GRID, arc, meadow, on_map, read_vector, write_raster, write_vector

    trail, ends = arc((40, 100), 70, 10, 170), []
    for sheet in range(5):
        write_raster(home / f"sheet{sheet}.tif", meadow(200, trail), GRID * Affine.translation(200 * sheet, 0))
        ends += list(on_map(trail[[0, -1]] + (0, 200 * sheet)))
    points = write_vector(home / "district.gpkg", shapely.points([*ends, ends[0], ends[2]]), route=np.arange(12) // 2)
    dialog = BatchAlgorithmDialog(QgsApplication.processingRegistry().createAlgorithmById("trailfinder:tracetrails"))
    dialog.show()
    panel, inputs = dialog.mainWidget(), {"ENDPOINTS": points, "GROUP_EXPRESSION": "route"}
    rows = [
        {
            panel.PARAMETERS: inputs | {"INPUT": [str(home / f"sheet{row}.tif")]},
            panel.OUTPUTS: {"OUTPUT": str(home / f"traced{row}.gpkg")},
        }
        for row in range(5)
    ]
    panel.load_batch_file_3_40_version({panel.ROWS: rows})
    dialog.runButton().click()
    log = dialog.findChild(QTextEdit, "txtLog")
    wait(lambda: "Batch execution completed" in log.toPlainText())
    assert [read_vector(home / f"traced{row}.gpkg")[1]["route"] for row in range(5)] == [[row] for row in range(5)]
    assert log.toPlainText().count("give all the sheets") == 2
    assert log.toPlainText().count("TRACED_COUNT") >= 5, log.toPlainText()[-1500:]
    dialog.close()


@step
def the_tool_traces_on_a_service_in_another_crs(home):
    from tests.helpers import CRS
    from tests.tile_server import serving
    from trail_finder_plugin.core.geodesy import reproject

    project, image = QgsProject.instance(), named("Demo scene (generated)")
    with serving(image.source(), home / "requests.log") as source:
        project.addMapLayer(QgsRasterLayer(source, "Aerial", "wms"))
        project.removeMapLayer(image)
        project.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
        settle()
        trail = reproject(state["trail"], CRS, "EPSG:3857")
        click(trail[0])
        settle()
        move(trail[60])
        assert off_trail(plugin().tool.seen_band.asGeometry(), trail[:61]) < 12
        press(Qt.Key.Key_Escape)
        assert not plugin().tool.session.points
        settle()
        project.removeMapLayer(named("Aerial"))


@step
def missing_packages_are_installed_only_with_consent(home):
    from tests.algorithms.test_install_dependencies import wheel

    packages = sys.modules["trail_finder.trail_finder_plugin.qgis_support.dependencies"].PACKAGES
    packages["only_for_the_button"] = "only_for_the_button", "1"
    wheel(home, "only_for_the_button", "1")
    os.environ |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(home)}
    (bar := utils.iface.messageBar()).clearWidgets()
    plugin().actions["demo"].trigger()
    (button,) = (it for it in bar.findChildren(QPushButton) if it.text().startswith("Install"))
    on_modal(lambda box: box.button(QMessageBox.StandardButton.No).click())
    button.click()
    assert not list(home.rglob("trail-finder-packages"))
    on_modal(lambda box: box.button(QMessageBox.StandardButton.Yes).click())
    button.click()
    wait(lambda: bar.currentItem() and "ready to use" in bar.currentItem().text())
    assert __import__("only_for_the_button").VERSION == "1"


@step
def unloading_leaves_nothing_and_it_loads_again(home):
    items = len(canvas().scene().items())
    assert utils.unloadPlugin("trail_finder")
    pause(0.2)
    assert len(canvas().scene().items()) <= items - 3
    assert QgsApplication.processingRegistry().providerById("trailfinder") is None
    assert not [
        it for it in utils.iface.pluginToolBar().actions() + utils.iface.pluginMenu().actions() if "Trail" in it.text()
    ]
    assert not [entry for entry in sys.path if "trail-finder-packages" in entry]
    QgsProject.instance().clear()
    load_plugin()
    trail = open_demo()
    click(trail[0])
    settle()
    move(trail[30])
    assert plugin().tool.seen_band.numberOfVertices() > 5


@step
def a_new_project_drops_the_line(home):
    QgsProject.instance().clear()
    pause(0.4)
    assert plugin().tool.session is None
    assert plugin().tool.seen_band.numberOfVertices() == 0
