"""Train the shipped structure model. Needs the `train` extra (PyTorch); an interrupted run resumes."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from trail_finder_plugin.core.imagery.contrast import normalise
from trail_finder_plugin.core.imagery.tiles import block_means
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import DEFAULT_STRUCTURE_MODEL, FieldKind
from trail_finder_plugin.core.structures.learning import Example
from trail_finder_plugin.core.structures.model import Observer
from trail_finder_plugin.core.structures.training import BUILT_SHARE, fit_structure_model

from .training.generated import Rng
from .training.learning import SCENE_PX, Cut, Lesson, site_loss, train
from .training.scenes import Scene, recolour
from .training.sheets import CREDIT
from .training.structure_scenes import HELD_BACK, StructureSheets, label_villages, load_suburbs, load_wild, random_scene
from .training.unet import UNet

FIRST_STEPS, FINAL_STEPS = 22_000, 11_000
FIELD_SCENES = 240
SITE_PX = 8


def new_network() -> UNet:
    """Its output, at 8 m, is the log odds of a built site. With its 13 hidden channels that is 14 features."""
    down = ((16, 4, 2, None), (32, 3, 2, None), (32, 3, 1, None), (64, 3, 2, None), (64, 3, 1, None), (64, 3, 2, None))
    return UNet((*down, (64, 1, 1, 4), (48, 3, 1, None), (13, 1, 1, None)), [-2.0])


def site_labels(built: np.ndarray, known: np.ndarray) -> np.ndarray:
    return np.where(block_means(built & known, SITE_PX) > BUILT_SHARE, 1, -1 * (block_means(known, SITE_PX) == 1))


def example(rng: Rng, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    cut = Cut.random(rng)
    image = normalise(recolour(rng, cut(scene.image).transpose(2, 0, 1)), cut(scene.valid))
    return image, site_labels(cut(scene.built), cut(scene.valid & (scene.built | ~scene.unsure))).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds structures/ and trails/")
    parser.add_argument("--checkpoints", type=Path, default=Path("build/structure-checkpoints"))
    parser.add_argument("--kind", type=FieldKind, default=FieldKind.DRF, help="logistic, mrf or drf (the default)")
    parser.add_argument("--output", type=Path, default=DEFAULT_STRUCTURE_MODEL)
    arguments = parser.parse_args()
    torch.manual_seed(0)

    suburbs, wild = load_suburbs(arguments.data), load_wild(arguments.data)
    taught, unseen = (
        StructureSheets([it for it in suburbs if (it.name in HELD_BACK) == held], *wild) for held in (False, True)
    )
    network = new_network()
    lesson = Lesson(lambda rng: random_scene(rng, taught, SCENE_PX), example, site_loss)
    train(network, lesson, FIRST_STEPS, arguments.checkpoints / "first.pt")
    taught.villages = label_villages(arguments.data, network.export())
    train(network, lesson, FINAL_STEPS, arguments.checkpoints / "final.pt")

    # The field learns on suburbs that the network never saw, or it would trust the network too much.
    observer, rng, examples = Observer("network", network.export()), np.random.default_rng(0), []
    for _ in range(FIELD_SCENES):
        scene = random_scene(rng, unseen, SCENE_PX)
        features = observer.features(recolour(rng, scene.image.transpose(2, 0, 1)), scene.valid)
        examples.append(Example(features, site_labels(scene.built, scene.valid)))
    split = FIELD_SCENES * 3 // 4
    model, score = fit_structure_model(observer, examples[:split], examples[split:], arguments.kind, Progress())
    print(f"threshold {model.threshold}, {score}")
    replace(model, credit=CREDIT).save(arguments.output)


if __name__ == "__main__":
    main()
