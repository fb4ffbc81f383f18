"""Gradient descent on a stream of scenes."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch

from .generated import Rng
from .unet import UNet

SCENE_PX, _CROP_PX, _BATCH = 256, 160, 10
# A scene costs more to make than to learn from, so each is cropped, turned and recoloured several times.
_NEW_SCENES_PER_STEP, _SCENES_KEPT = 1, 600
_CHECKPOINT_STEPS = 500

Scene = TypeVar("Scene")


@dataclass(frozen=True)
class Cut:
    """A crop of a scene, flipped and transposed where its signs are negative."""

    row: int
    column: int
    flip_rows: int
    flip_columns: int
    transpose: int

    @classmethod
    def random(cls, rng: Rng) -> "Cut":
        return cls(*rng.integers(0, SCENE_PX - _CROP_PX + 1, 2).tolist(), *rng.choice([-1, 1], 3).tolist())

    def __call__(self, array: np.ndarray) -> np.ndarray:
        array = array[self.row : self.row + _CROP_PX, self.column : self.column + _CROP_PX]
        array = array[:: self.flip_rows, :: self.flip_columns]
        return array.swapaxes(0, 1) if self.transpose < 0 else array


@dataclass
class Lesson(Generic[Scene]):
    scene: Callable[[Rng], Scene]
    example: Callable[[Rng, Scene], tuple[np.ndarray, np.ndarray]]
    """The network's input, and the truth that `loss` compares its outputs with."""
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


class _Batches(torch.utils.data.IterableDataset):
    def __init__(self, lesson: Lesson, seed: int) -> None:
        self.lesson, self.seed = lesson, seed

    def __iter__(self) -> Iterator[list[np.ndarray]]:
        rng = np.random.default_rng(self.seed)
        scenes: deque = deque(maxlen=_SCENES_KEPT)
        while True:
            scenes.extend(self.lesson.scene(rng) for _ in range(_NEW_SCENES_PER_STEP if scenes else 100))
            examples = [self.lesson.example(rng, scenes[index]) for index in rng.integers(len(scenes), size=_BATCH)]
            yield [np.stack(arrays) for arrays in zip(*examples, strict=True)]


def site_loss(outputs: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """For labels of +1 and -1, and 0 where they are not known."""
    return torch.nn.functional.binary_cross_entropy_with_logits(outputs[:, 0], (labels > 0).float(), labels.abs())


def train(network: UNet, lesson: Lesson, steps: int, checkpoint: Path) -> None:
    """Train `network` in place, resuming from `checkpoint` if it exists."""
    torch.set_num_threads(1)  # a second core is busy making scenes
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    network.train().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    first = 0
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    batches = torch.utils.data.DataLoader(
        _Batches(lesson, steps + first), None, num_workers=1, multiprocessing_context="fork"
    )
    started, losses = time.monotonic(), []
    for step, (images, truth) in zip(range(first + 1, steps + 1), batches, strict=False):
        optimiser.param_groups[0]["lr"] = 3e-3 * min(step / 200, 1, 0.005 + (1 - step / steps) / 0.7)
        with torch.autocast("cpu"):
            outputs = network(images.permute(0, 3, 1, 2))
        loss = lesson.loss(outputs.float(), truth)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        if step % _CHECKPOINT_STEPS == 0 or step == steps:
            torch.save((step, network.state_dict(), optimiser.state_dict()), checkpoint)
            print(f"step {step}/{steps}  loss {np.mean(losses):.4f}  {time.monotonic() - started:.0f} s", flush=True)
            losses.clear()
