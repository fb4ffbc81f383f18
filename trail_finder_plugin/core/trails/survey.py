"""Decides how much ground a leg needs: a strip along it, grown wherever a better path might run."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..errors import NoImageryError, RouteError
from ..imagery.tiles import TILE_PX, TileKey, tiles_around
from ..polylines import nearest_on_segments, resample
from ..progress import Progress
from .area import Area
from .corridor import Corridor
from .evidence import Evidence, Tile
from .quasi_dijkstra import walk_back
from .steering import Steering

_FIRST_MARGIN_M = 100.0
_MARGIN_RANGE_M = (1000.0, 1500.0)
REACH_M = 2400.0
"""No ground is read farther than this from the straight line or the guide."""
_MAX_ROUNDS = 6
_MOST_SLACK = 600.0


@dataclass(frozen=True)
class Survey:
    area: Area
    steering: Steering
    source: int
    target: int
    from_source: np.ndarray
    """The least weight of a path from the source to each node."""
    backward: np.ndarray
    """The node before each on that path, or a negative number."""
    to_target: np.ndarray
    onward: np.ndarray

    def shortest_path(self) -> np.ndarray:
        return walk_back(self.backward, self.target)

    def corridor(self, size: int | None = None) -> Corridor:
        """The `size` nodes on the lightest paths. The shortest path is always whole, however many nodes it has."""
        through, limit = self.from_source + self.to_target, np.inf
        if size is not None and size < len(through):
            limit = max(through[self.target], np.partition(through, size)[size])
        nodes = np.flatnonzero((through <= limit * (1 + 1e-9)) & np.isfinite(through))
        source, target = np.searchsorted(nodes, [self.source, self.target]).tolist()
        return Corridor(nodes, self.area.graph[nodes][:, nodes], source, target)


def survey(evidence: Evidence, steering: Steering, ends: np.ndarray, progress: Progress) -> Survey:
    """Prepare the ground between two positions."""
    lattice, course = steering.lattice, ends if steering.guide is None else steering.guide
    tile_m = TILE_PX * lattice.pixel_m
    margin = np.clip(np.hypot(*(ends[1] - ends[0])) / 2, *_MARGIN_RANGE_M)
    wanted = set(tiles_around(resample(course, _FIRST_MARGIN_M) / lattice.pixel_m, _FIRST_MARGIN_M / lattice.pixel_m))
    tiles: dict[TileKey, Tile | None] = {}
    done = 0
    while True:
        tiles |= evidence.tiles(lattice, sorted(wanted), progress.part(1 - 0.5**done, 1 - 0.5 ** (done + 1)))
        if not any(tiles.values()):
            raise NoImageryError("there is no imagery under it")
        found = _search(Area(evidence.model, tiles), steering, ends, progress)
        offsets = {
            key: nearest_on_segments(np.add(key, 0.5) * tile_m, course)[0].min() for key in _promising_tiles(found)
        }
        wanted = {key for key, offset in offsets.items() if offset < margin + tile_m / 2}
        if not wanted or (done := done + 1) == _MAX_ROUNDS:
            return found
        del found  # before the next, larger graph is built


def _search(area: Area, steering: Steering, ends: np.ndarray, progress: Progress) -> Survey:
    source, target = area.nodes_at(ends).tolist()
    if min(source, target) < 0:
        raise RouteError("a point is on the very edge of the imagery; move it inwards")
    steering.steer(area, ends)
    progress.check()
    outwards = dijkstra(area.graph, indices=source, return_predecessors=True)
    progress.check()
    back = area.graph if area.model.recipe.is_symmetric else area.graph.T
    return Survey(area, steering, source, target, *outwards, *dijkstra(back, indices=target, return_predecessors=True))


def _promising_tiles(found: Survey) -> set[TileKey]:
    """The tiles through which a path could leave the area, run on a clear trail, and return as a contender."""
    sides = list(found.area.frontier())
    if not sides:
        return set()
    exits, entries = (
        np.array([nodes[far[nodes].argmin()] for _, nodes in sides]) for far in (found.from_source, found.to_target)
    )
    centroids = found.area.superpixels.centroid
    clear, least = found.area.model.recipe.clear_trail_weight, found.from_source[found.target]
    outside = clear * np.linalg.norm(centroids[exits, None] - centroids[entries], axis=2)
    # The clearest trails weigh even less, which matters where the shortest path crosses blank ground.
    slack = np.clip(least - clear * np.hypot(*(centroids[found.target] - centroids[found.source])), 0, _MOST_SLACK)
    better = found.from_source[exits, None] + outside + found.to_target[entries] < least + slack
    return {key for (key, _), useful in zip(sides, better.any(0) | better.any(1), strict=True) if useful}
