"""How well detected polygons agree with reference buildings. Both are arrays of valid polygons in metres."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..progress import Progress
from .sites import f1_score


@dataclass(frozen=True)
class StructureScore:
    found: np.ndarray
    """For each building, whether a point inside it is detected."""
    stray: np.ndarray
    """For each detection, whether no building is within the tolerance."""
    precision: float
    """The share of the detected area that is within the tolerance of a building."""

    @property
    def detection_rate(self) -> float:
        return float(self.found.mean())

    @property
    def f1(self) -> float:
        return f1_score(self.detection_rate, self.precision)


def score_structures(
    detections: np.ndarray, buildings: np.ndarray, tolerance_m: float, progress: Progress
) -> StructureScore:
    """The detections must not overlap one another."""
    found = np.zeros(len(buildings), bool)
    found[shapely.STRtree(shapely.point_on_surface(buildings)).query(detections, "intersects")[1]] = True
    surroundings = shapely.STRtree(shapely.buffer(buildings, tolerance_m, quad_segs=4))
    stray, near_area = np.zeros(len(detections), bool), 0.0
    for index, detection in enumerate(detections):
        near = surroundings.geometries[surroundings.query(detection, "intersects")]
        stray[index] = len(near) == 0
        near_area += detection.intersection(shapely.union_all(near)).area if len(near) else 0
        progress.advance(round((index + 1) / len(detections), 2))
    return StructureScore(found, stray, near_area / max(float(shapely.area(detections).sum()), 1e-9))
