"""The trail network's shape, and what it is asked to learn."""

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from trail_finder_plugin.core.imagery.contrast import normalise

from .generated import Rng
from .learning import Cut
from .scenes import Scene, recolour
from .unet import UNet

_ON_TRAIL_WEIGHT = 2.0


def new_network() -> UNet:
    """Its outputs, at 2 m, are the log odds of a centreline, and the cosine and sine of twice its direction."""
    down = ((32, 6, 2, None), (48, 3, 2, None), (48, 3, 1, None), (64, 3, 2, None), (64, 3, 1, None), (96, 3, 2, None))
    up = ((64, 1, 1, 4), (64, 3, 1, None), (48, 1, 1, 2), (32, 3, 1, None), (32, 1, 1, 0), (16, 3, 1, None))
    return UNet((*down, (96, 3, 1, None), *up), [-3.0, 0.0, 0.0])


def example(rng: Rng, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """Return the network's input, and at 2 m: the wanted probability, its weight, and the direction."""
    cut = Cut.random(rng)

    def halve(array: np.ndarray) -> np.ndarray:
        return (array[::2, ::2] + array[1::2, ::2] + array[::2, 1::2] + array[1::2, 1::2]) / 4

    valid = cut(scene.valid)
    image = normalise(recolour(rng, cut(scene.image).transpose(2, 0, 1)), valid)
    wanted = np.exp(-0.5 * (halve(cut(scene.distance)) / cut(scene.slack)[::2, ::2]) ** 2)
    weight = valid[::2, ::2] * np.where(wanted > 0.1, 1 + (_ON_TRAIL_WEIGHT - 1) * wanted, ~cut(scene.unsure)[::2, ::2])
    doubled = 2 * cut(scene.angle)[::2, ::2]
    direction = np.cos(doubled) * cut.transpose, np.sin(doubled) * cut.flip_rows * cut.flip_columns
    return image, np.stack([wanted, weight, *direction]).astype(np.float32)


def loss_of(outputs: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    wanted, weight, direction = truth[:, 0], truth[:, 1], truth[:, 2:]
    surprise = binary_cross_entropy_with_logits(outputs[:, 0], wanted, weight)
    probability = outputs[:, 0].sigmoid() * weight
    overlap = (
        2 * (probability * wanted).sum() / ((probability * outputs[:, 0].sigmoid() + wanted**2 * weight).sum() + 1)
    )
    misdirection = ((outputs[:, 1:] - direction).square().sum(1) * wanted * weight).mean()
    return surprise + 0.1 * (1 - overlap) + 0.4 * misdirection
