"""The published method: Predoehl, Morris and Barnard, A Statistical Model for Recreational Trails in Aerial Images."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..imagery.contrast import normalise
from ..imagery.tiles import trim
from ..models.network import Layer
from ..polylines import chainage, turns
from .filter_bank import oriented_responses
from .footprint import pixel_path, reduce_vertices
from .recipe import Recipe
from .superpixels import Superpixels
from .textons import Textons
from .vonmises import bhattacharyya, concentration_of, log_i0

if TYPE_CHECKING:
    from .area import Area
    from .survey import Survey

VERTICES = 50
# The diagonal of the paper's tiles. Longer legs get more vertices in proportion.
_LONGEST_CHORD_M = 2830.0
# Excess length is relative to the chord, or to this where the ends are close together.
_SHORTEST_CHORD_M = 100.0


@dataclass(frozen=True)
class PaperRecipe(Recipe):
    name = "paper"
    cell_px = 1
    halo_px = 96
    grid_cells = 128
    uncut_cells = 16_384
    is_symmetric = False
    scores_are_means = True

    beta: float = 1.5
    samples: int = 200
    corridor_size: int = 12_000
    clear_trail_weight: float = 0.0
    even_odds: float = 1.5

    quadrature: bool = False
    alpha: float = 1.0
    gamma: float = 1.0
    """With alpha, the parameters of eq. 14."""
    curvature_concentration: float = 1.0
    """Of eq. 2."""
    length_rate: float = 1.0
    """The lambda of eq. 3."""

    def features(self, layers: tuple[Layer, ...], rgb: np.ndarray, valid: np.ndarray, halo_px: int = 0) -> np.ndarray:
        brightness = normalise(rgb, valid)[..., 0]
        planes = brightness, *oriented_responses(brightness, self.quadrature)
        return np.stack([trim(plane, halo_px) for plane in planes], -1)

    def edge_weights(self, textons: Textons, first: Superpixels, second: Superpixels) -> np.ndarray:
        crossing = crossing_direction(first, second)
        return np.stack([self.weight(to.size, local_ratio(textons, to.texton, crossing)) for to in (second, first)])

    def weight(self, size: np.ndarray, ratio: np.ndarray) -> np.ndarray:
        """Eq. 14, for entering superpixels of `size` pixels with the local likelihood ratio `ratio`."""
        return size / (1 + self.gamma * ratio**self.alpha)

    def exact_paths(self, found: "Survey") -> Iterator[np.ndarray]:
        return iter(())

    def line_through(self, area: "Area", path: np.ndarray, ends: np.ndarray) -> np.ndarray:
        pixels = pixel_path(area.cells_of(path), np.floor(ends / area.model.cell_m).astype(int))
        vertices = (reduce_vertices(pixels, vertex_count(ends)) + 0.5) * area.model.cell_m
        return np.vstack([ends[0], vertices[1:-1], ends[1]])

    def log_likelihood(self, area: "Area", line: np.ndarray) -> float:
        """Eq. 11, to the power 1 / |T| as in eq. 12."""
        pixels, angles = trail_pixels(np.floor(line / area.model.cell_m).astype(int))
        textons, labels = area.model.textons, area.textons_at((pixels + 0.5) * area.model.cell_m)
        return float(np.mean(textons.log_ratio[labels] + textons.direction_log_ratio(labels, angles)))

    def log_prior(self, line: np.ndarray) -> float:
        """Eq. 3."""
        changes, kappa = curvature_changes(line), np.array(self.curvature_concentration)
        curvature = kappa * (np.cos(changes).mean() if len(changes) else 1) - np.log(2 * np.pi) - log_i0(kappa)
        return float(np.log(self.length_rate) - self.length_rate * excess_length(line) + curvature)

    def refine(self, area: "Area", line: np.ndarray) -> np.ndarray:
        return line


def vertex_count(line: np.ndarray) -> int:
    return round(VERTICES * max(1, np.hypot(*(line[-1] - line[0])) / _LONGEST_CHORD_M))


def excess_length(line: np.ndarray) -> float:
    chord = np.hypot(*(line[-1] - line[0]))
    return float((chainage(line)[-1] - chord) / max(chord, _SHORTEST_CHORD_M))


def curvature_changes(line: np.ndarray) -> np.ndarray:
    """The arguments of eq. 2: half the difference between successive interior angles."""
    return np.diff(turns(line)) / 2


def crossing_direction(first: Superpixels, second: Superpixels) -> tuple[np.ndarray, np.ndarray]:
    """The axial von Mises fit to lines from a random point of `first` to one of `second` (Figure 4).

    Weighting each line by its squared length gives the fit in closed form, from second moments.
    """
    step = second.centroid - first.centroid
    down, across, mixed = (first.moments + second.moments + step[:, [0, 1, 0]] * step[:, [0, 1, 1]]).T
    resultant = np.hypot(2 * mixed, across - down) / (across + down)
    return np.arctan2(2 * mixed, across - down) / 2, concentration_of(resultant)


def local_ratio(textons: Textons, labels: np.ndarray, crossing: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Q1 / Q0 times the agreement of eq. 13 between the textons' directions and the `crossing` ones."""
    direction, concentration = textons.axis
    return np.exp(textons.log_ratio[labels]) * bhattacharyya(direction[labels], concentration[labels], *crossing)


def trail_pixels(vertices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of Bresenham's lines between `vertices`, and the trail's direction at each (section 2.1)."""
    from skimage.draw import line  # slow to import, and the default recipe does without it

    pieces = [np.column_stack(line(*start, *end))[:-1] for start, end in pairwise(vertices.tolist())]
    steps = np.diff(vertices, axis=0)
    units = steps / np.maximum(np.hypot(*steps.T), 1)[:, None]
    counts = [len(piece) for piece in pieces]
    directions = np.vstack([units.repeat(counts, 0), units[-1]])
    directions[np.cumsum(counts[:-1], dtype=int)] += units[:-1]
    return np.vstack([*pieces, vertices[-1]]), np.arctan2(*directions.T)
