"""Decides how much ground a leg needs: a strip along it, grown wherever a better path might run."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..errors import RouteError
from ..imagery.lattice import Lattice
from ..imagery.tiles import TILE_PX, TileKey
from ..polylines import nearest_on_segments, resample
from ..progress import Progress
from .area import Area
from .corridor import Corridor
from .evidence import Evidence, Tile

_FIRST_MARGIN_M = 100.0
_MARGIN_RANGE_M = (1000.0, 1500.0)
_MAX_ROUNDS = 6
_MOST_SLACK = 600.0


@dataclass(frozen=True)
class Survey:
    area: Area
    source: int
    target: int
    from_source: np.ndarray
    """The least weight of a path from the source to each node."""
    to_target: np.ndarray

    def corridor(self, detour: float = np.inf, size: int | None = None) -> Corridor:
        """The nodes of paths up to `detour` times the least weight; of those, the `size` on the lightest paths.

        The shortest path is always whole, however many nodes it has.
        """
        through = self.from_source + self.to_target
        limit = max(through[self.target], 1e-9) * detour
        if size is not None and size < len(through):
            limit = min(limit, np.partition(through, size)[size])
        nodes = np.flatnonzero((through <= limit * (1 + 1e-9)) & np.isfinite(through))
        source, target = np.searchsorted(nodes, [self.source, self.target]).tolist()
        return Corridor(nodes, self.area.graph[nodes][:, nodes], source, target)


def survey(
    evidence: Evidence, lattice: Lattice, ends: np.ndarray, progress: Progress, shunned: np.ndarray | None = None
) -> Survey:
    """Prepare the ground between two positions. Paths will keep off the line `shunned` if they can."""
    tile_m = TILE_PX * lattice.pixel_m
    margin = np.clip(np.hypot(*(ends[1] - ends[0])) / 2, *_MARGIN_RANGE_M)
    around = _FIRST_MARGIN_M * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
    strip = (resample(ends, _FIRST_MARGIN_M)[:, None] + around).reshape(-1, 2) // tile_m
    wanted = {(int(row), int(column)) for row, column in strip}
    tiles: dict[TileKey, Tile | None] = {}
    for done in range(_MAX_ROUNDS):
        tiles |= evidence.tiles(lattice, sorted(wanted), progress.part(1 - 0.5**done, 1 - 0.5 ** (done + 1)))
        area = Area(evidence.model, tiles)
        if shunned is not None:
            area.shun(shunned)
        source, target = area.nodes_at(ends).tolist()
        if min(source, target) < 0:
            raise RouteError("a point is on the very edge of the imagery; move it inwards")
        progress.check()
        from_source = dijkstra(area.graph, indices=source)
        progress.check()
        found = Survey(area, source, target, from_source, dijkstra(area.graph.T, indices=target))
        offsets = {key: nearest_on_segments(np.add(key, 0.5) * tile_m, ends)[0] for key in _promising_tiles(found)}
        wanted = {key for key, offset in offsets.items() if offset < margin + tile_m / 2}
        if not wanted:
            break
    return found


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
    # Where the shortest path crosses blank ground, the posterior may prefer a heavier one that is clear all the way.
    slack = np.clip(least - clear * np.hypot(*(centroids[found.target] - centroids[found.source])), 0, _MOST_SLACK)
    better = found.from_source[exits, None] + outside + found.to_target[entries] < least + slack
    return {key for (key, _), useful in zip(sides, better.any(0) | better.any(1), strict=True) if useful}
