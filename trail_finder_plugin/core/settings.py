"""Defaults and limits. Every distance is in metres on the ground."""

from pathlib import Path

RESOURCES = Path(__file__).parents[1] / "resources"
DEFAULT_TRAIL_MODEL = RESOURCES / "models" / "trails-network.tfmodel"
MODEL_EXTENSION = "tfmodel"
SHEET_SUFFIXES = (".tif", ".tiff", ".jp2", ".vrt", ".img")

DEFAULT_SEED = 0
MAX_SEED = 2**31 - 1
DEFAULT_THRESHOLD_M = 50.0
NEAR_M = 10.0

MAX_PIXEL_M = 5.0
MAX_LEG_M = 25_000.0
MAX_ROUTE_M = 200_000.0
MAX_ROUTE_POINTS = 2000
MAX_NO_DATA_M = 100.0
MAX_MODEL_BYTES = 200 * 2**20
# Past this, ungrouped points that some field would split into much shorter routes are a mistake.
SUSPECT_ROUTE_M = 10_000.0

# A track is a line's match by location if it passes this close to both of the line's ends.
MATCH_RADIUS_M = 100.0
MAX_TRACK_GAP_M = 200.0
