"""A network like the structure model's, learned from ground-level photographs alone."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from trail_finder_plugin.core.imagery.contrast import OPPONENTS
from trail_finder_plugin.core.models.network import Layer

from .generated import Rng, log_uniform
from .learning import Lesson, site_loss, train
from .scenes import recolour
from .unet import UNet

_STEPS = 3000
_CROP_SITES, _SITE_PX = 10, 16

Labelled = tuple[Image.Image, np.ndarray]
"""A photograph, and which of its sites are structure."""


def network_input(rgb: np.ndarray) -> np.ndarray:
    """From (rows, columns, 3) values between 0 and 1."""
    return ((rgb @ OPPONENTS.T - (0.45, 0, 0)) * 4).astype(np.float32)


def _example(rng: Rng, labelled: Labelled) -> tuple[np.ndarray, np.ndarray]:
    picture, structure = labelled
    size = np.minimum(
        _CROP_SITES * _SITE_PX * log_uniform(rng, 0.65, 1.6) * np.exp(rng.normal(0, 0.12, 2)), picture.size
    )
    corner = rng.uniform(0, picture.size - size)
    box, mirror = np.concatenate([corner, corner + size]), rng.choice([-1, 1])
    rgb = (
        np.array(picture.resize((_CROP_SITES * _SITE_PX,) * 2, Image.Resampling.BILINEAR, tuple(box)), np.float32) / 255
    )
    built = Image.fromarray(structure.astype(np.float32)).resize(
        (_CROP_SITES,) * 2, Image.Resampling.BILINEAR, tuple(box / _SITE_PX)
    )
    rgb = recolour(rng, rgb.transpose(2, 0, 1)).transpose(1, 2, 0)
    return network_input(rgb[:, ::mirror] - rng.uniform(0, 0.2)), np.where(
        np.array(built)[:, ::mirror] > 0.5, np.float32(1), -1
    )


def learn_network(photographs: Sequence[Labelled], checkpoint: Path) -> tuple[Layer, ...]:
    """Its output is the log odds of a structure at each site."""
    torch.manual_seed(0)
    down = ((16, 4, 2, None), (32, 3, 2, None), (32, 3, 1, None), (48, 3, 2, None), (64, 3, 2, None), (64, 3, 2, None))
    network = UNet((*down, (64, 3, 1, None), (64, 1, 1, 4), (32, 3, 1, None)), [-2.0])
    train(
        network,
        Lesson(lambda rng: photographs[int(rng.integers(len(photographs)))], _example, site_loss),
        _STEPS,
        checkpoint,
    )
    return network.export()
