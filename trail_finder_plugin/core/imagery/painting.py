"""Brushes for generated imagery, shared by the demo scene and the training of the shipped model.

Images are square, (rows, columns, 3) floats from 0 to 1, at 1 m per pixel. Points are (row, column),
and the centre of the first pixel is (0.5, 0.5).
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

STROKE_STEP_M = 0.5
_STROKE_REACH_PX = 12


@dataclass(frozen=True)
class Stroke:
    """Where each pixel lies relative to a curve."""

    points: np.ndarray
    distance: np.ndarray
    """Metres to the curve; at least 99 beyond 12 m."""
    along: np.ndarray
    """Index of the nearest point of the curve."""
    angle: np.ndarray
    """Direction of the curve there, as arctan2(rows, columns)."""

    def cover(self, width: float | np.ndarray, offset: float = 0.0) -> np.ndarray:
        """The share of each pixel under a band of `width`, or under two bands `offset` to either side."""
        distance = np.abs(self.distance - offset)
        return np.clip(np.minimum(width / 2 + 0.5 - distance, width), 0, 1)


def stroke(points: np.ndarray, size: int) -> Stroke:
    """Locate pixels relative to a curve, or to several curves whose points follow one another."""
    near = np.zeros((size, size), bool)
    near[tuple(points[((points >= 0) & (points < size)).all(1)].astype(int).T)] = True
    near = ndimage.maximum_filter(near, 2 * _STROKE_REACH_PX + 1)
    distance, along = np.full((size, size), 99, np.float32), np.zeros((size, size), int)
    distance[near], along[near] = KDTree(points, balanced_tree=False).query(np.argwhere(near) + 0.5)
    return Stroke(points, distance, along, np.arctan2(*np.gradient(points, axis=0).T).astype(np.float32)[along])


def noise(rng: np.random.Generator, size: int, grain: float) -> np.ndarray:
    """Smooth noise of about unit variance, whose blobs are `grain` pixels across."""
    knots = np.arange(-2, size / grain + 3)
    weights = np.exp(-2 * ((np.arange(size)[:, None] + rng.uniform(0, grain)) / grain - knots) ** 2)
    weights = (weights / np.linalg.norm(weights, axis=1, keepdims=True)).astype(np.float32)
    return weights @ rng.standard_normal((len(knots), len(knots)), np.float32) @ weights.T


def fractal(rng: np.random.Generator, size: int, coarsest: float, slope: float = 0.5) -> np.ndarray:
    """Noise of about unit variance with detail at every grain; a higher `slope` is smoother."""
    grains = coarsest / 2.3 ** np.arange(int(np.log(coarsest) / np.log(2.3)) + 1)
    amplitudes = grains**slope / np.linalg.norm(grains**slope)
    return np.sum([float(a) * noise(rng, size, grain) for a, grain in zip(amplitudes, grains, strict=True)], axis=0)


def blend(image: np.ndarray, colour: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """Paint a colour, or another image, over `image`."""
    return (image + (colour.astype(np.float32) - image) * np.clip(opacity, 0, 1)[..., None]).astype(np.float32)


def plant_trees(
    rng: np.random.Generator, image: np.ndarray, density: np.ndarray, radius: float, height: float, colour: np.ndarray
) -> np.ndarray:
    """Add sunlit crowns and their shadows. A `density` of 1 closes the canopy."""
    size = len(image)
    trunks = rng.random((size, size)) < density * 0.6 / radius**2
    if not trunks.any():
        return image
    distance, nearest = ndimage.distance_transform_edt(~trunks, return_indices=True)
    vigour = rng.uniform(0.6, 1.3, (size, size))[tuple(nearest)]
    inside = 1 - distance / (radius * vigour) + 0.15 * noise(rng, size, 1.5)
    canopy = (height * vigour * np.clip(inside, 0, 1) ** rng.uniform(0.3, 0.8)).astype(np.float32)

    azimuth, shadow_length = rng.uniform(0, 2 * np.pi), rng.uniform(0.3, 1.1)
    sun = np.array([np.sin(azimuth), np.cos(azimuth)])
    shade = np.zeros_like(canopy)
    for reach in np.arange(1, height * shadow_length, 1.5):
        np.maximum(shade, np.roll(canopy, np.rint(sun * reach).astype(int), (0, 1)) - reach / shadow_length, out=shade)

    tint = 1 + rng.uniform(0.03, 0.15) * rng.standard_normal((size, size, 3), np.float32)[tuple(nearest)]
    foliage = colour * tint * (0.7 + 0.4 * canopy / height + 0.12 * noise(rng, size, 1.2))[..., None]
    image = blend(image, foliage, inside * radius + 0.3)
    shadow = image * rng.uniform(0.1, 0.45) + np.array([0.03, 0.05, 0.07])
    return blend(image, shadow, ndimage.gaussian_filter(np.clip((shade - canopy) / 2, 0, 1), 0.5))
