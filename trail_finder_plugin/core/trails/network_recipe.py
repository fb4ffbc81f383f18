"""The default recipe: textons over the outputs of a small convolutional network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from ..imagery.contrast import normalise
from ..imagery.tiles import shrink, trim
from ..models.network import Layer, run_network
from ..polylines import chainage, headings
from .centring import centre, smooth
from .recipe import Recipe
from .superpixels import Superpixels
from .textons import NO_DATA, Textons

if TYPE_CHECKING:
    from .area import Area
    from .survey import Survey

_LEAST_LOG_ODDS = -7.0
_FRINGE_PX, _RIM_CELLS, _RIM_LOG_ODDS = 2, 2, -3.5
_WIDEST_DETOUR = 1.5


@dataclass(frozen=True)
class NetworkRecipe(Recipe):
    name = "network"
    cell_px = 2
    halo_px = 80
    grid_cells = 8
    uncut_cells = 0

    beta: float = 20.0
    samples: int = 12
    corridor_size: int = 2500
    clear_trail_weight: float = 0.6

    length_penalties: tuple[float, ...] = (0.0, 0.3, 1.0, 3.0)
    """Each adds the exact shortest path, with this much extra weight per metre, to the proposals."""
    even_odds: float = 2.5
    """The log likelihood ratio at which a trail is as likely as not."""
    direction_weight: float = 0.3
    """How far the direction factor of eq. 11 is trusted."""
    length_cost: float = 0.05
    """The prior's cost of a metre, in edge weights."""
    excess_cost: float = 0.1
    bend_cost: float = 0.0

    def features(self, layers: tuple[Layer, ...], rgb: np.ndarray, valid: np.ndarray, halo_px: int = 0) -> np.ndarray:
        """The log odds of a centreline, and its direction as a vector at twice the angle."""
        outputs, _ = run_network(layers, normalise(rgb, shrink(valid, _FRINGE_PX)), halo_px)
        # The edge of the imagery is a line too, but no trail.
        rim = ~trim(shrink(valid[::2, ::2], _RIM_CELLS), halo_px // 2)
        outputs[rim] = np.minimum(outputs[rim], (_RIM_LOG_ODDS, 0, 0)) * (1, 0, 0)
        log_odds = np.maximum(outputs[..., 0], _LEAST_LOG_ODDS)
        # Off the trail the direction is noise, which would shatter the superpixels.
        certainty = 4 * expit(log_odds + 2)
        return np.stack([log_odds, outputs[..., 1] * certainty, outputs[..., 2] * certainty], -1)

    def edge_weights(self, textons: Textons, first: Superpixels, second: Superpixels) -> np.ndarray:
        down, across = (second.centroid - first.centroid).astype(np.float32).T
        angles = np.arctan2(down, across)
        cost = (self._surprise(textons, first.texton, angles) + self._surprise(textons, second.texton, angles)) / 2
        return np.tile(np.maximum(np.hypot(down, across), 0.5) * (cost + self.length_cost), (2, 1))

    def exact_paths(self, found: "Survey") -> Iterator[np.ndarray]:
        corridor = found.corridor(detour=_WIDEST_DETOUR)
        tails, heads = (found.area.superpixels.centroid[nodes] for nodes in corridor.edges())
        lengths = np.hypot(*(heads - tails).T)
        for penalty in self.length_penalties:
            yield corridor.shortest_path(corridor.graph.data + penalty * lengths)

    def line_through(self, area: "Area", path: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return smooth(np.vstack([ends[0], area.superpixels.centroid[path[1:-1]], ends[1]]), 2.0)

    def log_likelihood(self, area: "Area", line: np.ndarray) -> float:
        return -float(
            self._surprise(area.model.textons, area.textons_at(line), headings(line)).mean() * chainage(line)[-1]
        )

    def log_prior(self, line: np.ndarray) -> float:
        return -self.excess_cost * chainage(line)[-1]

    def refine(self, area: "Area", line: np.ndarray) -> np.ndarray:
        return centre(line, lambda at: expit(area.strength_at(at)) * (area.textons_at(at) != NO_DATA))

    def _surprise(self, textons: Textons, labels: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """Minus the log probability that a trail runs through `labels` at `angles`."""
        log_ratio = textons.log_ratio[labels] + self.direction_weight * textons.direction_log_ratio(labels, angles)
        return np.log1p(np.exp(self.even_odds - log_ratio))
