"""Cross-validate training on a set of routes, and print the table of docs/benchmarks.md.

Each route is traced by a model that learned from the other folds, from its true ends, and is scored against its true
line even where the model learned from noisy tracks.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from trail_finder_plugin.cli.vector_files import read_layer
from trail_finder_plugin.core.evaluation.lines import Comparison, compare
from trail_finder_plugin.core.geodesy import LONLAT
from trail_finder_plugin.core.imagery.lattice import Placed
from trail_finder_plugin.core.imagery.mosaic import Mosaic
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.parallel import thread_pool
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import DEFAULT_FOLDS, DEFAULT_RECIPE, DEFAULT_THRESHOLD_M, DEFAULT_TRAIL_MODEL
from trail_finder_plugin.core.trails.evidence import Evidence
from trail_finder_plugin.core.trails.model import TrailModel
from trail_finder_plugin.core.trails.teaching import prepare_lessons
from trail_finder_plugin.core.trails.tracer import Tracer
from trail_finder_plugin.core.vectors.folds import deal_folds
from trail_finder_plugin.core.vectors.layers import LINES
from trail_finder_plugin.core.vectors.lines import Line, lines_of

from .benchmark import changed_copy, print_header


def infrared(rgb: np.ndarray) -> np.ndarray:
    """Green vegetation becomes bright in a made-up infrared band, which pushes red and green along."""
    red, green, blue = rgb
    return np.array([110 + 0.3 * green + 3 * (2 * green - red - blue), red, green])


def harsh_infrared(rgb: np.ndarray) -> np.ndarray:
    """The same, with bare ground so dark in infrared that a trail has hardly any brightness of its own."""
    red, green, _ = rgb
    return np.array([300 - 1.6 * red + 2 * (green - red), 0.8 * red, 0.8 * green])


LOOKS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "inverted": lambda rgb: 255 - rgb,
    "false colour": infrared,
    "harsh false colour": harsh_infrared,
}


def lines_in(path: Path) -> list[Line]:
    layer = read_layer(str(path), LINES)
    return sorted(lines_of(layer), key=lambda line: layer.name_of(line.source))


def placed(mosaic: Mosaic, lines: list[Line]) -> list[Placed]:
    lattices = (mosaic.lattice_at(line.lonlat[len(line.lonlat) // 2], LONLAT, 1.0) for line in lines)
    return [Placed(it, it.positions(line.lonlat, LONLAT)) for it, line in zip(lattices, lines, strict=True)]


def fits(mosaic: Mosaic, truths: list[Line], taught: list[Line] | None) -> Iterator[Comparison]:
    folds, routes = np.array(deal_folds([line.space for line in truths], DEFAULT_FOLDS), float), placed(mosaic, truths)
    with thread_pool() as pool:
        lessons = taught and prepare_lessons(mosaic, placed(mosaic, taught), DEFAULT_RECIPE, pool, Progress())
        for fold in np.unique(np.nan_to_num(folds)):
            members = np.flatnonzero(np.nan_to_num(folds) == fold).tolist()
            model = lessons.fit(pool, Progress(), members) if lessons else TrailModel.load(DEFAULT_TRAIL_MODEL)
            evidence = Evidence(mosaic, model, pool)
            for lattice, truth in (routes[index] for index in members):
                yield compare(Tracer(evidence, lattice).leg(truth[[0, -1]], Progress()).line, truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, metavar="SET", help="a folder of routes with noisy tracks, such as alps")
    folder = parser.parse_args().set
    truths, noisy = lines_in(folder / "tracks.gpkg"), lines_in(folder / "noisy_tracks.gpkg")
    print_header("Imagery", "Model", "Under 50 m", "Mean, m", "Followed")
    with tempfile.TemporaryDirectory() as work:
        for look in "as it is", *LOOKS:
            sheets = (
                changed_copy(folder / "sheets", Path(work) / look, LOOKS[look]) if look in LOOKS else folder / "sheets"
            )
            teachers = {"shipped": None, "learned from true lines": truths, "learned from noisy tracks": noisy}
            for name, taught in teachers.items():
                if look in LOOKS and taught is truths:
                    continue
                found = list(fits(open_mosaic({}, str(sheets)), truths, taught))
                errors, followed = np.transpose([(fit.hausdorff_m, fit.followed) for fit in found])
                successes = f"{(errors < DEFAULT_THRESHOLD_M).sum()}/{len(errors)}"
                print(f"| {look} | {name} | {successes} | {errors.mean():.1f} | {followed.mean():.1%} |", flush=True)


if __name__ == "__main__":
    main()
