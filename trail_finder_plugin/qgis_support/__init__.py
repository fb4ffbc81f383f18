"""Glue between QGIS and the core."""
