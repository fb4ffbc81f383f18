"""Runs a structure model over imagery of any size, holding three rows of tiles at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from itertools import product

import numpy as np

from ..imagery.lattice import Lattice
from ..imagery.mosaic import Mosaic
from ..imagery.tiles import FRINGE_PX, TILE_PX, TileKey, read_tile, shrink, trim, where_imaged
from ..parallel import map_ahead
from ..progress import Progress
from ..settings import Inference
from .inference import LOOPY_ROUNDS, infer
from .model import Observer, StructureModel

_HALO_PX, _OVERLAP_PX = 96, 16


def observe(mosaic: Mosaic, lattice: Lattice, key: TileKey, observer: Observer) -> tuple[np.ndarray, np.ndarray] | None:
    """The features of a tile's sites, and which sites are clear of no-data; None if none is.

    There is one more row and column than the tile has, for the edges that lead to the next tiles.
    """
    rgb, valid = read_tile(mosaic, lattice, key, _HALO_PX)
    valid, site = shrink(valid, FRINGE_PX), observer.site_px
    sites = (slice(_OVERLAP_PX // site, (_OVERLAP_PX + TILE_PX) // site + 1),) * 2
    inner = trim(valid, _HALO_PX - _OVERLAP_PX)
    whole = np.all(inner.reshape(len(inner) // site, site, -1).all(1).reshape(len(inner) // site, -1, site), 2)[sites]
    if not whole.any():
        return None
    return where_imaged(observer.features, rgb, valid, _HALO_PX - _OVERLAP_PX, site)[sites], whole


def scan(
    mosaic: Mosaic,
    lattice: Lattice,
    keys: Sequence[TileKey],
    model: StructureModel,
    method: Inference,
    pool: Executor,
    progress: Progress,
) -> Iterator[tuple[TileKey, np.ndarray]]:
    """Yield the probabilities of the sites of each tile that has imagery, NaN on no-data. `keys` are sorted."""

    def compute(key: TileKey) -> np.ndarray | None:
        """The potentials, and validity as a fourth plane."""
        seen = observe(mosaic, lattice, key, model.observer)
        return seen and np.vstack([model.field.potentials(*seen), seen[1][None]])[:, :-1, :-1]

    held: dict[TileKey, np.ndarray] = {}
    waiting: list[TileKey] = []
    for index, (key, planes) in enumerate(zip(keys, map_ahead(pool, compute, keys), strict=True)):
        if planes is not None:
            held[key] = planes
            waiting.append(key)
        # A tile is ready once its last neighbour, below and to the right, has had its turn.
        while waiting and (index + 1 == len(keys) or keys[index + 1] > (waiting[0][0] + 1, waiting[0][1] + 1)):
            row, column = ready = waiting.pop(0)
            yield ready, _infer_tile(held, ready, method)
            while (oldest := next(iter(held))) <= (row - 1, column - 1):
                del held[oldest]
            progress.check()
        progress.advance((index + 1) / len(keys))


def _infer_tile(held: dict[TileKey, np.ndarray], key: TileKey, method: Inference) -> np.ndarray:
    side = held[key].shape[1]
    around = np.zeros((3, 3 * side, 3 * side), np.float32)
    for down, across in product(range(3), repeat=2):
        if (planes := held.get((key[0] + down - 1, key[1] + across - 1))) is not None:
            around[:, down * side : (down + 1) * side, across * side : (across + 1) * side] = planes[:3]
    reach, inner = slice(side - LOOPY_ROUNDS, 2 * side + LOOPY_ROUNDS), slice(LOOPY_ROUNDS, -LOOPY_ROUNDS)
    probabilities = infer(around[:, reach, reach], method)[inner, inner]
    return np.where(held[key][3] > 0, probabilities, np.nan).astype(np.float32)
