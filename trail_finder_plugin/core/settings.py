"""Defaults and limits. Every distance is in metres on the ground.

Scripts and models give a choice by its number, so the order of each list of choices is fixed.
"""

from enum import Enum
from pathlib import Path

RESOURCES = Path(__file__).parents[1] / "resources"
MODEL_EXTENSION = "tfmodel"
SHIPPED_TRAIL_MODELS = {
    name: RESOURCES / "models" / f"trails-{name}.{MODEL_EXTENSION}" for name in ("network", "paper")
}
DEFAULT_RECIPE = "network"
DEFAULT_TRAIL_MODEL = SHIPPED_TRAIL_MODELS[DEFAULT_RECIPE]
SHEET_SUFFIXES = (".tif", ".tiff", ".jp2", ".vrt", ".img", ".jpg", ".jpeg", ".png")
RESULT_TAG = "TRAIL_FINDER_RESULT"
"""Marks the rasters that we write, so that they are not taken for imagery."""


class Selection(Enum):
    """How the line is chosen."""

    SHORTEST = "shortest"
    QD_ML = "qd-ml"
    QD_MAP = "qd-map"


class Avoidance(Enum):
    """Whether areas to avoid are never crossed, or only where going round is much worse."""

    WALL = "wall"
    PENALTY = "penalty"


DEFAULT_AVOIDANCE = Avoidance.WALL
DEFAULT_SELECTION = Selection.QD_MAP
DEFAULT_SEED = 0
MAX_SEED = 2**31 - 1
DEFAULT_THRESHOLD_M = 50.0
NEAR_M = 10.0
DEFAULT_DEVIATION_M = 20.0
DEFAULT_MAX_OFFSET_M = 30.0
DEFAULT_PIECE_M = 2000.0
DEFAULT_FOLDS = 5
TRACK_SUFFIXES = (".gpx", ".kml", ".kmz")


class FieldKind(Enum):
    """How neighbouring sites affect each other: not at all, all alike, or according to the image."""

    LOGISTIC = "logistic"
    MRF = "mrf"
    DRF = "drf"


class Inference(Enum):
    LOOPY = "loopy"
    GENERALISED = "generalised"
    GIBBS = "gibbs"


DEFAULT_STRUCTURE_MODEL = RESOURCES / "models" / f"structures.{MODEL_EXTENSION}"
STRUCTURE_FEATURES = ("network", "colour", "paper")
DEFAULT_FEATURES = "network"
DEFAULT_FIELD_KIND = FieldKind.DRF
DEFAULT_INFERENCE = Inference.LOOPY
DEFAULT_TOLERANCE_M = 12.0

MIN_PIECE_M = 100.0
MIN_TRAINING_M = 1000.0
MAX_ALTERNATIVES = 3
MAX_SERVICE_KM2 = 100.0
MAX_FOLDS = 100
MAX_OFFSET_M = 100.0
MAX_PIXEL_M = 5.0
MAX_LEG_M = 25_000.0
MAX_ROUTE_M = 200_000.0
MAX_ROUTE_POINTS = 2000
MAX_NO_DATA_M = 100.0
MAX_SPAN_M = 500_000.0
MAX_SUPERPIXEL_KM2 = 25.0
MAX_MODEL_BYTES = 200 * 2**20
# Past this, ungrouped points that some field would split into much shorter routes are a mistake.
SUSPECT_ROUTE_M = 10_000.0

# A track is a line's match by location if it passes this close to both of the line's ends.
MATCH_RADIUS_M = 100.0
MAX_TRACK_GAP_M = 200.0
