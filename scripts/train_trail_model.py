"""Train the shipped `network` model. Needs the `train` extra (PyTorch); an interrupted run resumes."""

import argparse
from pathlib import Path

import torch

from trail_finder_plugin.core.settings import DEFAULT_TRAIL_MODEL
from trail_finder_plugin.core.trails.model import TrailModel
from trail_finder_plugin.core.trails.network_recipe import NetworkRecipe

from .training.calibration import calibrate
from .training.learning import train
from .training.relabelling import relabel
from .training.sheets import CREDIT, HELD_BACK, load_mapped, load_unlabelled
from .training.unet import UNet

FIRST_STEPS, FINAL_STEPS = 4000, 24_000
TEXTONS = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and unlabelled/")
    parser.add_argument("--checkpoints", type=Path, default=Path("build/trail-checkpoints"))
    parser.add_argument("--output", type=Path, default=DEFAULT_TRAIL_MODEL)
    arguments = parser.parse_args()
    arguments.checkpoints.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_num_threads(1)  # a second core is busy making scenes

    mapped, unlabelled = load_mapped(arguments.data), load_unlabelled(arguments.data)
    training = [sheet for sheet in mapped if sheet.name not in HELD_BACK]
    network = UNet()
    train(network, training, [], FIRST_STEPS, arguments.checkpoints / "first.pt")
    for sheet in mapped + unlabelled:
        relabel(network.export(), sheet)
    train(network, training, unlabelled, FINAL_STEPS, arguments.checkpoints / "final.pt")

    recipe, layers = NetworkRecipe(), network.export()
    textons = calibrate(recipe, layers, [sheet for sheet in mapped if sheet.name in HELD_BACK], TEXTONS)
    TrailModel(recipe, textons, layers, credit=CREDIT).save(arguments.output)


if __name__ == "__main__":
    main()
