"""Opens the generated scene, ready to trace."""

from collections.abc import Callable
from pathlib import Path
from tempfile import mkdtemp

from qgis.core import QgsFeature, QgsGeometry, QgsProcessingUtils, QgsProject, QgsRasterLayer, QgsVectorLayer
from qgis.gui import QgisInterface

from ..qgis_support.look import tr
from ..qgis_support.styles import style_ends, style_tracks
from .background import Background


def open_demo(iface: QgisInterface, background: Background, then: Callable[[], None]) -> None:
    path = Path(mkdtemp(dir=QgsProcessingUtils.tempFolder())) / "demo_scene.tif"

    def generate() -> str:
        from ..core.workflows.demo import generate_demo

        scene = generate_demo()
        scene.save(path)
        return scene.trail.wkt

    def show(track_wkt: str) -> None:
        project, image = QgsProject.instance(), QgsRasterLayer(str(path), tr("Demo scene (generated)"))
        track = QgsGeometry.fromWkt(track_wkt)
        ends = _layer(
            "Point", tr("Demo points"), image, [QgsGeometry.fromPointXY(track.asPolyline()[i]) for i in (0, -1)]
        )
        truth = _layer("LineString", tr("Demo GPS track"), image, [track])
        style_ends(ends)
        style_tracks(truth)
        if not project.mapLayers():
            project.setCrs(image.crs())
        for layer in image, truth, ends:
            node = project.layerTreeRoot().insertLayer(0, project.addMapLayer(layer, False))
            node.setItemVisibilityChecked(layer is not truth)
        iface.setActiveLayer(image)
        iface.zoomToActiveLayer()
        then()

    background.submit(generate, lambda future: show(future.result()))


def _layer(kind: str, name: str, image: QgsRasterLayer, geometries: list[QgsGeometry]) -> QgsVectorLayer:
    layer = QgsVectorLayer(f"{kind}?crs={image.crs().authid()}", name, "memory")
    layer.setCustomProperty("skipMemoryLayersCheck", 1)
    for geometry in geometries:
        feature = QgsFeature()
        feature.setGeometry(geometry)
        layer.dataProvider().addFeature(feature)
    return layer
