"""Generated landscapes and trails: the terrain and the narrow paths that the real training data lack."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from trail_finder_plugin.core.imagery.painting import (
    STROKE_STEP_M,
    Stroke,
    blend,
    fractal,
    noise,
    plant_trees,
    stroke,
)

Rng = np.random.Generator

# Meadow, pasture, dry grass, heath, scrub, rock, dark rock, sand, red earth.
GROUNDS = np.array(
    [[70, 115, 65], [100, 125, 80], [150, 140, 100], [95, 90, 65], [100, 105, 98], [150, 150, 145], [95, 95, 95],
     [190, 170, 135], [150, 105, 80]]
) / 255  # fmt: skip
# Gravel, limestone, dust, earth, red dirt, asphalt.
SURFACES = np.array(
    [[175, 172, 162], [210, 208, 200], [190, 175, 145], [150, 135, 108], [175, 135, 105], [140, 143, 145]]
) / 255  # fmt: skip


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def wobble(rng: Rng, count: int, grain_m: float) -> np.ndarray:
    """Smooth noise of about unit variance along a curve of `count` points."""
    position = np.arange(count) * STROKE_STEP_M / grain_m
    return 1.2 * np.interp(position, np.arange(position[-1] + 2), rng.standard_normal(int(np.ceil(position[-1] + 2))))


def curve(rng: Rng, size: int, tightest_m: float, zigzags: bool = True) -> np.ndarray:
    """A straight, winding or zigzag curve through the scene."""
    count = int(3 * size / STROKE_STEP_M)
    heading = rng.uniform(0, 0.8) * wobble(rng, count, log_uniform(rng, 30, 150))
    heading += rng.uniform(0, 0.3) * wobble(rng, count, tightest_m * rng.uniform(3, 8))
    if zigzags and rng.random() < 0.25:
        legs = rng.uniform(0.5, 1.6, 99) * (log_uniform(rng, 15, 140) + 5 * tightest_m) / STROKE_STEP_M
        side = np.searchsorted(np.cumsum(legs), np.arange(count)) % 2 * 2 - 1.0
        turn = int(np.pi * tightest_m * rng.uniform(1, 2) / STROKE_STEP_M)
        heading = 0.35 * heading + ndimage.uniform_filter1d(side * rng.uniform(0.9, 1.45), turn)
    heading += rng.uniform(0, 2 * np.pi)
    points = np.cumsum(np.column_stack([np.sin(heading), np.cos(heading)]), 0) * STROKE_STEP_M
    return points - points[count // 2] + rng.uniform(0.15, 0.85, 2) * size


def jitter(rng: Rng, palette: np.ndarray) -> np.ndarray:
    return rng.choice(palette) * rng.uniform(0.8, 1.15) * rng.normal(1, 0.03, 3)


def ground(rng: Rng, size: int) -> np.ndarray:
    """Open country, with the edges, stripes, gullies and ditches that are not trails."""

    def patch() -> np.ndarray:
        mottle = log_uniform(rng, 0.02, 0.2) * fractal(rng, size, log_uniform(rng, 8, 120), rng.uniform(0, 0.7))
        colour = base * rng.normal(1, 0.06, 3) * rng.uniform(0.8, 1.25) if rng.random() < 0.5 else jitter(rng, GROUNDS)
        return (colour * np.exp(mottle)[..., None]).astype(np.float32)

    def ramp() -> np.ndarray:
        angle, steps = rng.uniform(0, 2 * np.pi), np.arange(size) - size / 2
        return steps[:, None] * np.sin(angle) + steps * np.cos(angle) + rng.uniform(0, 10) * noise(rng, size, 150)

    base = jitter(rng, GROUNDS)
    image = patch()
    for _ in range(rng.integers(1, 4)):
        cover, kind = patch(), rng.random()
        if kind < 0.35:  # a field, perhaps mown or ploughed
            across = ramp()
            stripes = np.sin(across * 2 * np.pi / log_uniform(rng, 3, 25)) * rng.uniform(-0.05, 0.06)
            edge = np.minimum(across - rng.uniform(-60, 60), ramp() + rng.uniform(0, 120))
            image = blend(image, cover * (1 + stripes)[..., None], edge)
        elif kind < 0.6:  # scree and gullies, drawn out down the slope
            down = ramp() / rng.uniform(2, 7) + size / 2
            streaks = ndimage.map_coordinates(fractal(rng, size, 30), [down, ramp() + size / 2], order=1, mode="mirror")
            image = blend(image, cover, (streaks + noise(rng, size, 90) - rng.uniform(0, 1.5)) * rng.uniform(0.5, 3))
        else:
            blotches = fractal(rng, size, log_uniform(rng, 8, 150), rng.uniform(0.2, 0.9))
            image = blend(image, cover, (blotches - rng.uniform(0, 1.5)) * log_uniform(rng, 0.5, 8))
    if rng.random() < 0.15:  # a ditch or a hedge
        course = curve(rng, size, 2)
        course += rng.uniform(0, 2) * np.column_stack([wobble(rng, len(course), 7) for _ in range(2)])
        ditch = stroke(course, size).cover(np.maximum(0, rng.uniform(1, 4) * (1 + 0.5 * fractal(rng, size, 12))))
        image = blend(image, image * rng.uniform(0.3, 0.7), ditch)
    return image


@dataclass(frozen=True)
class Lighting:
    """What an image says about the light and the canopy over anything that is painted on its ground."""

    relief: np.ndarray
    """Positive on sunlit crowns, and negative between them."""
    wooded: np.ndarray
    light: np.ndarray
    brightness: float
    shadow: np.ndarray

    @classmethod
    def of(cls, rng: Rng, image: np.ndarray) -> "Lighting":
        brightness = image.mean(2)
        smooth, broad = ndimage.gaussian_filter(brightness, 1.3), ndimage.uniform_filter(brightness, 13)
        relief = (smooth - broad) / (broad + 0.02)
        return cls(
            relief,
            np.clip((ndimage.uniform_filter(np.abs(relief), 21) - 0.07) / 0.06, 0, 1),
            np.clip(smooth / (np.percentile(smooth[::4, ::4], 65) + 0.01), 0.2, 1.1) ** rng.uniform(0.4, 1.3),
            float(np.median(broad[::4, ::4])),
            np.percentile(image[::4, ::4], 6, axis=(0, 1)),
        )

    def open_canopy(
        self, rng: Rng, image: np.ndarray, line: Stroke, width: float | np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Cut a shaded gap in the trees, with crowns leaning in. Also return how much of its floor shows."""
        size = len(image)
        gap = line.cover(np.maximum(0, width + rng.uniform(0, 4) - 14 * self.relief + 1.2 * noise(rng, size, 5)))
        dapple = 1.3 * noise(rng, size, rng.uniform(3, 8)) + noise(rng, size, 30)
        sunlit = np.clip(rng.uniform(-1.2, 2) + dapple, 0.06, 1)
        return blend(image, self.shadow, gap * self.wooded * rng.uniform(0.3, 0.95)), 1 - self.wooded * (
            1 - gap * sunlit
        )


