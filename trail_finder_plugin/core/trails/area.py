"""Prepared ground: tiles joined into one weighted graph of superpixels, ready to be searched."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import expit

from ..imagery.tiles import TILE_PX, TileKey
from ..polylines import running_mean, runs
from .evidence import Tile
from .model import TrailModel
from .superpixels import Superpixels, touching
from .textons import NO_DATA

# For each neighbouring tile, the cells of this tile that face it.
_FIRST, _LAST, _ALL = slice(0, 1), slice(-1, None), slice(None)
_SIDES = {(-1, 0): (_FIRST, _ALL), (1, 0): (_LAST, _ALL), (0, -1): (_ALL, _FIRST), (0, 1): (_ALL, _LAST)}
_TRAVERSES = np.array([(1, side * far) for far in (2, 3, 5) for side in (1, -1)])
_TRAVERSES = np.vstack([_TRAVERSES, _TRAVERSES[:, ::-1]])
_SEEN, _SEEN_OVER_M = 0.3, 20.0


class Area:
    """The graph's nodes are the superpixels of all the tiles, numbered in turn."""

    def __init__(self, model: TrailModel, tiles: Mapping[TileKey, Tile | None]) -> None:
        self.model = model
        self._tiles = {key: tile for key in sorted(tiles) if (tile := tiles[key])}
        self._known = set(tiles)
        counts = [len(tile.superpixels.size) for tile in self._tiles.values()]
        self._offsets = dict(zip(self._tiles, np.cumsum([0, *counts[:-1]]).tolist(), strict=True))
        self.superpixels = Superpixels.join([tile.superpixels for tile in self._tiles.values()])
        self.visibility = expit(model.textons.log_ratio - model.recipe.even_odds)
        """By texton."""

    @cached_property
    def graph(self) -> csr_array:
        model = self.model
        seams = np.hstack([np.empty((2, 0), np.int32), *self._seams()])
        seam_weights = model.recipe.edge_weights(model.textons, self.superpixels[seams[0]], self.superpixels[seams[1]])
        pairs = np.hstack([seams, *(tile.pairs + self._offsets[key] for key, tile in self._tiles.items())])
        weights = np.hstack([seam_weights, *(tile.weights for tile in self._tiles.values())], dtype=np.float32)
        edges = coo_array((weights.ravel(), (pairs.ravel(), pairs[::-1].ravel())), (len(self.superpixels.size),) * 2)
        edges.has_canonical_format = True  # no edge is repeated, so scipy need not sort them to find out
        graph = edges.tocsr()
        del edges, pairs, weights
        graph.data = graph.data.astype(float)  # or each search would make its own copy
        return graph

    def add_traverses(self) -> None:
        """Add long, oblique edges over blank ground. Between neighbours alone, no path could climb a slope gently."""
        recipe, textons, side = self.model.recipe, self.model.textons, self.model.recipe.grid_cells
        if recipe.uncut_cells:
            return  # its lines follow the pixels of touching superpixels
        step_m, squares = side * self.model.cell_m, TILE_PX // recipe.cell_px // side
        corners = np.array(list(self._tiles))[:, None] * squares
        centres = ((corners + np.argwhere(np.ones((squares, squares)))).reshape(-1, 2) + 0.5) * step_m
        stops = self.nodes_at(centres + step_m * _TRAVERSES[:, None] * np.array([0, 0.5, 1])[:, None, None, None])
        usable = ((stops >= 0) & (self.superpixels.texton[stops] != NO_DATA)).all(0)
        tails, heads = stops[0][usable], stops[2][usable]
        blank = np.full(len(tails), textons.off_trail.argmax())
        weights = recipe.edge_weights(textons, *(replace(self.superpixels[it], texton=blank) for it in (tails, heads)))
        edges = np.concatenate([tails, heads]), np.concatenate([heads, tails])
        self.graph = self.graph.maximum(csr_array((weights.ravel(), edges), self.graph.shape))

    def nodes_at(self, positions: np.ndarray) -> np.ndarray:
        """The node at each position, or -1 off the area."""
        return self._look_up(positions, lambda key, cells: self._tiles[key].ids[cells] + self._offsets[key], -1)

    def textons_at(self, positions: np.ndarray) -> np.ndarray:
        nodes = self.nodes_at(positions)
        return np.where(nodes < 0, NO_DATA, self.superpixels.texton[nodes])

    def strength_at(self, positions: np.ndarray) -> np.ndarray:
        """The recipe's first feature at each position, or 0 off the area."""
        return self._look_up(positions, lambda key, cells: self._tiles[key].strength[cells], 0.0)

    def visibility_at(self, positions: np.ndarray) -> np.ndarray:
        """How like a trail the ground looks at each position, from 0 to 1."""
        return self.visibility[self.textons_at(positions)]

    def seen_along(self, line: np.ndarray, spacing_m: float) -> np.ndarray:
        """Whether a trail shows at each of the evenly spaced points of a line, ignoring the odd tree or glimpse."""
        seen = running_mean(self.visibility_at(line), round(_SEEN_OVER_M / 2 / spacing_m)) > _SEEN
        for state in False, True:
            for start, stop in runs(seen == state):
                if (stop - start) * spacing_m < _SEEN_OVER_M and stop - start < len(seen):
                    seen[start:stop] = not state
        return seen

    def cells_of(self, nodes: np.ndarray) -> np.ndarray:
        """The (n, 2) rows and columns on the lattice of all the cells of some nodes."""
        cells, first = self._cells_by_node
        sizes = self.superpixels.size[nodes]
        return cells[np.repeat(first[nodes] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())]

    @cached_property
    def _cells_by_node(self) -> tuple[np.ndarray, np.ndarray]:
        """Every cell, in the order of the nodes, and where each node's cells begin."""
        cells = [
            (
                np.column_stack(np.divmod(tile.ids.argsort(None), len(tile.ids))) + np.multiply(key, len(tile.ids))
            ).astype(np.int32)
            for key, tile in self._tiles.items()
        ]
        return np.vstack(cells), np.cumsum(self.superpixels.size) - self.superpixels.size

    def frontier(self) -> Iterator[tuple[TileKey, np.ndarray]]:
        """Each adjoining tile that was never looked at, with the nodes that face it; once per side."""
        for row, column in self._tiles:
            for down, across in _SIDES:
                if (row + down, column + across) not in self._known:
                    yield (row + down, column + across), self._side((row, column), (down, across)).ravel()

    def _side(self, key: TileKey, towards: tuple[int, int]) -> np.ndarray:
        return self._tiles[key].ids[_SIDES[towards]] + self._offsets[key]

    def _seams(self) -> Iterator[np.ndarray]:
        for row, column in self._tiles:
            for down, across in (1, 0), (0, 1):
                if (neighbour := (row + down, column + across)) in self._tiles:
                    sides = self._side((row, column), (down, across)), self._side(neighbour, (-down, -across))
                    pairs = touching(np.concatenate(sides, axis=across))
                    yield pairs[:, (pairs[0] < self._offsets[neighbour]) & (pairs[1] >= self._offsets[neighbour])]

    def _look_up(
        self, positions: np.ndarray, values_of: Callable[[TileKey, tuple[np.ndarray, ...]], np.ndarray], fill: float
    ) -> np.ndarray:
        cells = np.floor(positions.reshape(-1, 2) / self.model.cell_m).astype(int)
        keys, cells = np.divmod(cells, TILE_PX // self.model.recipe.cell_px)
        codes = keys @ (1 << 32, 1)
        values = np.full(len(cells), fill)
        for first in np.unique(codes, return_index=True)[1]:
            if (key := (keys[first, 0], keys[first, 1])) in self._tiles:
                inside = codes == codes[first]
                values[inside] = values_of(key, tuple(cells[inside].T))
        return values.reshape(positions.shape[:-1])
