"""Training scenes for structures: suburbs, wild ground, and lone buildings set into wild ground."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyogrio.raw
import rasterio
import rasterio.features
import shapely
from scipy import ndimage

from trail_finder_plugin.core.imagery.painting import blend, fractal, noise, plant_trees
from trail_finder_plugin.core.models.network import Layer

from .generated import SURFACES, Rng, add_woods, ground, jitter, log_uniform, paint_trail, trail_course
from .relabelling import predict
from .scenes import Scene, crop, photograph
from .sheets import TrainingSheet, load_mapped, load_sheet, load_unlabelled

HELD_BACK = ("22678945", "22978960", "23278915", "23429140", "24029065", "24179080", "24478855")
_FAR_FROM_ROADS_M = 130
# The forest and the cliffs of the unlabelled sheet, model-labelled: across and down, in thousandths of its size.
_WILD_SLOPES = (
    ((50, 74), (428, 79), (343, 215), (179, 305), (121, 358), (50, 275)),
    ((80, 714), (214, 610), (400, 525), (500, 410), (679, 265), (757, 245), (745, 310), (643, 410), (557, 485),
     (400, 640), (236, 765), (121, 875)),
)  # fmt: skip
# Slate, sheet metal, weathered shingle, tile, rust.
_ROOFS = np.array([[95, 97, 105], [185, 190, 195], [125, 112, 100], [170, 105, 85], [135, 85, 65]]) / 255


@dataclass
class StructureSheets:
    suburbs: list[TrainingSheet]
    woods: list[TrainingSheet]
    mountains: list[TrainingSheet]
    villages: list[TrainingSheet] = field(default_factory=list)
    """With buildings that a first network labelled."""


def load_suburbs(data: Path) -> list[TrainingSheet]:
    _, _, geometries, (names,) = pyogrio.raw.read(data / "structures/train/buildings.gpkg")
    buildings, sheets = shapely.from_wkb(geometries), []
    for path in sorted(data.glob("structures/train/sheets/*.tif")):
        with rasterio.open(path) as source:
            built = rasterio.features.geometry_mask(
                buildings[names == path.stem], source.shape, source.transform, invert=True
            )
        sheets.append(replace(load_sheet(path, np.empty(0, object)), built=built))
    return sheets


def load_wild(data: Path) -> tuple[list[TrainingSheet], list[TrainingSheet]]:
    """The woods and the mountains, masked to the ground that is taken to have no buildings."""
    woods, mountains = load_mapped(data / "trails"), load_unlabelled(data / "trails")
    for sheet in woods:
        # A road just off the sheet or under its mask is not in the map.
        suspect = np.pad(sheet.pixels[1:-1, 1:-1, 3] == 0, 1, constant_values=True)
        suspect[tuple(np.clip(sheet.trails, 0, len(suspect) - 1).astype(int).T)] = True
        sheet.pixels[..., 3] *= ~ndimage.maximum_filter(suspect, 2 * _FAR_FROM_ROADS_M)
        sheet.trails = np.empty((0, 2))
    for sheet in mountains:
        slopes = [shapely.Polygon(np.multiply(slope, sheet.unsure.shape[::-1]) / 1000) for slope in _WILD_SLOPES]
        sheet.pixels[..., 3] *= rasterio.features.rasterize(slopes, sheet.unsure.shape, dtype="uint8")
    return [sheet for sheet in woods if sheet.pixels[..., 3].mean() > 25], mountains


def label_villages(data: Path, layers: Sequence[Layer]) -> list[TrainingSheet]:
    """Rural and alpine houses look unlike the suburbs', and nobody mapped them: adopt what a first network finds."""
    rural = [sheet for sheet in load_mapped(data / "trails") if 2000 < len(sheet.trails) < 16_000]
    alpine = load_unlabelled(data / "trails")
    for sheet in rural + alpine:
        probability = predict(layers, sheet)
        sheet.built = (probability > 0.2) & (probability > 0.7 * ndimage.maximum_filter(probability, 15))
        sheet.unsure = ndimage.maximum_filter(probability > 0.05, 7)
    for sheet in alpine:  # the first network takes lone trees in meadows for huts, and must not be confirmed in that
        red, green, blue = np.moveaxis(sheet.pixels[..., :3].astype(int), 2, 0)
        roof_like = (
            ndimage.uniform_filter(((green < np.maximum(red, blue) + 6) & (green > 70)).astype(np.float32), 7) > 0.4
        )
        sheet.built &= roof_like
        sheet.unsure &= ndimage.maximum_filter(roof_like, 9)
    return rural + alpine * (len(rural) // 2)


def random_scene(rng: Rng, sheets: StructureSheets, size: int) -> Scene:
    def piece_of(choices: list[TrainingSheet]) -> Scene:
        return crop(rng, choices[rng.integers(len(choices))], size, log_uniform(rng, 0.7, 1.35), on_road=False)

    kind = rng.random()
    if sheets.villages and rng.random() < 0.3:
        pieces = [piece_of(sheets.villages) for _ in range(2)]
        scene = max(pieces, key=lambda piece: piece.built.sum())
    elif kind < 0.5:
        scene = piece_of(sheets.suburbs)
    else:
        if kind < 0.8:
            scene = piece_of(sheets.woods if kind < 0.68 else sheets.mountains)
        else:
            scene = Scene.trackless(ground(rng, size), np.ones((size, size), bool), np.zeros((size, size), bool))
            if rng.random() < 0.5:
                scene.image = add_woods(rng, scene.image, scene.distance)
        if rng.random() < (0.25 if kind < 0.8 else 0.6):
            scene.image = add_rocks(rng, scene.image)
        if rng.random() < 0.25:
            radius, foliage = rng.uniform(3, 7), np.array([0.22, 0.33, 0.2]) * rng.uniform(0.7, 1.3)
            scene.image = plant_trees(rng, scene.image, np.array(0.015), radius, radius * rng.uniform(2, 4), foliage)
        if rng.random() < 0.3:
            scene.image = paint_trail(rng, scene.image, *trail_course(rng, size, 1))
        if rng.random() < 0.45:
            transplant_houses(rng, scene, piece_of(sheets.suburbs))
        if rng.random() < 0.45:
            add_huts(rng, scene)
    scene.image = photograph(rng, scene.image, rng.uniform(1.3, 2.2) if rng.random() < 0.12 else 1.0)
    if rng.random() < 0.06:
        scene.valid &= noise(rng, size, 150) < 0.8
    return scene


def _with_shadow(rng: Rng, image: np.ndarray, cover: np.ndarray, length: float) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    shifts = np.rint(np.arange(1, length + 1)[:, None] * (np.sin(angle), np.cos(angle))).astype(int)
    return blend(image, image * rng.uniform(0.2, 0.55), np.max([np.roll(cover, shift, (0, 1)) for shift in shifts], 0))


def add_rocks(rng: Rng, image: np.ndarray) -> np.ndarray:
    """Boulders, outcrops or patches of snow: as bright and as sharply shadowed as roofs, but ragged."""
    size = len(image)
    relief = fractal(rng, size, log_uniform(rng, 5, 40), rng.uniform(0.3, 1)) + 0.6 * noise(rng, size, 120)
    cover = np.clip((relief - rng.uniform(0.6, 3.2)) * rng.uniform(2, 8), 0, 1)
    stone = (
        rng.uniform(0.45, 0.95)
        * rng.normal(1, 0.03, 3)
        * (1 + rng.uniform(0, 0.2) * fractal(rng, size, 8, 0.2))[..., None]
    )
    return blend(_with_shadow(rng, image, cover, rng.uniform(1, 6)) if rng.random() < 0.7 else image, stone, cover)


def transplant_houses(rng: Rng, scene: Scene, suburb: Scene) -> None:
    """Move a few real houses, with their shadows, so that a house needs no neighbours to be found."""
    houses, count = ndimage.label(suburb.built)
    chosen = np.isin(houses, rng.integers(1, count + 2, 9))
    yard = ndimage.gaussian_filter(ndimage.maximum_filter(chosen, rng.integers(4, 9)).astype(np.float32), 1)
    exposure = np.clip(scene.image.mean() / (suburb.image.mean() + 0.01), 0.8, 1.5)
    scene.image = blend(scene.image, suburb.image * exposure, yard)
    scene.built |= suburb.built & (yard > 0.5)


def add_huts(rng: Rng, scene: Scene) -> None:
    """Gabled huts and barns."""
    size = len(scene.image)
    roofs, cover = np.zeros_like(scene.image), np.zeros((size, size), np.float32)
    for _ in range(rng.integers(3, 9)):
        down, across = np.ogrid[:size, :size]
        place = (across - rng.uniform(0, size) + 1j * (down - rng.uniform(0, size))) * np.exp(2j * np.pi * rng.random())
        width = log_uniform(rng, 5, 20)
        roof = np.clip(
            np.minimum(width * rng.uniform(1, 2.2) / 2 - np.abs(place.real), width / 2 - np.abs(place.imag)) + 0.5, 0, 1
        )
        light = rng.uniform(0.7, 1.4) * (1 + rng.uniform(0.04, 0.25) * np.clip(2 * place.imag[roof > 0], -1, 1))
        roofs[roof > 0], cover = rng.choice(_ROOFS) * light[:, None], np.maximum(cover, roof)
    roofs *= 1 + 0.04 * noise(rng, size, 2)[..., None]
    if rng.random() < 0.5:  # a yard of gravel or trodden earth
        yard = ndimage.gaussian_filter(cover, 5) * rng.uniform(3, 8) * (1 + 0.6 * noise(rng, size, 8)) - 0.6
        scene.image = blend(scene.image, jitter(rng, SURFACES), yard)
    scene.image = blend(_with_shadow(rng, scene.image, cover, rng.uniform(1.5, 9)), roofs, cover)
    scene.built |= cover > 0.5
