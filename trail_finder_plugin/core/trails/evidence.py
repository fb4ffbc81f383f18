"""What a model sees on the ground, computed a tile at a time and shared between routes."""

from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from ..imagery.contrast import BLOCK_PX
from ..imagery.lattice import Lattice, Window
from ..imagery.mosaic import Mosaic
from ..progress import Progress
from .model import TrailModel
from .superpixels import Superpixels, describe, segment, touching

TILE_PX = 512
HALO_PX = 48
_CACHED_TILES = 128

TileKey = tuple[int, int]
"""A tile's row and column among the tiles of its lattice."""


@dataclass(frozen=True)
class Tile:
    ids: np.ndarray
    """The superpixel of each cell."""
    strength: np.ndarray
    """The first feature of each cell."""
    superpixels: Superpixels
    pairs: np.ndarray
    """(2, n) neighbouring superpixels."""
    weights: np.ndarray
    """(2, n) edge weights from the first of each pair to the second, and back."""


class Evidence:
    """Tiles lie on a fixed grid, so a cell's evidence is the same whichever route asks for it."""

    def __init__(self, mosaic: Mosaic, model: TrailModel, pool: Executor) -> None:
        self.mosaic, self.model, self._pool = mosaic, model, pool
        self._cache: OrderedDict[tuple[Lattice, TileKey], Tile | None] = OrderedDict()

    def tiles(self, lattice: Lattice, keys: Sequence[TileKey], progress: Progress) -> dict[TileKey, Tile | None]:
        """The tiles at `keys`; None where there is no imagery."""
        tiles = {key: self._cache[lattice, key] for key in keys if (lattice, key) in self._cache}
        missing = [key for key in keys if key not in tiles]
        for index, tile in enumerate(self._pool.map(lambda key: self._compute(lattice, key), missing)):
            tiles[missing[index]] = tile
            progress.advance((index + 1) / len(missing))
        for key, tile in tiles.items():
            self._cache[lattice, key] = tile
            self._cache.move_to_end((lattice, key))
        while len(self._cache) > _CACHED_TILES:
            self._cache.popitem(last=False)
        return tiles

    def _compute(self, lattice: Lattice, key: TileKey) -> Tile | None:
        model, recipe = self.model, self.model.recipe
        top, left = (index * TILE_PX - HALO_PX for index in key)
        rgb, valid = self.mosaic.read(lattice, Window(top, left, TILE_PX + 2 * HALO_PX, TILE_PX + 2 * HALO_PX))
        halo = HALO_PX // recipe.cell_px
        valid_cells = valid[:: recipe.cell_px, :: recipe.cell_px][halo:-halo, halo:-halo]
        if not valid_cells.any():
            return None
        features = self._features(rgb, valid)[halo:-halo, halo:-halo]
        labels = model.textons.label(features, valid_cells)
        ids = segment(labels, recipe.grid_cells)
        superpixels = describe(ids, labels, np.multiply(key, TILE_PX * model.pixel_m), model.cell_m)
        pairs = touching(ids)
        weights = recipe.edge_weights(model.textons, superpixels[pairs[0]], superpixels[pairs[1]])
        return Tile(ids, features[..., 0].copy(), superpixels, pairs, weights)

    def _features(self, rgb: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """Leaves out the blocks past the edge of the imagery, which can be most of a tile."""
        blocks = [np.flatnonzero(valid.any(axis)) // BLOCK_PX for axis in (1, 0)]
        rows, columns = (slice(used[0] * BLOCK_PX, (used[-1] + 1) * BLOCK_PX) for used in blocks)
        features = self.model.recipe.features(self.model.layers, rgb[:, rows, columns], valid[rows, columns])
        skipped = np.array([(part.start, len(valid) - part.stop) for part in (rows, columns)])
        return np.pad(features, (*skipped // self.model.recipe.cell_px, (0, 0)))
