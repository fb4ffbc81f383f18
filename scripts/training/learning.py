"""Gradient descent on a stream of scenes."""

import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from trail_finder_plugin.core.imagery.contrast import normalise

from .generated import Rng
from .scenes import Scene, random_scene, recolour
from .sheets import TrainingSheet
from .unet import UNet

_SCENE_PX, _CROP_PX, _BATCH = 256, 160, 10
# A scene costs more to make than to learn from, so each is cropped, turned and recoloured several times.
_NEW_SCENES_PER_STEP, _SCENES_KEPT = 2, 600
_ON_TRAIL_WEIGHT = 2.0
_CHECKPOINT_STEPS = 500


def example(rng: Rng, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """Return the network's input, and at 2 m: the wanted probability, its weight, and the direction."""
    row, column = rng.integers(0, _SCENE_PX - _CROP_PX + 1, 2)
    flip_rows, flip_columns, transpose = rng.choice([-1, 1], 3)

    def cut(array: np.ndarray) -> np.ndarray:
        array = array[row : row + _CROP_PX, column : column + _CROP_PX][::flip_rows, ::flip_columns]
        return array.swapaxes(0, 1) if transpose < 0 else array

    def halve(array: np.ndarray) -> np.ndarray:
        return (array[::2, ::2] + array[1::2, ::2] + array[::2, 1::2] + array[1::2, 1::2]) / 4

    valid = cut(scene.valid)
    image = normalise(recolour(rng, cut(scene.image).transpose(2, 0, 1)), valid)
    wanted = np.exp(-0.5 * (halve(cut(scene.distance)) / cut(scene.slack)[::2, ::2]) ** 2)
    weight = valid[::2, ::2] * np.where(wanted > 0.1, 1 + (_ON_TRAIL_WEIGHT - 1) * wanted, ~cut(scene.unsure)[::2, ::2])
    doubled = 2 * cut(scene.angle)[::2, ::2]
    direction = np.cos(doubled) * transpose, np.sin(doubled) * flip_rows * flip_columns
    return image, np.stack([wanted, weight, *direction]).astype(np.float32)


class Batches(torch.utils.data.IterableDataset):
    def __init__(self, mapped: list[TrainingSheet], unlabelled: list[TrainingSheet], seed: int) -> None:
        self.mapped, self.unlabelled, self.seed = mapped, unlabelled, seed

    def __iter__(self) -> Iterator[list[np.ndarray]]:
        rng = np.random.default_rng(self.seed)
        scenes: deque[Scene] = deque(maxlen=_SCENES_KEPT)
        while True:
            for _ in range(_NEW_SCENES_PER_STEP if scenes else 100):
                scenes.append(random_scene(rng, self.mapped, self.unlabelled, _SCENE_PX))
            examples = [example(rng, scenes[index]) for index in rng.integers(len(scenes), size=_BATCH)]
            yield [np.stack(arrays) for arrays in zip(*examples, strict=True)]


def loss_of(outputs: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    wanted, weight, direction = truth[:, 0], truth[:, 1], truth[:, 2:]
    surprise = binary_cross_entropy_with_logits(outputs[:, 0], wanted, weight)
    probability = outputs[:, 0].sigmoid() * weight
    overlap = (
        2 * (probability * wanted).sum() / ((probability * outputs[:, 0].sigmoid() + wanted**2 * weight).sum() + 1)
    )
    misdirection = ((outputs[:, 1:] - direction).square().sum(1) * wanted * weight).mean()
    return surprise + 0.1 * (1 - overlap) + 0.4 * misdirection


def train(
    network: UNet, mapped: list[TrainingSheet], unlabelled: list[TrainingSheet], steps: int, checkpoint: Path
) -> None:
    """Train `network` in place, resuming from `checkpoint` if it exists."""
    network.train().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    first = 0
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    batches = torch.utils.data.DataLoader(Batches(mapped, unlabelled, steps + first), None, num_workers=1)
    started, losses = time.monotonic(), []
    for step, (images, truth) in zip(range(first + 1, steps + 1), batches, strict=False):
        optimiser.param_groups[0]["lr"] = 3e-3 * min(step / 200, 1, 0.005 + (1 - step / steps) / 0.7)
        with torch.autocast("cpu"):
            outputs = network(images.permute(0, 3, 1, 2))
        loss = loss_of(outputs.float(), truth)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        if step % _CHECKPOINT_STEPS == 0 or step == steps:
            torch.save((step, network.state_dict(), optimiser.state_dict()), checkpoint)
            print(f"step {step}/{steps}  loss {np.mean(losses):.4f}  {time.monotonic() - started:.0f} s", flush=True)
            losses.clear()
