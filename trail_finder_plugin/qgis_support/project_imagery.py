"""Which of a project's layers the user would take for the imagery."""

from qgis import utils
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsDistanceArea,
    QgsMapLayer,
    QgsPointXY,
    QgsProcessingParameterDefinition,
    QgsProject,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import QThread

from ..core.settings import MAX_PIXEL_M, RESULT_TAG

_SERVICES = ("wms", "arcgismapserver")
_GREY_TYPES = (Qgis.DataType.Byte, Qgis.DataType.UInt16)


def obvious_imagery(project: QgsProject, active: QgsMapLayer | None = None) -> list[QgsRasterLayer]:
    """The visible files that look like orthoimagery; or else one service: the active layer, or the topmost."""
    root = project.layerTreeRoot()
    visible = [node.layer() for node in root.findLayers() if node.isVisible()]
    rasters = [layer for layer in visible if isinstance(layer, QgsRasterLayer) and layer.isValid()]
    services = [layer for layer in rasters if layer.providerType() in _SERVICES]
    if active in services:
        return [active]
    return [layer for layer in rasters if _is_imagery_file(layer, project)] or services[:1]


def fill_in_imagery(parameter: QgsProcessingParameterDefinition) -> None:
    """For dialogs only. Scripts get no default, and only the main thread may look at the project."""
    if utils.iface and QThread.currentThread() == QgsApplication.instance().thread():
        layers = obvious_imagery(QgsProject.instance(), utils.iface.activeLayer())
        parameter.setGuiDefaultValueOverride([layer.id() for layer in layers] or None)


def _is_imagery_file(layer: QgsRasterLayer, project: QgsProject) -> bool:
    if layer.providerType() != "gdal" or not layer.crs().isValid() or not layer.bandCount():
        return False
    provider, ruler, centre = layer.dataProvider(), QgsDistanceArea(), layer.extent().center()
    if layer.bandCount() < 3 and provider.sourceDataType(1) not in _GREY_TYPES:
        return False
    ruler.setSourceCrs(layer.crs(), project.transformContext())
    ruler.setEllipsoid("WGS84")
    pixel_m = ruler.measureLine(centre, QgsPointXY(centre.x(), centre.y() + layer.rasterUnitsPerPixelY()))
    return pixel_m <= MAX_PIXEL_M * 1.01 and RESULT_TAG not in provider.htmlMetadata()
