"""Measure via points, confidence, terrain and snapping on the scoring sets, for docs/benchmarks.md."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from trail_finder_plugin.cli.vector_files import read_layer
from trail_finder_plugin.core.evaluation.lines import Comparison, compare
from trail_finder_plugin.core.geodesy import LONLAT, flatten, to_lonlat, to_space
from trail_finder_plugin.core.imagery.mosaic import Mosaic
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.imagery.terrain import Terrain, open_terrain
from trail_finder_plugin.core.polylines import distances_to, points_at, resample
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import DEFAULT_THRESHOLD_M
from trail_finder_plugin.core.vectors.layers import LINES, Feature, Layer
from trail_finder_plugin.core.vectors.lines import Line
from trail_finder_plugin.core.workflows.snap import snap_tracks
from trail_finder_plugin.core.workflows.trace import trace_routes

from .benchmark import SETS
from .benchmark_training import lines_in

TRACKLESS = Path(__file__).with_name("trackless_pairs.csv")
"""Pairs of points with no visible trail between them, model-labelled from the imagery."""


@dataclass(frozen=True)
class Result:
    truth: Line
    line: np.ndarray
    confidence: float

    @property
    def fit(self) -> Comparison:
        return compare(self.line, flatten(self.truth.space, self.truth.space[0]))

    def worst_place(self) -> np.ndarray:
        """The point of the truth that is farthest from the line."""
        stations = np.linspace(0, self.truth.length_m, 1000)
        points = flatten(points_at(self.truth.space, self.truth.along, stations), self.truth.space[0])
        return points_at(self.truth.lonlat, self.truth.along, stations[[distances_to(points, self.line).argmax()]])


def trace(mosaic: Mosaic, routes: list[np.ndarray], terrain: Terrain | None = None) -> list[tuple[np.ndarray, float]]:
    points = Layer("Points", LONLAT, [], [Feature(shapely.MultiPoint(route), {}) for route in routes])
    rows = trace_routes(mosaic, points, Progress(), range(len(routes)), terrain=terrain).traced.rows
    return [(shapely.get_coordinates(row.geometry), row.values["confidence"]) for row in rows]


def results(
    mosaic: Mosaic, truths: list[Line], routes: list[np.ndarray], terrain: Terrain | None = None
) -> Iterator[Result]:
    for truth, (lonlat, confidence) in zip(truths, trace(mosaic, routes, terrain), strict=True):
        yield Result(truth, flatten(to_space(lonlat), truth.space[0]), confidence)


def successes(found: list[Result]) -> int:
    return sum(result.fit.hausdorff_m < DEFAULT_THRESHOLD_M for result in found)


def mean_offset(lines: list[np.ndarray], truths: list[Line]) -> float:
    pairs = (
        [flatten(it, truth.space[0]) for it in (to_space(line), truth.space)]
        for line, truth in zip(lines, truths, strict=True)
    )
    return float(np.mean([distances_to(resample(line, 1), truth).mean() for line, truth in pairs]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds woods/, alps/ and scrub/")
    data = parser.parse_args().data
    pairs = np.genfromtxt(TRACKLESS, str, delimiter=",", skip_header=1)
    everything: list[Result] = []
    rescued, trackless = 0, []
    for name in SETS:
        mosaic, truths = open_mosaic({}, str(data / name / "sheets")), lines_in(data / name / "tracks.gpkg")
        ends = [truth.lonlat[[0, -1]] for truth in truths]
        everything += (found := list(results(mosaic, truths, ends)))
        if failed := [result for result in found if not successes([result])]:
            routes = [np.insert(it.truth.lonlat[[0, -1]], 1, it.worst_place(), 0) for it in failed]
            rescued += successes(list(results(mosaic, [it.truth for it in failed], routes)))
        if len(own := pairs[pairs[:, 0] == name, 2:].astype(float).reshape(-1, 2, 2)):
            trackless += [confidence for _, confidence in trace(mosaic, list(own))]
        if terrain := open_terrain(dict.fromkeys(map(str, (data / name).glob("dem/*.tif")))):
            with_heights = successes(list(results(mosaic, truths, ends, terrain)))
            print(f"{name}: {successes(found)} succeed; {with_heights} with the DEMs")
        if (path := data / name / "noisy_tracks.gpkg").exists():
            noisy = read_layer(str(path), LINES)
            rows = sorted(snap_tracks(mosaic, noisy, Progress()).lines.rows, key=lambda row: noisy.name_of(row.source))
            snapped = [to_lonlat(shapely.get_coordinates(row.geometry), str(noisy.crs)) for row in rows]
            before, after = (mean_offset(lines, truths) for lines in ([it.lonlat for it in lines_in(path)], snapped))
            print(f"{name}: snapping takes the mean offset from {before:.2f} m to {after:.2f} m ({after / before:.0%})")

    print(f"{successes(everything)} of {len(everything)} succeed; {successes(everything) + rescued} with a via point")
    expected, real = np.transpose([(result.confidence, result.fit.share_near) for result in everything])
    error = np.sqrt(np.square(expected - real).mean())
    print(
        f"Confidence {expected.mean():.2f} for a real {real.mean():.2f}; RMS error {error:.3f} against {real.std():.3f}"
    )
    print(f"Of the 30 most confident routes, {successes([everything[i] for i in np.argsort(-expected)[:30]])} succeed")
    print(f"Of {len(trackless)} trackless pairs, {sum(it < 0.5 for it in trackless)} get a confidence under 0.5")


if __name__ == "__main__":
    main()
