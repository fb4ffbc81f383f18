"""Calibrate a trail model's confidence, in place, on routes whose imagery it never learned from.

VALIDATION is the output of make_validation_sets.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from trail_finder_plugin.cli.vector_files import read_layer
from trail_finder_plugin.core.errors import RouteError
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.parallel import thread_pool
from trail_finder_plugin.core.polylines import distances_to
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import DEFAULT_TRAIL_MODEL, NEAR_M
from trail_finder_plugin.core.trails.confidence import CUES, chances
from trail_finder_plugin.core.trails.evidence import Evidence
from trail_finder_plugin.core.trails.model import TrailModel
from trail_finder_plugin.core.trails.tracer import Tracer
from trail_finder_plugin.core.vectors.layers import LINES

# The made-up sets are harder than real work, and count for less.
SETS = {"roads": 2.0, "blurred": 0.5, "hidden": 0.15, "generated": 0.25, "trackless": 0.2}
_POINTS, _SHRINKAGE = 100, 0.14


def traced(model: TrailModel, folder: Path, every: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each route, the cues at each point of its line, and whether that point is near the true trail."""
    tracks = read_layer(str(folder / "tracks.gpkg"), LINES)
    with thread_pool() as pool:
        evidence = None
        for feature in tracks.features[::every]:
            path = str((folder / "sheets" / f"{feature.attributes['sheet']}.tif").absolute())
            if evidence is None or evidence.mosaic.paths != [path]:
                evidence = Evidence(open_mosaic({path: None}), model, pool)
            (xy,) = feature.parts(LINES)
            lattice = evidence.mosaic.lattice_at(xy[0], str(tracks.crs), model.pixel_m)
            truth = lattice.positions(xy, str(tracks.crs))
            try:
                leg = Tracer(evidence, lattice).leg(truth[[0, -1]], Progress())
            except RouteError:
                continue
            yield leg.cues, (distances_to(leg.line, truth) <= NEAR_M) & (folder.name != "trackless")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("validation", type=Path, metavar="VALIDATION")
    parser.add_argument("--model", type=Path, default=DEFAULT_TRAIL_MODEL)
    parser.add_argument("--every", type=int, default=1, help="use only every nth route")
    arguments = parser.parse_args()
    model = TrailModel.load(arguments.model)
    routes = {name: list(traced(model, arguments.validation / name, arguments.every)) for name in SETS}
    found, right = zip(*(route for each in routes.values() for route in each), strict=True)
    cues = np.array([it[np.linspace(0, len(it) - 1, _POINTS).astype(int)] for it in found])
    shares, says = np.array([it.mean() for it in right]), np.sqrt([SETS[name] for name in SETS for _ in routes[name]])

    def misses(weights: np.ndarray) -> np.ndarray:
        return np.concatenate([says * (chances(weights, cues).mean(1) - shares), _SHRINKAGE * weights])

    weights = least_squares(misses, np.zeros(CUES)).x
    replace(model, confidence=weights).save(arguments.model)
    print(weights.round(2))
    for name, each in routes.items():
        expected, real = np.transpose([(chances(weights, signs).mean(), near.mean()) for signs, near in each])
        error = np.sqrt(np.square(expected - real).mean())
        print(
            f"{name}: expected {expected.mean():.2f}, real {real.mean():.2f}, RMS {error:.3f} against {real.std():.3f}"
        )


if __name__ == "__main__":
    main()
