"""The default recipe: textons over the outputs of a small convolutional network."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from ..imagery.contrast import normalise
from ..imagery.tiles import FRINGE_PX, shrink, trim
from ..models.network import Layer, run_network
from ..polylines import chainage, headings, running_mean
from .centring import centre, smooth
from .recipe import Recipe
from .rivals import rival_paths
from .superpixels import Superpixels
from .textons import NO_DATA, Textons

if TYPE_CHECKING:
    from .area import Area
    from .survey import Survey

# Below this all ground costs the same, and telling it apart would only multiply the superpixels.
_LEAST_LOG_ODDS = -3.8
_RIM_CELLS = 2
_BENCH_LOG_ODDS, _BENCH_DIRECTED = -0.5, 0.8
NATURAL_COLOUR = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True)
class NetworkRecipe(Recipe):
    name = "network"
    cell_px = 2
    halo_px = 80
    grid_cells = 8
    uncut_cells = 0
    is_symmetric = True
    scores_are_means = False

    beta: float = 20.0
    samples: int = 8
    corridor_size: int = 2500
    clear_trail_weight: float = 0.7
    even_odds: float = 2.5

    band_mix: tuple[float, ...] = NATURAL_COLOUR
    """The rows of the matrix that turns the imagery's bands into the network's red, green and blue."""
    direction_weight: float = 0.3
    """How far the direction factor of eq. 11 is trusted."""
    hidden_cost: float = 4.0
    """The most that a metre of imaged ground can cost, since a trail may be there but hidden."""
    length_cost: float = 0.22
    """The prior's cost of a metre."""
    gap_cost: float = 9.0
    """The cost of each change in the cost of a metre: a trail fades out now and then, but a short cut always does."""
    rivals: int = 16
    """How many of the other ways between the points to propose."""

    def network_input(self, rgb: np.ndarray, valid: np.ndarray) -> np.ndarray:
        if tuple(self.band_mix) != NATURAL_COLOUR:
            rgb = np.tensordot(np.array(self.band_mix, np.float32).reshape(3, 3), rgb, 1)
        return normalise(rgb, shrink(valid, FRINGE_PX))

    def features(self, layers: tuple[Layer, ...], rgb: np.ndarray, valid: np.ndarray, halo_px: int = 0) -> np.ndarray:
        """The log odds of a centreline, and its direction as a vector at twice the angle."""
        outputs, _ = run_network(layers, self.network_input(rgb, valid), halo_px)
        # The edge of the imagery is a line too, but no trail.
        rim = ~trim(shrink(valid[::2, ::2], _RIM_CELLS), halo_px // 2)
        log_odds = np.maximum(outputs[..., 0], _LEAST_LOG_ODDS)
        log_odds[rim] = _LEAST_LOG_ODDS
        return _directed(log_odds, outputs[..., 1], outputs[..., 2])

    def with_benches(self, features: np.ndarray, bench: np.ndarray, angle: np.ndarray) -> np.ndarray:
        log_odds = np.interp(bench, (0, 1), (_LEAST_LOG_ODDS - 0.01, _BENCH_LOG_ODDS)).astype(np.float32)
        shelves = _directed(log_odds, *(_BENCH_DIRECTED * part(2 * angle) for part in (np.cos, np.sin)))
        return np.where((log_odds > features[..., 0])[..., None], shelves, features).astype(np.float32)

    def edge_weights(self, textons: Textons, first: Superpixels, second: Superpixels) -> np.ndarray:
        down, across = (second.centroid - first.centroid).astype(np.float32).T
        angles = np.arctan2(down, across)
        cost = (self._cost(textons, first.texton, angles) + self._cost(textons, second.texton, angles)) / 2
        plain = self._surprise(textons.log_ratio, np.arange(NO_DATA + 1))
        change = self.gap_cost * np.abs(plain[first.texton] - plain[second.texton])
        weights = np.maximum(np.hypot(down, across), 0.5) * (cost + self.length_cost) + change
        return np.broadcast_to(weights, (2, len(weights)))

    def exact_paths(self, found: "Survey") -> Iterator[np.ndarray]:
        return chain([found.shortest_path()], islice(rival_paths(found), self.rivals))

    def line_through(self, area: "Area", path: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return smooth(np.vstack([ends[0], area.superpixels.centroid[path[1:-1]], ends[1]]), 2.0)

    def log_likelihood(self, area: "Area", line: np.ndarray) -> float:
        costs = self._cost(area.model.textons, area.textons_at(line), headings(line))
        changes = np.abs(np.diff(running_mean(costs, 1))).sum()
        return -float(costs.mean() * chainage(line)[-1] + self.gap_cost * changes)

    def log_prior(self, line: np.ndarray) -> float:
        return -float(self.length_cost * chainage(line)[-1])

    def refine(self, area: "Area", line: np.ndarray) -> np.ndarray:
        return centre(line, lambda at: expit(area.strength_at(at)) * (area.textons_at(at) != NO_DATA))

    def _cost(self, textons: Textons, labels: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """The cost of a metre: minus the log probability of a trail through `labels` at `angles`."""
        log_ratio = textons.log_ratio[labels] + self.direction_weight * textons.direction_log_ratio(labels, angles)
        return self._surprise(log_ratio, labels)

    def _surprise(self, log_ratio: np.ndarray, labels: np.ndarray) -> np.ndarray:
        surprise = np.log1p(np.exp(self.even_odds - log_ratio))
        return np.where(labels == NO_DATA, surprise, np.minimum(surprise, self.hidden_cost))


def _directed(log_odds: np.ndarray, cosine: np.ndarray, sine: np.ndarray) -> np.ndarray:
    # Off the trail the direction is noise, which would shatter the superpixels.
    certainty = 4 * (expit(log_odds + 2) - expit(np.float32(_LEAST_LOG_ODDS + 2)))
    return np.stack([log_odds, cosine * certainty, sine * certainty], -1)
