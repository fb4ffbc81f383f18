"""What a way of tracing must provide. The rest of the pipeline is the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..models.network import Layer
from .superpixels import Superpixels
from .textons import Textons

if TYPE_CHECKING:
    from .area import Area
    from .survey import Survey


@dataclass(frozen=True)
class Recipe(ABC):
    """Its fields are the settings that a model file stores. Lines are (n, 2) positions on the lattice."""

    name: ClassVar[str]
    cell_px: ClassVar[int]
    """Pixels along the side of a cell, the unit that has features and a texton."""
    halo_px: ClassVar[int]
    """How far the features look: the margin that is read around a tile."""
    grid_cells: ClassVar[int]
    uncut_cells: ClassVar[int]
    """Superpixels larger than this are cut by a grid of `grid_cells`."""
    is_symmetric: ClassVar[bool]
    """Whether an edge weighs the same both ways."""
    scores_are_means: ClassVar[bool]
    """Whether the log likelihood is per metre of the line, as in eq. 12, or its sum."""

    beta: float
    """The exponent of eq. 15."""
    samples: int
    """How many quasi-Dijkstra paths to propose."""
    corridor_size: int
    """How many superpixels they may use."""
    clear_trail_weight: float
    """Edge weight per metre along a well-seen trail: what the search hopes for on ground not yet read."""
    even_odds: float
    """The log likelihood ratio at which a trail is as likely as not."""

    @abstractmethod
    def features(self, layers: tuple[Layer, ...], rgb: np.ndarray, valid: np.ndarray, halo_px: int = 0) -> np.ndarray:
        """(rows, columns, features) for each cell of a (3, rows, columns) image, less its halo."""

    def with_benches(self, features: np.ndarray, bench: np.ndarray, angle: np.ndarray) -> np.ndarray:
        """The features, once the shelves that a fine DEM shows are counted as faint trails, if the recipe can."""
        return features

    @abstractmethod
    def edge_weights(self, textons: Textons, first: Superpixels, second: Superpixels) -> np.ndarray:
        """The (2, n) positive weights of going from each `first` to its `second`, and back."""

    @abstractmethod
    def exact_paths(self, found: "Survey") -> Iterator[np.ndarray]:
        """The proposals to add to the sampled ones, as nodes of the area: none, or the shortest path and its rivals."""

    @abstractmethod
    def line_through(self, area: "Area", path: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The line from one end to the other along a path of superpixels."""

    @abstractmethod
    def log_likelihood(self, area: "Area", line: np.ndarray) -> float:
        """How well the line explains the image, as it enters the posterior."""

    @abstractmethod
    def log_prior(self, line: np.ndarray) -> float:
        """How plausible its length and curvature are."""

    @abstractmethod
    def refine(self, area: "Area", line: np.ndarray) -> np.ndarray:
        """The finished form of a chosen line, with the same ends."""
