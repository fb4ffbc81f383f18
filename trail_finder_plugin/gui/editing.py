"""Adds a finished line to the project, as QGIS's own digitising tools would."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerUtils,
)
from qgis.gui import QgisInterface, QgsMapToolEdit

from ..qgis_support.look import tr
from ..qgis_support.styles import style_trails

if TYPE_CHECKING:
    from ..core.workflows.live import Point, Stretch

_SCRATCH = "trail_finder/scratch"


def add_line(
    iface: QgisInterface, stretches: Sequence["Stretch"], clicks: Sequence["Point"], crs: QgsCoordinateReferenceSystem
) -> bool:
    """To the active layer if it is a line layer being edited, or else to a scratch layer. False if the user cancels."""
    project, layer = QgsProject.instance(), iface.activeLayer()
    if not _is_editing_lines(layer):
        layer = _scratch_layer(project, crs)
    vertices = [stretches[0].xy[0], *(point for stretch in stretches for point in stretch.xy[1:])]
    line = QgsGeometry.fromPolylineXY([QgsPointXY(*point) for point in vertices])
    defaults = QgsMapToolEdit.defaultZValue(), QgsMapToolEdit.defaultMValue()
    (geometry,) = _in_crs_of(layer, line, crs).coerceToType(layer.wkbType(), *defaults)
    stops = QgsGeometry.fromMultiPointXY([QgsPointXY(*point) for point in clicks])

    layer.beginEditCommand(tr("Trace trail"))
    lengths = {"length_m": stretches, "guessed_m": [it for it in stretches if not it.seen]}
    own = [name for name in layer.fields().names() if name in lengths and layer.customProperty(_SCRATCH)]
    values = {layer.fields().indexOf(name): round(sum(it.length_m for it in lengths[name]), 1) for name in own}
    if len(values) == layer.fields().count():
        added = layer.addFeature(QgsVectorLayerUtils.createFeature(layer, geometry, values))
    else:
        added, _ = iface.vectorLayerTools().addFeature(layer, values, geometry)
    if not added:
        layer.destroyEditCommand()
        return False
    if project.topologicalEditing():
        layer.addTopologicalPoints(geometry)
        for other in filter(_is_editing_lines, iface.mapCanvas().layers()):
            if other is not layer:
                other.beginEditCommand(tr("Add vertices for a traced trail"))
                unchanged = other.addTopologicalPoints(_in_crs_of(other, stops, crs))
                other.destroyEditCommand() if unchanged else other.endEditCommand()
                other.triggerRepaint()
    layer.endEditCommand()
    layer.triggerRepaint()
    if layer is not iface.activeLayer():
        iface.setActiveLayer(layer)  # where Undo acts
    return True


def _is_editing_lines(layer: object) -> bool:
    return isinstance(layer, QgsVectorLayer) and layer.isEditable() and layer.geometryType() == Qgis.GeometryType.Line


def _in_crs_of(layer: QgsVectorLayer, geometry: QgsGeometry, crs: QgsCoordinateReferenceSystem) -> QgsGeometry:
    moved = QgsGeometry(geometry)
    moved.transform(QgsCoordinateTransform(crs, layer.crs(), QgsProject.instance()))
    return moved


def _scratch_layer(project: QgsProject, crs: QgsCoordinateReferenceSystem) -> QgsVectorLayer:
    ours = (it for it in project.mapLayers().values() if it.customProperty(_SCRATCH) and it.providerType() == "memory")
    if (layer := next((it for it in ours if not it.readOnly()), None)) is None:
        layer = QgsVectorLayer(
            "LineString?field=length_m:double&field=guessed_m:double", tr("Clicked trails"), "memory"
        )
        layer.setCrs(crs)
        layer.setCustomProperty(_SCRATCH, True)
        style_trails(layer)
        project.layerTreeRoot().insertLayer(0, project.addMapLayer(layer, False))
    layer.startEditing()
    return layer
