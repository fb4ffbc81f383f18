"""What a model sees on the ground, computed a tile at a time and shared between routes."""

from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..imagery.lattice import Lattice, Window
from ..imagery.mosaic import Mosaic
from ..imagery.terrain import Terrain
from ..imagery.tiles import TILE_PX, TileKey, read_tile, trim, where_imaged
from ..progress import Progress
from .model import TrailModel
from .superpixels import Superpixels, describe, segment, touching
from .textons import NO_DATA

_CACHED_TILES = 128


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

    def __init__(self, mosaic: Mosaic, model: TrailModel, pool: Executor, terrain: Terrain | None = None) -> None:
        self.mosaic, self.model, self.pool, self.terrain = mosaic, model, pool, terrain
        self._cache: OrderedDict[tuple[Lattice, TileKey], Tile | None] = OrderedDict()

    def tiles(self, lattice: Lattice, keys: Sequence[TileKey], progress: Progress) -> dict[TileKey, Tile | None]:
        """The tiles at `keys`; None where there is no imagery."""
        tiles = {key: self._cache[lattice, key] for key in keys if (lattice, key) in self._cache}
        missing = [key for key in keys if key not in tiles]
        for index, tile in enumerate(self.pool.map(lambda key: self._compute(lattice, key), missing)):
            tiles[missing[index]] = tile
            progress.advance((index + 1) / len(missing))
        # What a service left blank may only have been an outage.
        remote = any(sheet.is_service for sheet in self.mosaic.sheets)
        for key, tile in tiles.items():
            if remote and (tile is None or NO_DATA in tile.superpixels.texton):
                continue
            self._cache[lattice, key] = tile
            self._cache.move_to_end((lattice, key))
        while len(self._cache) > _CACHED_TILES:
            self._cache.popitem(last=False)
        return tiles

    def see(self, lattice: Lattice, key: TileKey) -> tuple[np.ndarray, np.ndarray] | None:
        """The texton and the first feature of each cell of a tile, uncached; None where there is no imagery."""
        recipe = self.model.recipe
        rgb, valid = read_tile(self.mosaic, lattice, key, recipe.halo_px)
        valid_cells = trim(valid, recipe.halo_px)[:: recipe.cell_px, :: recipe.cell_px]
        if not valid_cells.any():
            return None
        features = where_imaged(partial(recipe.features, self.model.layers), rgb, valid, recipe.halo_px, recipe.cell_px)
        if self.terrain and self.terrain.shows_benches:
            window = Window.square(np.multiply(key, len(features)), len(features))
            features = recipe.with_benches(features, *self.terrain.benches(lattice.coarser(recipe.cell_px), window))
        return self.model.textons.label(features, valid_cells), features[..., 0].copy()

    def _compute(self, lattice: Lattice, key: TileKey) -> Tile | None:
        if (seen := self.see(lattice, key)) is None:
            return None
        model, (labels, strength) = self.model, seen
        ids = segment(labels, model.recipe.grid_cells, model.recipe.uncut_cells)
        superpixels = describe(ids, labels, np.multiply(key, TILE_PX * model.pixel_m), model.cell_m)
        pairs = touching(ids)
        weights = model.recipe.edge_weights(model.textons, superpixels[pairs[0]], superpixels[pairs[1]])
        return Tile(ids, strength, superpixels, pairs, weights)
