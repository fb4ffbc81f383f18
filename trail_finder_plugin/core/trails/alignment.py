"""Finds the trail that a GPS track or an old map line stands for.

Such a line is off by a shift that changes slowly along it, so the best series of shifts is found by Viterbi's
algorithm. Unlike a search for a path, that cannot skip a hairpin.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from ..imagery.lattice import Lattice
from ..imagery.tiles import tiles_around
from ..polylines import chainage, points_at, resample, running_mean
from ..progress import Progress
from .area import Area
from .evidence import Evidence

SPACING_M = 4.0
_SHIFT_M = 2.0
# Costs are in metres of clear trail: of a change of shift, and of a metre at the largest offset.
_CHANGE_COST, _OFFSET_COST = 1.5, 0.5
_STATIONS_AT_ONCE, _OVERLAP = 400, 50


@dataclass(frozen=True)
class Alignment:
    """Each array has one entry for each of the evenly spaced stations of a line."""

    along: np.ndarray
    original: np.ndarray
    moved: np.ndarray
    seen: np.ndarray
    """Whether a trail shows where it was moved to."""


def align(evidence: Evidence, lattice: Lattice, line: np.ndarray, max_offset_m: float, progress: Progress) -> Alignment:
    length = chainage(line)[-1]
    along = np.linspace(0, length, max(5, int(length / SPACING_M) + 2))
    original = points_at(line, chainage(line), along)
    moved, seen = np.empty_like(original), np.empty(len(original), bool)
    starts = range(0, len(original), _STATIONS_AT_ONCE)
    for index, start in enumerate(starts):
        first = max(0, start - _OVERLAP)
        points = original[first : start + _STATIONS_AT_ONCE + _OVERLAP]
        keys = tiles_around(points / lattice.pixel_m, (max_offset_m + 8) / lattice.pixel_m)
        tiles = evidence.tiles(lattice, keys, progress.step(index, len(starts)))
        own = slice(start - first, start - first + _STATIONS_AT_ONCE)
        block = slice(start, start + _STATIONS_AT_ONCE)
        if not any(tiles.values()):
            moved[block], seen[block] = points[own], False
            continue
        area = Area(evidence.model, tiles)
        shifted = points + running_mean(_best_shifts(area, points, max_offset_m), 2)
        centred = resample(evidence.model.recipe.refine(area, shifted), 0.25)
        shifted = centred[KDTree(centred).query(shifted)[1]]
        moved[block], seen[block] = shifted[own], area.seen_along(shifted, SPACING_M)[own]
    return Alignment(along, original, moved, seen)


def _best_shifts(area: Area, points: np.ndarray, max_offset_m: float) -> np.ndarray:
    reach = int(max_offset_m / _SHIFT_M)
    shifts = np.mgrid[-reach : reach + 1, -reach : reach + 1].transpose(1, 2, 0) * _SHIFT_M
    offsets = np.square(shifts).sum(2) / max_offset_m**2
    totals = np.empty((len(points), *offsets.shape), np.float32)
    allowed = offsets <= 1
    totals[:] = np.inf
    totals[:, allowed] = SPACING_M * (
        _OFFSET_COST * offsets[allowed] - np.sqrt(area.visibility_at(points[:, None] + shifts[allowed]))
    )
    for before, here in pairwise(totals):
        best = before
        for _ in range(2):
            changed = best + _CHANGE_COST
            best = best.copy()
            np.minimum(best[1:], changed[:-1], out=best[1:])
            np.minimum(best[:-1], changed[1:], out=best[:-1])
            best = best.T
        here += best
    changes = _CHANGE_COST * np.add.outer([1, 0, 1], [1, 0, 1])
    padded = np.pad(totals, ((0, 0), (1, 1), (1, 1)), constant_values=np.inf)
    row, column = divmod(int(totals[-1].argmin()), len(offsets))
    chosen = [(row, column)]
    for total in padded[-2::-1]:
        down, across = divmod(int((total[row : row + 3, column : column + 3] + changes).argmin()), 3)
        chosen.append((row := row + down - 1, column := column + across - 1))
    return (np.array(chosen[::-1]) - reach) * _SHIFT_M
