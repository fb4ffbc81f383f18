"""The real training imagery, with what is known about its trails."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyogrio.raw
import rasterio
import shapely

# Never trained on: textons are fitted and search settings are chosen on these.
HELD_BACK = ("10078690", "10228720", "10228750", "23279050")
MASSACHUSETTS_CREDIT = (
    "Trained on imagery from MassGIS, Commonwealth of Massachusetts, with labels © OpenStreetMap contributors, "
    "as compiled by V. Mnih (2013)."
)
CREDIT = f"{MASSACHUSETTS_CREDIT} Also on imagery © swisstopo."
TORRENT = np.s_[1660:2060, 150:400]
"""Where the unlabelled sheet has a stream bed, and no trail (model-labelled)."""
_UNLABELLED_PIXEL_M = 0.82


@dataclass
class TrainingSheet:
    name: str
    pixels: np.ndarray
    """(rows, columns, 4) bytes: red, green, blue, and 255 where valid."""
    pixel_m: float
    trails: np.ndarray
    """(n, 2) rows and columns, a pixel apart along one centreline after another."""
    unsure: np.ndarray
    """Pixels that may be unmapped trails, and teach nothing."""
    is_mapped: bool
    built: np.ndarray | None = None
    """Pixels under buildings, where those are mapped."""


def load_sheet(path: Path, lines: np.ndarray, pixel_m: float | None = None) -> TrainingSheet:
    with rasterio.open(path) as source:
        pixels = np.dstack([*source.read(), source.dataset_mask()])
        parts = [line for line in shapely.get_parts(lines) if line.length > 5]
        points = [shapely.line_interpolate_point(part, np.arange(0, part.length, source.res[0])) for part in parts]
        xy = shapely.get_coordinates(np.concatenate(points)) if points else np.empty((0, 2))
        trails = np.column_stack((~source.transform * xy.T)[::-1])
        return TrainingSheet(
            path.stem, pixels, pixel_m or source.res[0], trails, np.zeros(source.shape, bool), pixel_m is None
        )


def load_mapped(data: Path) -> list[TrainingSheet]:
    _, _, geometries, (names,) = pyogrio.raw.read(data / "train/network.gpkg")
    lines = shapely.from_wkb(geometries)
    return [load_sheet(path, lines[names == path.stem]) for path in sorted(data.glob("train/sheets/*.tif"))]


def load_unlabelled(data: Path) -> list[TrainingSheet]:
    no_lines = np.empty(0, object)
    return [load_sheet(path, no_lines, _UNLABELLED_PIXEL_M) for path in sorted(data.glob("unlabelled/*.tif"))]
