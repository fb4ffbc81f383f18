"""Fits the shipped model's textons, on scenes whose real imagery the network never saw."""

import numpy as np

from trail_finder_plugin.core.models.network import Layer
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.trails.fitting import fit_textons
from trail_finder_plugin.core.trails.recipe import Recipe
from trail_finder_plugin.core.trails.textons import Textons

from .scenes import random_scene, recolour
from .sheets import TrainingSheet

_SCENES, _SCENE_PX = 400, 256
_ON_TRAIL_M, _OFF_TRAIL_M = 1.5, 7.0


def calibrate(recipe: Recipe, layers: tuple[Layer, ...], held_back: list[TrainingSheet], count: int) -> Textons:
    rng = np.random.default_rng(0)
    on_trail, angles, off_trail = [], [], []
    cells = np.s_[:: recipe.cell_px, :: recipe.cell_px]
    for _ in range(_SCENES):
        scene = random_scene(rng, held_back, [], _SCENE_PX)
        features = recipe.features(layers, recolour(rng, scene.image.transpose(2, 0, 1)), scene.valid)
        on = (scene.valid & (scene.distance < _ON_TRAIL_M))[cells]
        off = (scene.valid & (scene.distance > _OFF_TRAIL_M) & ~scene.unsure)[cells]
        on_trail.append(features[on])
        angles.append(scene.angle[cells][on])
        off_trail.append(features[off & (rng.random(off.shape) < 0.1)])
    return fit_textons(np.vstack(on_trail), np.concatenate(angles), np.vstack(off_trail), count, 0, Progress())
