"""Fit the shipped `paper` model, with whichever reading of "oriented energy" does better on the training routes."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from trail_finder_plugin.cli.vector_files import read_layer
from trail_finder_plugin.core.imagery.lattice import Placed
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.parallel import thread_pool
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import SHIPPED_TRAIL_MODELS
from trail_finder_plugin.core.trails.model import TrailModel
from trail_finder_plugin.core.trails.paper_fitting import fit_paper_model
from trail_finder_plugin.core.trails.paper_recipe import PaperRecipe
from trail_finder_plugin.core.trails.samples import gather
from trail_finder_plugin.core.vectors.layers import LINES
from trail_finder_plugin.core.vectors.lines import lines_of

from .training.sheets import MASSACHUSETTS_CREDIT


def own_features(recipe: PaperRecipe, rgb: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As in the paper, all that is not mapped is background."""
    features = recipe.features((), rgb, valid, recipe.halo_px)
    return features, np.zeros(features.shape[:2], bool)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/")
    parser.add_argument("--output", type=Path, default=SHIPPED_TRAIL_MODELS["paper"])
    arguments = parser.parse_args()
    mosaic = open_mosaic({}, str(arguments.data / "train/sheets"))
    lattice = mosaic.lattice_at(mosaic.first.corners().mean(0), mosaic.first.crs, 1.0)

    def lines(name: str) -> list[Placed]:
        layer = read_layer(str(arguments.data / f"train/{name}.gpkg"), LINES)
        return [Placed(lattice, lattice.positions(line.xy, str(layer.crs))) for line in lines_of(layer)]

    fits = []
    with thread_pool() as pool:
        for quadrature in False, True:
            recipe = PaperRecipe(quadrature=quadrature)
            samples = gather(mosaic, lines("network"), recipe, partial(own_features, recipe), pool, Progress())
            start = replace(TrailModel.load(SHIPPED_TRAIL_MODELS["paper"]), recipe=recipe)
            model, error = fit_paper_model(mosaic, start, samples, lines("tracks"), pool, Progress())
            print(f"{model.recipe}: mean Hausdorff distance {error:.1f} m", flush=True)
            fits.append((error, model))
    replace(min(fits, key=lambda fit: fit[0])[1], credit=MASSACHUSETTS_CREDIT).save(arguments.output)


if __name__ == "__main__":
    main()
