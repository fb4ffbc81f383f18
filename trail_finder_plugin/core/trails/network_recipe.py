"""The default recipe: textons over the outputs of a small convolutional network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from ..imagery.contrast import normalise
from ..imagery.tiles import FRINGE_PX, shrink, trim
from ..models.network import Layer, run_network
from ..polylines import chainage, headings, resample, turns
from .centring import centre, smooth
from .recipe import Recipe
from .superpixels import Superpixels
from .textons import NO_DATA, Textons

if TYPE_CHECKING:
    from .area import Area
    from .survey import Survey

# Below this all ground costs the same, and telling it apart would only multiply the superpixels.
_LEAST_LOG_ODDS = -3.8
_RIM_CELLS = 2
_WIDEST_DETOUR, _MOST_NODES = 4.0, 30_000
_SHYNESS = 1.35
_BEND_SPACING_M = 12.0


@dataclass(frozen=True)
class NetworkRecipe(Recipe):
    name = "network"
    cell_px = 2
    halo_px = 80
    grid_cells = 8
    uncut_cells = 0

    beta: float = 20.0
    samples: int = 8
    corridor_size: int = 2500
    clear_trail_weight: float = 0.7

    even_odds: float = 2.5
    """The log likelihood ratio at which a trail is as likely as not."""
    direction_weight: float = 0.3
    """How far the direction factor of eq. 11 is trusted."""
    hidden_cost: float = 4.0
    """The most that a metre of imaged ground can cost, since a trail may be there but hidden."""
    length_cost: float = 0.3
    """The prior's cost of a metre."""
    bend_cost: float = 5.0
    """The prior's cost of the square of each turn, in radians, between vertices 12 m apart."""
    neutrality: float = 0.3
    """Costs are divided by the length to this power (it is 1 in eq. 12), so that a clear way round can beat a gap."""
    other_length_costs: tuple[float, ...] = (0.04, 1.3)
    """Each adds the exact shortest path under that cost of a metre to the proposals."""
    detours: int = 3
    """How many times to add the shortest path that shies away from those before it."""

    def features(self, layers: tuple[Layer, ...], rgb: np.ndarray, valid: np.ndarray, halo_px: int = 0) -> np.ndarray:
        """The log odds of a centreline, and its direction as a vector at twice the angle."""
        outputs, _ = run_network(layers, normalise(rgb, shrink(valid, FRINGE_PX)), halo_px)
        # The edge of the imagery is a line too, but no trail.
        rim = ~trim(shrink(valid[::2, ::2], _RIM_CELLS), halo_px // 2)
        log_odds = np.maximum(outputs[..., 0], _LEAST_LOG_ODDS)
        log_odds[rim] = _LEAST_LOG_ODDS
        # Off the trail the direction is noise, which would shatter the superpixels.
        certainty = 4 * (expit(log_odds + 2) - expit(np.float32(_LEAST_LOG_ODDS + 2)))
        return np.stack([log_odds, outputs[..., 1] * certainty, outputs[..., 2] * certainty], -1)

    def edge_weights(self, textons: Textons, first: Superpixels, second: Superpixels) -> np.ndarray:
        down, across = (second.centroid - first.centroid).astype(np.float32).T
        angles = np.arctan2(down, across)
        cost = (self._cost(textons, first.texton, angles) + self._cost(textons, second.texton, angles)) / 2
        return np.tile(np.maximum(np.hypot(down, across), 0.5) * (cost + self.length_cost), (2, 1))

    def exact_paths(self, found: "Survey") -> Iterator[np.ndarray]:
        corridor = found.corridor(_WIDEST_DETOUR, _MOST_NODES)
        centroids, (tails, heads) = found.area.superpixels.centroid, corridor.edges()
        lengths = np.linalg.norm(centroids.take(heads, 0) - centroids.take(tails, 0), axis=1)
        yield (path := corridor.shortest_path())
        for cost in self.other_length_costs:
            yield corridor.shortest_path(corridor.graph.data + (cost - self.length_cost) * lengths)
        weights = corridor.graph.data.copy()
        for _ in range(self.detours):
            weights[found.area.beside(centroids[path])[heads]] *= _SHYNESS
            yield (path := corridor.shortest_path(weights))

    def line_through(self, area: "Area", path: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return smooth(np.vstack([ends[0], area.superpixels.centroid[path[1:-1]], ends[1]]), 2.0)

    def log_likelihood(self, area: "Area", line: np.ndarray) -> float:
        costs = self._cost(area.model.textons, area.textons_at(line), headings(line))
        return -float(costs.mean() * chainage(line)[-1] ** (1 - self.neutrality))

    def log_prior(self, line: np.ndarray) -> float:
        length, bends = chainage(line)[-1], turns(resample(line, _BEND_SPACING_M))
        return -float((self.length_cost * length + self.bend_cost * np.square(bends).sum()) / length**self.neutrality)

    def refine(self, area: "Area", line: np.ndarray) -> np.ndarray:
        return centre(line, lambda at: expit(area.strength_at(at)) * (area.textons_at(at) != NO_DATA))

    def _cost(self, textons: Textons, labels: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """The cost of a metre: minus the log probability of a trail through `labels` at `angles`."""
        log_ratio = textons.log_ratio[labels] + self.direction_weight * textons.direction_log_ratio(labels, angles)
        surprise = np.log1p(np.exp(self.even_odds - log_ratio))
        return np.where(labels == NO_DATA, surprise, np.minimum(surprise, self.hidden_cost))
