"""Fit the shipped `paper` model, with whichever reading of "oriented energy" does better on the training routes."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from trail_finder_plugin.cli.vector_files import read_layer
from trail_finder_plugin.core.imagery.mosaic import open_mosaic
from trail_finder_plugin.core.parallel import thread_pool
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import SHIPPED_TRAIL_MODELS
from trail_finder_plugin.core.trails.paper_fitting import fit_paper_model
from trail_finder_plugin.core.vectors.layers import LINES

from .training.sheets import MASSACHUSETTS_CREDIT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/")
    parser.add_argument("--output", type=Path, default=SHIPPED_TRAIL_MODELS["paper"])
    arguments = parser.parse_args()
    mosaic = open_mosaic({}, str(arguments.data / "train/sheets"))
    lattice = mosaic.lattice_at(mosaic.first.corners().mean(0), mosaic.first.crs, 1.0)

    def lines(name: str) -> list[np.ndarray]:
        layer = read_layer(str(arguments.data / f"train/{name}.gpkg"), LINES)
        return [lattice.positions(part, str(layer.crs)) for feature in layer.features for part in feature.parts(LINES)]

    fits = []
    with thread_pool() as pool:
        for quadrature in False, True:
            model, error = fit_paper_model(
                mosaic, lattice, lines("network"), lines("tracks"), quadrature, pool, Progress()
            )
            print(f"{model.recipe}: mean Hausdorff distance {error:.1f} m", flush=True)
            fits.append((error, model))
    replace(min(fits, key=lambda fit: fit[0])[1], credit=MASSACHUSETTS_CREDIT).save(arguments.output)


if __name__ == "__main__":
    main()
