"""Learns a field from labelled sites (section 4).

Given its neighbours, a site's label is logistic in h_i and in 2 x the sum of x_j mu_ij. So the
pseudo-likelihood of eq. 7 and 8 is a logistic regression too, and Newton's method fits all three models.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_expit

from ..progress import Progress
from ..settings import FieldKind
from .field import Field, edge_features, neighbour_sums
from .inference import loopy

# Penalties on the squared weights, per site.
ASSOCIATION_PENALTIES = (3e-2, 3e-3, 3e-4)
INTERACTION_PENALTIES = (10.0, 1.0, 0.1, 0.01)
_MOST_STEPS = 30
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Example:
    features: np.ndarray
    """(rows, columns, features)."""
    labels: np.ndarray
    """+1 for a structure, -1 for nature, and 0 where that is not known."""


def fit_field(
    examples: Sequence[Example],
    kind: FieldKind,
    penalties: tuple[float, float],
    progress: Progress,
    start: Field | None = None,
) -> Field:
    """`penalties` weigh the squares of w and of v. `start` is a first guess at w."""
    known = np.vstack([example.features[example.labels != 0] for example in examples])
    field = Field(known.mean(0), known.std(0) + 1e-6, np.zeros(0), np.zeros(0))
    size = field.expand(known[0]).size
    edges = {FieldKind.LOGISTIC: 0, FieldKind.MRF: 1, FieldKind.DRF: size}[kind]
    design, labels = pseudo_likelihood_terms(field, examples, edges)
    # An edge's features are many and all positive, so each is held back more than its constant is.
    on_v = penalties[1] * np.where(np.arange(edges) == 0, 1, 10)
    penalty = len(labels) * np.concatenate([[1e-9], np.full(size - 1, penalties[0]), on_v])
    guess = np.pad(start.association, (0, edges)) if start else np.zeros(size + edges)
    weights = _newton(design, labels, penalty, guess, progress)
    return replace(field, association=weights[:size], interaction=weights[size:])


def choose_penalties(
    folds: Sequence[tuple[Sequence[Example], Sequence[Example]]],
    kind: FieldKind,
    score: Callable[[list[np.ndarray], list[Example]], float],
    progress: Progress,
) -> tuple[float, float]:
    """The penalties whose fields `score` highest on held-back examples: first w's, then v's.

    Each fold is (training, held back). Pseudo-likelihood leans too hard on the neighbours' true labels,
    so the score is of the probabilities that inference gives.
    """
    held_back = [example for _, examples in folds for example in examples]
    starts: list[Field | None] = [None] * len(folds)

    def best(tried: FieldKind, options: list[tuple[float, float]], progress: Progress) -> tuple[float, float]:
        results = []
        for index, penalties in enumerate(options):
            fields = [
                fit_field(fold[0], tried, penalties, progress, start) for fold, start in zip(folds, starts, strict=True)
            ]
            probabilities = [predict(field, it) for field, fold in zip(fields, folds, strict=True) for it in fold[1]]
            results.append((score(probabilities, held_back), penalties, fields))
            progress.advance((index + 1) / len(options))
        _, penalties, starts[:] = max(results, key=lambda result: result[0])
        return penalties

    chosen = best(FieldKind.LOGISTIC, [(penalty, 0) for penalty in ASSOCIATION_PENALTIES], progress.part(0, 0.3))
    if kind is FieldKind.LOGISTIC:
        return chosen
    return best(kind, [(chosen[0], penalty) for penalty in INTERACTION_PENALTIES], progress.part(0.3, 1))


def predict(field: Field, example: Example) -> np.ndarray:
    return loopy(field.potentials(example.features, np.ones(example.labels.shape, bool)))


def pseudo_likelihood_terms(field: Field, examples: Sequence[Example], edges: int) -> tuple[np.ndarray, np.ndarray]:
    """The design matrix and the labels of the known sites, with the first `edges` entries of mu."""
    labels = np.concatenate([example.labels[example.labels != 0] for example in examples])
    design, row = np.empty((len(labels), field.expand(field.centre).size + edges), np.float32), 0
    for example in examples:
        expanded, known = field.expand(example.features), example.labels != 0
        sums = neighbour_sums(example.labels[..., None].astype(np.float32), *edge_features(expanded, known, edges))
        design[row : (row := row + known.sum())] = np.hstack([expanded[known], 2 * sums[known]])
    return design, labels


def objective(weights: np.ndarray, design: np.ndarray, labels: np.ndarray, penalty: np.ndarray) -> float:
    """Eq. 5 or 7, less the penalty."""
    return float(
        log_expit(labels * (design @ weights.astype(design.dtype))).sum(dtype=float) - penalty @ weights**2 / 2
    )


def derivatives(
    weights: np.ndarray, design: np.ndarray, labels: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The objective's gradient and Hessian. The Hessian is eq. 6 as it should read: -sum of p (1 - p) h h'."""
    gradient, hessian = -penalty * weights, -np.diag(penalty)
    for start in range(0, len(labels), _ROWS_AT_ONCE):
        rows = design[start : start + _ROWS_AT_ONCE]
        chance = expit(rows @ weights.astype(rows.dtype))
        gradient += ((labels[start : start + _ROWS_AT_ONCE] > 0) - chance) @ rows
        scaled = rows * np.sqrt(np.maximum(chance * (1 - chance), 1e-12))[:, None]
        hessian -= scaled.T @ scaled
    return gradient, hessian


def _newton(
    design: np.ndarray, labels: np.ndarray, penalty: np.ndarray, weights: np.ndarray, progress: Progress
) -> np.ndarray:
    value = objective(weights, design, labels, penalty)
    for _ in range(_MOST_STEPS):
        progress.check()
        gradient, hessian = derivatives(weights, design, labels, penalty)
        step = np.linalg.solve(-hessian, gradient)
        if gradient @ step < 1e-6 * len(labels):
            break
        while (better := objective(weights + step, design, labels, penalty)) < value and np.abs(step).max() > 1e-9:
            step /= 2
        weights, value = weights + step, better
    return weights
