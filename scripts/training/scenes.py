"""Training scenes: real or generated ground, seen at a random scale through a random sensor."""

import io
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy import ndimage

from trail_finder_plugin.core.imagery.painting import Stroke, noise, stroke

from .generated import (
    Rng,
    add_woods,
    divide,
    ground,
    hidden_parts,
    log_uniform,
    paint_stream,
    paint_trail,
    trail_course,
)
from .sheets import TORRENT, TrainingSheet


@dataclass
class Scene:
    """Square, at 1 m per pixel."""

    image: np.ndarray
    valid: np.ndarray
    unsure: np.ndarray
    distance: np.ndarray
    """Metres to the nearest trail."""
    angle: np.ndarray
    """Direction of that trail."""
    slack: np.ndarray
    """Metres by which its centreline may be off."""
    built: np.ndarray

    @classmethod
    def trackless(cls, image: np.ndarray, valid: np.ndarray, unsure: np.ndarray) -> "Scene":
        distance, angle, slack = (np.full(valid.shape, value, np.float32) for value in (99, 0, 2))
        return cls(image, valid, unsure, distance, angle, slack, np.zeros_like(valid))

    def label(self, line: Stroke, slack: float) -> None:
        nearer = line.distance < self.distance
        self.distance[nearer], self.angle[nearer], self.slack[nearer] = line.distance[nearer], line.angle[nearer], slack


def random_scene(rng: Rng, mapped: list[TrainingSheet], unlabelled: list[TrainingSheet], size: int) -> Scene:
    sensor_pixel_m = rng.uniform(1.4, 3.2) if rng.random() < 0.25 else 1.0
    kind, generated_trails, wooded = rng.random(), rng.integers(1, 4), rng.random() < 0.15
    on_road = kind < 0.4
    if kind < 0.48:
        # Shrunk, real roads look like real tracks; enlarged and blurred, like rides.
        zoom = log_uniform(rng, 0.8, 1.25) if rng.random() < 0.65 else rng.uniform(1.25, 2.6)
        weights = np.minimum([len(sheet.trails) for sheet in mapped], 7000)  # or towns would crowd out the country
        sheet = mapped[rng.choice(len(mapped), p=weights / weights.sum())]
        scene = crop(rng, sheet, size, max(0.6, zoom / np.sqrt(sensor_pixel_m)), on_road)
        generated_trails *= not on_road or rng.random() < 0.15
    elif kind < 0.78 and unlabelled:
        scene = countryside(rng, unlabelled, size)
        generated_trails -= rng.random() < 0.5
    else:
        scene = Scene.trackless(ground(rng, size), np.ones((size, size), bool), np.zeros((size, size), bool))
        wooded = rng.random() < 0.65
    if not on_road and rng.random() < 0.3:
        scene.image = paint_stream(rng, scene.image)
    courses = [trail_course(rng, size, 0.75 * sensor_pixel_m) for _ in range(generated_trails)]
    if courses and scene.distance.min() >= 99 and rng.random() < 0.4:
        other = ground(rng, size)
        if rng.random() < 0.5:
            other = add_woods(rng, other, np.full((size, size), 99), closed=True)
        # An edge alone is no trail.
        scene.image = divide(rng, scene.image, other, (courses.pop() if rng.random() < 0.35 else courses[0])[0])
    clearance = scene.distance - 3
    for line, width in courses:
        painted = paint_trail(rng, scene.image, line, width)
        # Labelling what cannot be seen would teach the network to suspect trails everywhere.
        hidden = hidden_parts(line, scene.image, painted)
        scene.image, scene.unsure = painted, scene.unsure | (hidden & (line.distance < 5))
        scene.label(replace(line, distance=np.where(hidden, 99, line.distance)), 1.5 + 0.12 * width)
        clearance = np.minimum(clearance, line.distance - width / 2)
    if wooded:
        scene.image = add_woods(rng, scene.image, clearance)
    scene.image = photograph(rng, scene.image, sensor_pixel_m)
    if rng.random() < 0.06:
        scene.valid &= noise(rng, size, 150) < 0.8
    return scene


def countryside(rng: Rng, sheets: list[TrainingSheet], size: int) -> Scene:
    """The darker of two pieces of a sheet, which favours forest over town; now and then, its one real torrent."""
    sheet, zoom = sheets[rng.integers(len(sheets))], log_uniform(rng, 0.65, 1.6)
    if rng.random() < 0.06:
        return crop(rng, sheet, size, zoom * 0.8, False, TORRENT)
    return min((crop(rng, sheet, size, zoom, False) for _ in range(2)), key=lambda scene: scene.image.mean())