def paint_stream(rng: Rng, image: np.ndarray) -> np.ndarray:
    """Add a torrent or a dry gully: as bright and as long as a trail, but ragged, braided and strewn with stones."""
    size, lighting = len(image), Lighting.of(rng, image)
    course = curve(rng, size, 4, zigzags=False)
    for grain in 9, 28:
        course += rng.uniform(0.07, 0.16) * grain * np.column_stack([wobble(rng, len(course), grain) for _ in range(2)])
    bed = stroke(course, size)
    widths = np.minimum(18, log_uniform(rng, 2.5, 10) * np.exp(0.4 * noise(rng, size, 30) + 0.3 * noise(rng, size, 5)))
    image, showing = lighting.open_canopy(rng, image, bed, widths)
    stones = np.exp(rng.uniform(0.12, 0.3) * fractal(rng, size, 5, 0.1)) * lighting.light
    cover = bed.cover(widths) * showing * np.clip(rng.uniform(0.5, 1.2) + 0.35 * noise(rng, size, 4), 0, 1)
    image = blend(image, jitter(rng, SURFACES[[0, 1, 5]]) * rng.uniform(0.7, 1) * stones[..., None], cover)
    if rng.random() < 0.7:
        thread = stroke(course + np.column_stack([wobble(rng, len(course), 6) for _ in range(2)]), size)
        water = thread.cover(np.maximum(0, rng.uniform(1, 3) * (1 + 0.6 * fractal(rng, size, 12))))
        foam = np.exp(rng.uniform(-0.9, 0) + 0.45 * noise(rng, size, 3))
        image = blend(image, image * foam[..., None], water * showing)
    return image


def divide(rng: Rng, image: np.ndarray, other: np.ndarray, line: Stroke) -> np.ndarray:
    """Put other ground on one side of a line, since trails often run along the edge of a wood or a field."""
    sides, _ = ndimage.label(line.distance > 1)
    side = sides == rng.choice(sides[sides > 0][::97])
    inside = np.where(side, 1, -1) * np.minimum(line.distance, 12) - rng.uniform(0, 3)
    return blend(image, other, inside + rng.uniform(0.3, 1.5) * noise(rng, len(image), 7))


