import numpy as np
import pytest
from qgis.core import QgsPointXY, QgsProcessingException, QgsProject, QgsRasterLayer

from tests.helpers import CRS


def test_outputs_load_styled(run, scene):
    import processing

    x, y = scene.trail[20]
    outputs = dict.fromkeys(("OUTPUT", "DIRECTION", "TEXTONS", "SUPERPIXELS"), "TEMPORARY_OUTPUT")
    extent = f"{x - 50},{x + 50},{y - 50},{y + 50} [{CRS}]"
    processing.runAndLoadResults("trailfinder:trailevidence", {"INPUT": [scene.image], "EXTENT": extent, **outputs})
    layers = {layer.renderer().type(): layer for layer in QgsProject.instance().mapLayers().values()}
    assert set(layers) == {"singlebandpseudocolor", "multibandcolor", "paletted", "singleSymbol"}
    assert layers["singlebandpseudocolor"].dataProvider().sample(QgsPointXY(x, y), 1)[0] > 5
    assert layers["singleSymbol"].featureCount() > 50
    assert all(np.isclose(layer.extent().width(), 100, atol=2) for layer in layers.values())


def test_the_paper_recipe_maps_single_pixels(run, scene):
    layer = QgsRasterLayer(run("trailevidence", INPUT=[scene.image], RECIPE=1)["OUTPUT"])
    assert (layer.width(), layer.bandCount(), layer.crs().authid()) == (640, 3, CRS)


def test_the_imagery_is_never_replaced(run, scene):
    with pytest.raises(QgsProcessingException, match="is also an input"):
        run("trailevidence", INPUT=[scene.image], OUTPUT=scene.image)
