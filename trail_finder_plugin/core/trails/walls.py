"""Keeps a finished line out of polygons, whose corners smoothing would cut."""

from dataclasses import dataclass

import numpy as np
import shapely

from ..errors import RouteError
from ..polylines import chainage, part_between, runs

# More than simplifying can move a line.
_CLEARANCE_M = 1.2
BLOCKED = "the areas to avoid block every way within 1 km of it"


@dataclass(frozen=True)
class Walls:
    shape: shapely.Geometry
    """The polygons, grown by a clearance everywhere but at the route's ends."""

    @classmethod
    def around(cls, polygons: np.ndarray, ends: np.ndarray) -> "Walls":
        solid = shapely.union_all(polygons)
        grown = solid.buffer(_CLEARANCE_M, quad_segs=2) - shapely.multipoints(ends).buffer(1.3 * _CLEARANCE_M)
        shapely.prepare(shape := grown | solid)
        return cls(shape)

    def keep_out(self, line: np.ndarray) -> np.ndarray:
        """Lead each stretch that is inside along the outline instead."""
        if not self.shape.intersects(whole := shapely.LineString(line)):
            return line
        points = shapely.get_coordinates(whole.segmentize(0.5))
        inside = shapely.intersects_xy(self.shape, points)
        inside[[0, -1]] = False
        rings = shapely.get_rings(shapely.get_parts(self.shape))
        pieces, done = [], 0
        for start, stop in runs(inside):
            before, after = shapely.points(points[[start - 1, stop]])
            gaps = np.maximum(shapely.distance(rings, before), shapely.distance(rings, after))
            if gaps.min() > 1:
                raise RouteError(BLOCKED)
            pieces += [points[done:start], _shorter_arc(rings[gaps.argmin()], before, after)]
            done = stop
        return shapely.get_coordinates(shapely.LineString(np.vstack([*pieces, points[done:]])).simplify(0.05))


def _shorter_arc(ring: shapely.LinearRing, first: shapely.Point, last: shapely.Point) -> np.ndarray:
    once = shapely.get_coordinates(ring)
    twice, start, stop = np.vstack([once, once[1:]]), ring.project(first), ring.project(last)
    if (stop - start) % ring.length > ring.length / 2:
        return part_between(twice, chainage(twice), stop, stop + (start - stop) % ring.length)[::-1]
    return part_between(twice, chainage(twice), start, start + (stop - start) % ring.length)
