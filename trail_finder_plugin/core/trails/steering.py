"""What the user knows and the image does not show: terrain, ground to avoid, and a sketch of the way.

Each adds a toll to the search and to the posterior. Blank ground costs about 4 a metre, and a clear trail 0.3.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..imagery.lattice import Lattice
from ..imagery.terrain import Terrain
from ..polylines import resample
from .area import Area
from .walls import Walls

_PENALTY, _LINGERING = 10.0, 1.0
_SHUNNED_M, _SHUNNING = 8.0, 4.0
# A sketch is trusted to this many metres at its vertices, and less between them. A seen trail always beats it.
_SKETCH_M, _SKETCH_SPREAD, _STRAYING_PER_M, _MOST_STRAYING = 20.0, 0.6, 0.04, 3.0
_EASY_GRADE, _CLIMBING, _SEEN_DISCOUNT = 0.15, 200.0, 0.98
_TRUSTED_PIXEL_M, _JITTER_M, _FINE_ENOUGH = 12.0, 1.5, 0.35
_LINE_SPACING_M = 12.0


@dataclass(frozen=True)
class Steering:
    """Lines and polygons are in positions on `lattice`."""

    lattice: Lattice
    terrain: Terrain | None = None
    terrain_trust: float = 1.0
    walls: Walls | None = None
    dear: tuple[tuple[shapely.Geometry, float], ...] = ()
    """Ground, and the toll on a metre of it."""
    guide: np.ndarray | None = None
    shunned: np.ndarray | None = None
    """A line to keep off."""

    def over(self, terrain: Terrain | None, line: np.ndarray) -> "Steering":
        if terrain is None:
            return self
        return replace(
            self, terrain=terrain, terrain_trust=min(1, _TRUSTED_PIXEL_M / terrain.pixel_m(self.lattice, line))
        )

    def avoiding(self, polygons: np.ndarray, ends: np.ndarray, stops: np.ndarray, as_wall: bool) -> "Steering":
        """A polygon that holds one of the stops is no wall, as trails start at huts; it is just better left soon."""
        held = shapely.intersects(polygons, shapely.multipoints(stops))
        dear = [(shapely.union_all(polygons[held]), _LINGERING)]
        if not as_wall:
            dear.append((shapely.union_all(polygons[~held]), _PENALTY))
        walls = Walls.around(polygons[~held], ends) if as_wall and not held.all() else None
        return replace(self, walls=walls, dear=tuple((ground, toll) for ground, toll in dear if not ground.is_empty))

    @property
    def is_idle(self) -> bool:
        return not (self.terrain or self.walls or self.dear) and self.guide is None and self.shunned is None

    def steer(self, area: Area, ends: np.ndarray) -> None:
        """Add the tolls to the area's graph, and cut its edges at the walls."""
        if self.is_idle:
            return
        if self.terrain and self.terrain_trust > _FINE_ENOUGH:
            area.add_traverses()
        graph, points = area.graph, area.superpixels.centroid.copy()
        points[area.nodes_at(ends)] = ends
        tails, heads = np.arange(len(points)).repeat(np.diff(graph.indptr)), graph.indices
        graph.data += self._tolls(points, area.visibility[area.superpixels.texton], tails, heads)
        if self.walls:
            graph.data[_crossing(self.walls.shape, points, tails, heads)] = np.inf

    def toll(self, area: Area, line: np.ndarray) -> float:
        if self.is_idle:
            return 0.0
        points = resample(line, _LINE_SPACING_M)
        steps = np.arange(len(points) - 1)
        return float(self._tolls(points, area.visibility_at(points), steps, steps + 1).sum())

    def _tolls(self, points: np.ndarray, visibility: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
        lengths = np.hypot(*(points.take(heads, 0) - points.take(tails, 0)).T)
        rates = sum(self._rates(points), np.zeros(len(points)))
        tolls = lengths * (rates[tails] + rates[heads]) / 2
        for ground, toll in self.dear:
            crossing = _crossing(ground, points, tails, heads)
            tolls[crossing] += toll * lengths[crossing]
        if self.terrain:
            # A coarse DEM knows the hillside but not the trail's own grade; and a steep trail that shows is real.
            heights, easy = self.terrain.heights(self.lattice, points), _EASY_GRADE * (2 - self.terrain_trust)
            excess = np.maximum(np.abs(heights[heads] - heights[tails]) / (lengths + _JITTER_M) - easy, 0)
            # Ground with no heights is as steep as the rest, or it would be a way round the hill.
            known = ~np.isnan(excess)
            excess[~known] = np.sqrt(np.square(excess[known]).mean()) if known.any() else 0
            doubt = 1 - _SEEN_DISCOUNT * np.sqrt((visibility[tails] + visibility[heads]) / 2)
            tolls += _CLIMBING * doubt * np.square(self.terrain_trust * excess) * lengths
        return tolls

    def _rates(self, points: np.ndarray) -> Iterator[np.ndarray]:
        if self.shunned is not None:
            yield _SHUNNING * np.isfinite(KDTree(self.shunned).query(points, distance_upper_bound=_SHUNNED_M)[0])
        if self.guide is not None:
            sketch = resample(self.guide, 10.0)
            slack = _SKETCH_M + _SKETCH_SPREAD * KDTree(self.guide).query(sketch)[0]
            reach = slack.max() + _MOST_STRAYING / _STRAYING_PER_M
            distances, nearest = KDTree(sketch).query(points, distance_upper_bound=reach)
            yield np.clip((distances - np.append(slack, 0)[nearest]) * _STRAYING_PER_M, 0, _MOST_STRAYING)


def _crossing(ground: shapely.Geometry, points: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """The indices of the steps that touch `ground`. Only those near its edge are worth testing exactly."""
    shapely.prepare(ground)
    inside = shapely.contains_xy(ground, points)
    edge = KDTree(shapely.get_coordinates(shapely.segmentize(ground.boundary, 2.0)))
    lengths = np.hypot(*(points.take(heads, 0) - points.take(tails, 0)).T)
    clear = edge.query(points, distance_upper_bound=lengths.max() + 2)[0]
    touching = inside[tails] | inside[heads]
    doubtful = np.flatnonzero(~touching & (clear[tails] + clear[heads] < lengths + 2))
    steps = np.stack([points[tails[doubtful]], points[heads[doubtful]]], 1)
    touching[doubtful] = shapely.intersects(ground, shapely.linestrings(steps)) if len(steps) else False
    return np.flatnonzero(touching)
