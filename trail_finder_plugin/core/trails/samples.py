"""Labelled cells to learn from, taken on and around known trails."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, fields

import numpy as np
from scipy.spatial import KDTree

from ..geodesy import LONLAT, to_space
from ..imagery.lattice import Lattice, Placed
from ..imagery.mosaic import Mosaic
from ..imagery.tiles import TILE_PX, TileKey, read_tile, tiles_around, trim
from ..parallel import map_ahead
from ..polylines import headings, resample
from ..progress import Progress
from .recipe import Recipe

Describe = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From a tile's pixels and validity, with their halo: its cells' features, and which may be unmapped trails."""

_SPACING_M = 0.5
_ON_TRAIL_M, _OFF_TRAIL_M, _NEARBY_M = 1.0, 8.0, 60.0
_NEARBY_PER_ON_TRAIL, _FAR_PER_TILE = 4, 1500


@dataclass(frozen=True)
class Samples:
    features: np.ndarray
    on_trail: np.ndarray
    angle: np.ndarray
    """The direction of the nearest trail."""
    place: np.ndarray
    """Earth-centred."""

    def __getitem__(self, chosen: np.ndarray) -> "Samples":
        return Samples(*(array[chosen] for array in vars(self).values()))


def gather(
    mosaic: Mosaic,
    trails: Sequence[Placed],
    recipe: Recipe,
    describe: Describe,
    pool: Executor,
    progress: Progress,
    taught: Sequence[int] | None = None,
) -> Samples:
    """Sample the tiles of the trails whose indices are `taught`, or of all. No trail is taken for background."""

    def sample(job: tuple[Lattice, TileKey, KDTree, np.ndarray]) -> Samples:
        lattice, key, tree, angles = job
        rgb, valid = read_tile(mosaic, lattice, key, recipe.halo_px)
        features, suspect = describe(rgb, valid)
        cells = np.argwhere(trim(valid, recipe.halo_px)[:: recipe.cell_px, :: recipe.cell_px])
        positions = (np.multiply(key, TILE_PX) + (cells + 0.5) * recipe.cell_px) * lattice.pixel_m
        distance = tree.query(positions, distance_upper_bound=_NEARBY_M)[0]
        on = np.flatnonzero(distance < _ON_TRAIL_M)
        off = (distance > _OFF_TRAIL_M) & ~suspect[tuple(cells.T)]
        # Ground beside a trail teaches what the trail itself looks like, and not just the country that it is in.
        rng = np.random.default_rng(np.abs(key))
        nearby = rng.permutation(np.flatnonzero(off & np.isfinite(distance)))[: _NEARBY_PER_ON_TRAIL * len(on)]
        chosen = np.concatenate([on, nearby, rng.permutation(np.flatnonzero(off))[:_FAR_PER_TILE]])
        nearest = tree.query(positions[chosen])[1]
        place = to_space(lattice.coordinates(positions[chosen], LONLAT).reshape(-1, 2))
        return Samples(features[tuple(cells[chosen].T)], np.arange(len(chosen)) < len(on), angles[nearest], place)

    jobs, parts = list(_tiles(trails, range(len(trails)) if taught is None else taught)), []
    for part in map_ahead(pool, sample, jobs):
        parts.append(part)
        progress.advance(len(parts) / len(jobs))
    return Samples(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Samples)))


def _tiles(trails: Sequence[Placed], taught: Sequence[int]) -> Iterator[tuple[Lattice, TileKey, KDTree, np.ndarray]]:
    for lattice in dict.fromkeys(trails[index].lattice for index in taught):
        own = np.vstack([resample(trails[index].line, 20) for index in taught if trails[index].lattice == lattice])
        low, high = own.min(0) - 2 * TILE_PX, own.max(0) + 2 * TILE_PX
        lines = (trail.on(lattice) for trail in trails)
        dense = [resample(line, _SPACING_M) for line in lines if ((line > low) & (line < high)).all(1).any()]
        angles = np.concatenate(list(map(headings, dense)))
        tree = KDTree(np.vstack(dense), leafsize=64, balanced_tree=False)
        yield from ((lattice, key, tree, angles) for key in tiles_around(own / lattice.pixel_m, 1))