def trail_course(rng: Rng, size: int, narrowest_m: float) -> tuple[Stroke, float]:
    """The line and the width of a footpath, a track or, one time in six, a ride or a firebreak."""
    width = rng.uniform(5.5, 13) if rng.random() < 0.17 else log_uniform(rng, narrowest_m, 4.5 + narrowest_m)
    return stroke(curve(rng, size, 1 + width), size), width


def paint_trail(rng: Rng, image: np.ndarray, line: Stroke, width: float) -> np.ndarray:
    """Add a trail that takes on the light and the canopy of the image under it."""
    size, lighting = len(image), Lighting.of(rng, image)

    def varying(grain_m: float) -> np.ndarray:
        return wobble(rng, len(line.points), grain_m).astype(np.float32)[line.along]

    overgrown = rng.random() < (0.6 if width > 5.5 else 0.15)
    surface = jitter(rng, GROUNDS[:4] if overgrown else SURFACES)
    surface *= max(1, 1.25 * lighting.brightness / surface.mean())
    if rng.random() < 0.06:  # wet earth or fresh asphalt
        surface = np.full(3, lighting.brightness * rng.uniform(0.5, 0.85))
    light = lighting.light ** min(1, 4 / width)
    paint = surface * (light * (1 + rng.uniform(0.02, 0.1) * noise(rng, size, 2.5)))[..., None]

    widths = width * np.exp(rng.uniform(0.03, 0.3) / np.sqrt(width) * (varying(12) + 0.6 * noise(rng, size, 2)))
    cover = line.cover(widths)
    if 2 < width < 3.5 and rng.random() < 0.4:  # wheel ruts with grass between
        cover = np.maximum(line.cover(widths * 0.28, width * 0.36), cover * rng.uniform(0, 0.5))
    opacity = np.clip(log_uniform(rng, 0.33, 1.5) * np.exp(rng.uniform(0.1, 0.6) * varying(35)), 0, 1)
    cover *= opacity * np.clip(rng.uniform(2.5, 7) + 2 * varying(log_uniform(rng, 6, 25)), 0, 1)

    if rng.random() < 0.35:  # a verge, or the bank of a cut
        verge = line.cover(widths + np.maximum(0, rng.uniform(1, 7) + 1.5 * noise(rng, size, 8)))
        grass = jitter(rng, GROUNDS[:3]) * light[..., None]
        image = blend(
            image, image * rng.uniform(0.7, 1.25) if rng.random() < 0.6 else grass, verge * rng.uniform(0.4, 1)
        )
    if lighting.wooded.max() > 0.5 and rng.random() < (0.4 if width > 5.5 else 0.8):
        image, showing = lighting.open_canopy(rng, image, line, width)
        cover *= showing
    return blend(image, paint, cover)


def hidden_parts(line: Stroke, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The pixels beside long stretches where painting the trail changed less than the ground varies anyway."""
    brightness = before.mean(2)
    texture = ndimage.uniform_filter(np.abs(brightness - ndimage.uniform_filter(brightness, 7)), 15) + 0.006
    on_line = line.distance < 1
    change = (np.abs(after - before).mean(2) / texture)[on_line]
    total, count = (
        ndimage.uniform_filter1d(np.bincount(line.along[on_line], weights, len(line.points)), int(50 / STROKE_STEP_M))
        for weights in (change, np.ones_like(change))
    )
    return (total < 0.9 * count)[line.along] & (line.distance < 99)


def add_woods(rng: Rng, image: np.ndarray, clearance: np.ndarray, closed: bool = False) -> np.ndarray:
    """Add bushes, lone trees or forest, with trunks only where `clearance`, in metres, is positive."""
    size, radius = len(image), log_uniform(rng, 1.2, 5.5)
    stands = np.clip(rng.uniform(-1.5, 1.2) + 5 * closed + 1.5 * noise(rng, size, log_uniform(rng, 30, 150)), 0, 1)
    density = (stands * rng.uniform(0.3, 1.1) + log_uniform(rng, 0.002, 0.1)) * (clearance > rng.uniform(0, radius))
    foliage = np.array([0.22, 0.33, 0.2]) * rng.uniform(0.7, 1.3) * rng.normal(1, 0.08, 3)
    return plant_trees(rng, image, density, radius, radius * rng.uniform(1.5, 5), foliage)
