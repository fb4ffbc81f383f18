"""Superpixels: 8-connected regions of one texton."""

from dataclasses import dataclass, fields

import numpy as np
from skimage.measure import label


@dataclass(frozen=True)
class Superpixels:
    """Each array has one entry per superpixel."""

    texton: np.ndarray
    size: np.ndarray
    """In cells."""
    centroid: np.ndarray
    """As a position on the lattice."""
    moments: np.ndarray
    """(n, 3) the variance of its ground down and across, and their covariance, in square metres."""

    def __getitem__(self, chosen: np.ndarray) -> "Superpixels":
        return Superpixels(*(array.take(chosen, axis=0) for array in vars(self).values()))

    @classmethod
    def join(cls, parts: list["Superpixels"]) -> "Superpixels":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def segment(labels: np.ndarray, grid: int, uncut_size: int = 0) -> np.ndarray:
    """Number the regions of `labels` from 0, after cutting those over `uncut_size` cells by a grid of `grid` cells."""
    rows, columns = (np.arange(side, dtype=np.int32) // grid % 2 for side in labels.shape)
    chequer = rows[:, None] * 512 + columns * 256
    if uncut_size:
        whole = label(labels, background=-1, connectivity=2)
        chequer *= np.bincount(whole.ravel())[whole] > uncut_size
    return label(labels + chequer, background=-1, connectivity=2).astype(np.int32) - 1


def describe(ids: np.ndarray, labels: np.ndarray, corner: np.ndarray, cell_m: float) -> Superpixels:
    """Measure the regions of `ids`, whose first cell has its outer corner at the position `corner`."""
    flat = ids.ravel().astype(np.intp)
    size = np.bincount(flat)
    texton = np.empty(len(size), np.uint8)
    texton[flat] = labels.ravel()
    down, across = (np.indices(ids.shape).reshape(2, -1) + 0.5) * cell_m

    def means(*terms: np.ndarray) -> np.ndarray:
        return np.column_stack([np.bincount(flat, term) / size for term in terms])

    centroid = means(down, across)
    moments = means(down**2, across**2, down * across) - centroid[:, [0, 1, 0]] * centroid[:, [0, 1, 1]]
    moments[:, :2] += cell_m**2 / 12  # a cell's own extent
    return Superpixels(texton, size, corner + centroid, moments.astype(np.float32))


def touching(ids: np.ndarray) -> np.ndarray:
    """The (2, n) pairs of regions that share a side or a corner, each once. Negative ids are no region."""
    keys = []
    for first, second in (
        (ids[:, :-1], ids[:, 1:]),
        (ids[:-1], ids[1:]),
        (ids[:-1, :-1], ids[1:, 1:]),
        (ids[:-1, 1:], ids[1:, :-1]),
    ):
        differ = first != second
        keys.append(np.minimum(first, second)[differ].astype(np.int64) << 32 | np.maximum(first, second)[differ])
    ordered = np.sort(np.concatenate(keys))
    distinct = ordered[(np.diff(ordered, prepend=-1) != 0) & (ordered >= 0)]
    return np.array([distinct >> 32, distinct & 0xFFFFFFFF], np.int32)