def crop(
    rng: Rng, sheet: TrainingSheet, size: int, zoom: float, on_road: bool, within: tuple[slice, slice] | None = None
) -> Scene:
    """Cut out a turned piece of a sheet, at `zoom` ground metres per pixel."""
    while True:
        centre = rng.uniform(0, sheet.unsure.shape)
        if within:
            centre = np.array([rng.uniform(span.start, span.stop) for span in within])
        if on_road:
            centre = sheet.trails[rng.integers(len(sheet.trails))] + rng.normal(0, size / 6, 2)
        row, column = np.clip(centre, 0, np.array(sheet.unsure.shape) - 1).astype(int)
        if sheet.pixels[row, column, 3]:
            break
    angle = rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * zoom / sheet.pixel_m
    origin = centre - turn @ [size / 2, size / 2]
    reach = int(0.72 * size * zoom / sheet.pixel_m) + 3
    top, left = max(0, row - reach), max(0, column - reach)
    window = np.s_[top : row + reach, left : column + reach]

    def warp(array: np.ndarray, fineness: int, resampling: Image.Resampling) -> Image.Image:
        (a, b), (c, d) = turn / fineness
        matrix = (d, c, origin[1] - left, b, a, origin[0] - top)
        picture = Image.fromarray(array[window])
        return picture.transform((size * fineness,) * 2, Image.Transform.AFFINE, matrix, resampling).reduce(fineness)

    if zoom > 1.3:
        image = warp(sheet.pixels[..., :3], 2, Image.Resampling.NEAREST)
    else:
        image = warp(sheet.pixels[..., :3], 1, Image.Resampling.BICUBIC)
    valid, unsure = (
        np.array(warp(a, 1, Image.Resampling.NEAREST)) > 0 for a in (sheet.pixels[..., 3], sheet.unsure.view("u1"))
    )
    scene = Scene.trackless(np.array(image, np.float32) / 255, valid, unsure)
    if sheet.built is not None:
        scene.built = np.array(warp(sheet.built.view("u1"), 1, Image.Resampling.NEAREST)) > 0
    if valid.any():  # so that blank ground does not set the light of generated trails
        scene.image[~valid] = scene.image[valid][::50].mean(0)
    points = (sheet.trails - origin) @ np.linalg.inv(turn).T
    points = points[(np.abs(points - size / 2) < size / 2 + 12).all(1)]
    if len(points) > 1:
        scene.label(stroke(points, size), max(1.8, 2.8 / zoom))
    return scene


def photograph(rng: Rng, image: np.ndarray, pixel_m: float) -> np.ndarray:
    """Record the ground with some lens, sensor and compression, and resample it to 1 m."""
    size = len(image)
    if rng.random() < 0.5:
        sigma = rng.uniform(0.3, 0.8) * pixel_m**0.7
        blurred = ndimage.gaussian_filter(image, (sigma, sigma, 0))
        image = blurred if rng.random() < 0.8 else 2 * image - blurred
    picture = Image.fromarray((np.clip(image, 0, 1) * 255).astype(np.uint8))
    picture = picture.resize((round(size / pixel_m),) * 2, Image.Resampling.BOX)
    grain = rng.standard_normal((*picture.size, 1), np.float32) * log_uniform(rng, 0.4, 5)
    picture = Image.fromarray(np.clip(np.array(picture) + grain, 0, 255).astype(np.uint8))
    if rng.random() < 0.6:
        compressed = io.BytesIO()
        picture.save(compressed, "JPEG", quality=int(rng.integers(55, 95)))
        picture = Image.open(compressed)
    return np.array(picture.resize((size, size), Image.Resampling.BILINEAR), np.float32) / 255


def recolour(rng: Rng, rgb: np.ndarray) -> np.ndarray:
    """Another season, film or tone curve for (3, rows, columns) pixels; one time in five, grey."""
    grey = np.tile(rng.dirichlet([6, 8, 3]), (3, 1))
    mix = grey
    if rng.random() < 0.8:
        hue = rng.normal(0, 0.3)
        quarter_turn = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / np.sqrt(3)
        mix = grey + log_uniform(rng, 0.4, 1.6) * (np.cos(hue) * (np.eye(3) - grey) + np.sin(hue) * quarter_turn)
        mix *= rng.normal(1, 0.06, (3, 1))
    toned = np.clip(np.tensordot(mix.astype(np.float32), rgb, 1), 1e-3, 1) ** log_uniform(rng, 0.55, 1.7)
    return toned + rng.uniform(0, 0.4) * rng.random()
