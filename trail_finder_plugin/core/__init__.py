"""The product itself: arrays and shapely in, dataclasses out. Never imports qgis or osgeo."""
