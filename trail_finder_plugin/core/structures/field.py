"""The random field over a grid of sites, whose labels x are +1 for a structure and -1 for nature.

p(x) is proportional to exp(sum of x_i a_i / 2 over sites + sum of x_i x_j J_ij over edges). That is the
paper's eq. 1 with each edge counted once, as its eq. 7 learns it: a_i = w'h_i, and J_ij = v'mu_ij.
"""

from dataclasses import dataclass

import numpy as np

# Features are standardised and then limited, so that no product of two can run away on unfamiliar ground.
_LIMIT = 4.0


@dataclass(frozen=True, eq=False)
class Field:
    centre: np.ndarray
    spread: np.ndarray
    association: np.ndarray
    """w."""
    interaction: np.ndarray
    """The leading entries of v: none for the logistic model, one for the Ising MRF, and all for the DRF."""

    def expand(self, features: np.ndarray) -> np.ndarray:
        """h of eq. 4: one, the features, and the products of each pair."""
        standard = np.clip((features - self.centre) / self.spread, -_LIMIT, _LIMIT).astype(np.float32)
        terms = np.concatenate([np.ones_like(standard[..., :1]), standard], -1)
        return np.concatenate([terms[..., [index]] * terms[..., index:] for index in range(terms.shape[-1])], -1)

    def potentials(self, features: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """(3, rows, columns): a, and J to the site below and to the site on the right. All are 0 off `valid`."""
        expanded = self.expand(features)
        potentials = np.zeros((3, *valid.shape), np.float32)
        potentials[0] = expanded @ self.association.astype(np.float32) * valid
        down, across = edge_features(expanded, valid, len(self.interaction))
        potentials[1, :-1], potentials[2, :, :-1] = (
            edges @ self.interaction.astype(np.float32) for edges in (down, across)
        )
        return potentials


def edge_features(expanded: np.ndarray, valid: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The first `count` entries of mu for the edges down and across; zero unless both sites are valid."""

    def along(first: tuple[slice, ...], second: tuple[slice, ...]) -> np.ndarray:
        edges = np.abs(expanded[first][..., :count] - expanded[second][..., :count])
        edges[..., :1] = 1
        edges[~(valid[first] & valid[second])] = 0
        return edges

    return along(np.s_[:-1, :], np.s_[1:, :]), along(np.s_[:, :-1], np.s_[:, 1:])


def neighbour_sums(labels: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """For each site, the sum over its edges of the edge's value times the label at the other end."""
    sums = np.zeros((*labels.shape[:2], *down.shape[2:]), down.dtype)
    sums[:-1] += down * labels[1:]
    sums[1:] += down * labels[:-1]
    sums[:, :-1] += across * labels[:, 1:]
    sums[:, 1:] += across * labels[:, :-1]
    return sums
