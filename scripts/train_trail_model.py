"""Train the shipped `network` model. Needs the `train` extra (PyTorch); an interrupted run resumes.

Then run fit_confidence.
"""

import argparse
from pathlib import Path

import torch

from trail_finder_plugin.core.settings import DEFAULT_TRAIL_MODEL
from trail_finder_plugin.core.trails.model import TrailModel
from trail_finder_plugin.core.trails.network_recipe import NetworkRecipe

from .training.calibration import calibrate
from .training.learning import SCENE_PX, Lesson, train
from .training.relabelling import relabel
from .training.scenes import random_scene
from .training.sheets import CREDIT, HELD_BACK, TrainingSheet, load_mapped, load_unlabelled
from .training.trail_network import example, loss_of, new_network

STAGE_STEPS = (4000, 24_000, 16_000)
RELABELLINGS, TEXTONS = 2, 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and unlabelled/")
    parser.add_argument("--checkpoints", type=Path, default=Path("build/trail-checkpoints"))
    parser.add_argument("--output", type=Path, default=DEFAULT_TRAIL_MODEL)
    arguments = parser.parse_args()
    torch.manual_seed(0)

    mapped, unlabelled = load_mapped(arguments.data), load_unlabelled(arguments.data)
    training = [sheet for sheet in mapped if sheet.name not in HELD_BACK]
    network = new_network()

    def lesson(backgrounds: list[TrainingSheet]) -> Lesson:
        return Lesson(lambda rng: random_scene(rng, training, backgrounds, SCENE_PX), example, loss_of)

    for stage, steps in enumerate(STAGE_STEPS):
        train(network, lesson(unlabelled if stage else []), steps, arguments.checkpoints / f"stage{stage}.pt")
        for sheet in mapped + unlabelled if stage < RELABELLINGS else ():
            relabel(network.export(), sheet)

    recipe, layers = NetworkRecipe(), network.export()
    textons = calibrate(recipe, layers, [sheet for sheet in mapped if sheet.name in HELD_BACK], TEXTONS)
    TrailModel(recipe, textons, layers, credit=CREDIT).save(arguments.output)


if __name__ == "__main__":
    main()
