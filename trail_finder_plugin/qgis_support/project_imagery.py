"""Which of a project's layers the user would take for the imagery."""

from qgis.core import Qgis, QgsDistanceArea, QgsMapLayer, QgsPointXY, QgsProject, QgsRasterLayer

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
