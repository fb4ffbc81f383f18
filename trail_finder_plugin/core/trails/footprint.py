"""From the pixels of a path of superpixels to a polygonal trail (the end of section 3.2)."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .quasi_dijkstra import walk_back

_CANDIDATES_PER_VERTEX = 5


def pixel_path(pixels: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The shortest 8-connected path through (n, 2) `pixels` between two of them."""
    corner = pixels.min(0)
    width = int(pixels[:, 1].max() - corner[1]) + 2
    keys = np.sort((pixels - corner) @ (width, 1))
    wanted = keys[:, None] + (1, width - 1, width, width + 1)
    found = np.minimum(np.searchsorted(keys, wanted.T).T, len(keys) - 1)
    tails, steps = np.nonzero(keys[found] == wanted)
    graph = csr_array((np.sqrt([1, 2, 1, 2])[steps], (tails, found[tails, steps])), (len(keys),) * 2)
    source, target = np.searchsorted(keys, (ends - corner) @ (width, 1))
    previous = dijkstra(graph, directed=False, indices=source, return_predecessors=True)[1]
    return np.column_stack(np.divmod(keys[walk_back(previous.tolist(), target)], width)) + corner


def reduce_vertices(path: np.ndarray, count: int) -> np.ndarray:
    """The `count` points of `path` whose polyline has the least summed squared distance from the others.

    This is the dynamic programme of Perez and Vidal, with the vertices chosen among evenly thinned points.
    """
    if len(path) <= count:
        return path
    candidates = np.linspace(0, len(path) - 1, min(len(path), _CANDIDATES_PER_VERTEX * count)).round().astype(int)
    errors = _segment_errors((path - path[0]).astype(float), candidates)
    least, choices = errors[:, 0], []
    for _ in range(count - 2):
        totals = errors + least
        choices.append(totals.argmin(1))
        least = totals[np.arange(len(totals)), choices[-1]]
    chosen = [len(candidates) - 1]
    for choice in reversed(choices):
        chosen.append(choice[chosen[-1]])
    return path[candidates[[0, *reversed(chosen)]]]


def _segment_errors(path: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """[j, i] is the summed squared distance of the points between candidates i and j from the line through them."""
    y, x = path.T
    sums = np.cumsum([np.ones_like(x), x, y, x * x, y * y, x * y], 1)[:, candidates]
    n, sx, sy, sxx, syy, sxy = sums[:, :, None] - sums[:, None]
    y, x = path[candidates].T
    # The line is a x + b y + c = 0.
    a, b = y[:, None] - y, x - x[:, None]
    c = -a * x - b * y
    squares = a * a * sxx + b * b * syy + c * c * n + 2 * (a * b * sxy + a * c * sx + b * c * sy)
    chords = a * a + b * b
    return np.divide(squares, chords, out=np.full(n.shape, np.inf), where=(n > 0) & (chords > 0))
