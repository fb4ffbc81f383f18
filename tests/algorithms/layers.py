"""Layers in memory."""

import numpy as np
from qgis.core import QgsFeature, QgsGeometry, QgsVectorLayer


def memory_layer(definition, rows):
    layer = QgsVectorLayer(definition, "points", "memory")
    for wkt, *attributes in rows:
        feature = QgsFeature(layer.fields())
        feature.setGeometry(QgsGeometry.fromWkt(wkt))
        feature.setAttributes(attributes)
        assert layer.dataProvider().addFeature(feature)
    return layer


def lines_of(layer):
    return [np.array([(p.x(), p.y()) for p in feature.geometry().vertices()]) for feature in layer.getFeatures()]
