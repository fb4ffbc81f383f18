"""A generated scene to try the tracer on. Nothing in it is a real place."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
import shapely
from rasterio.transform import Affine
from scipy.interpolate import CubicSpline

from ..imagery.painting import STROKE_STEP_M, blend, fractal, noise, plant_trees, stroke
from ..outputs import staged
from ..polylines import chainage, resample

# Open sea, so that nobody takes the scene for real ground.
CRS = "EPSG:32626"
WEST, NORTH = 500_000, 5_000_000

# Across and down, as shares of the scene's side.
_TRAIL = ((6, 90), (20, 84), (31, 88), (44, 80), (41, 71), (24, 66), (21, 59), (36, 56), (55, 61), (66, 54), (60, 43),
          (47, 36), (50, 27), (68, 28), (80, 21), (83, 11), (94, 7))  # fmt: skip
_SIDE_TRACK = ((55, 61), (66, 72), (82, 74), (101, 86))
_STREAM = ((-1, 30), (14, 36), (30, 42), (48, 47), (74, 42), (88, 50), (101, 48))


@dataclass(frozen=True)
class DemoScene:
    image: np.ndarray
    """(rows, columns, 3) bytes at 1 m, with the first pixel at WEST, NORTH in CRS."""
    trail: shapely.LineString

    def save(self, path: Path) -> None:
        size = len(self.image)
        grid = Affine(1, 0, WEST, 0, -1, NORTH)
        with staged(path) as draft, rasterio.open(draft, "w", "GTiff", size, size, 3, CRS, grid, "uint8") as sheet:
            sheet.write(self.image.transpose(2, 0, 1))


def generate_demo(size: int = 800, seed: int = 3) -> DemoScene:
    """A track that winds over pasture and through woods, past a side track and across a stream."""
    rng = np.random.default_rng(seed)
    trail, side_track, stream = (stroke(_curve(knots, size), size) for knots in (_TRAIL, _SIDE_TRACK, _STREAM))
    image = blend(np.array([0.33, 0.46, 0.27]), np.array([0.52, 0.52, 0.34]), 0.4 + 0.35 * fractal(rng, size, 160))
    image = blend(image, np.array([0.55, 0.55, 0.52]), 2 * (fractal(rng, size, 70) - 1.7))
    image *= np.exp(0.06 * fractal(rng, size, 12, 0.1))[..., None]
    image = blend(image, np.array([0.14, 0.22, 0.24]), stream.cover(3 + 0.7 * noise(rng, size, 9)))
    for path in side_track, trail:
        wear = 0.65 + 0.15 * noise(rng, size, 30)
        image = blend(image, np.array([0.74, 0.69, 0.58]), wear * path.cover(2.4 + 0.3 * noise(rng, size, 5)))
    woods = np.clip(1.5 * noise(rng, size, 170), 0.01, 0.9) * (np.minimum(trail.distance, side_track.distance) > 3.5)
    image = plant_trees(rng, image, woods, 3.5, 9, np.array([0.2, 0.33, 0.2]))
    line = shapely.LineString(trail.points[:, ::-1] * (1, -1) + (WEST, NORTH)).simplify(0.1)
    return DemoScene((np.clip(image, 0, 1) * 255).astype(np.uint8), line)


def _curve(knots: tuple[tuple[int, int], ...], size: int) -> np.ndarray:
    points = np.array(knots)[:, ::-1] * size / 100
    along = chainage(points)
    return resample(CubicSpline(along, points)(np.linspace(0, along[-1], 2000)), STROKE_STEP_M)
