from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import log_expit, logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import FieldKind
from trail_finder_plugin.core.structures.field import Field
from trail_finder_plugin.core.structures.inference import LOOPY_ROUNDS, generalised, gibbs, loopy
from trail_finder_plugin.core.structures.learning import (
    Example,
    derivatives,
    fit_field,
    objective,
    pseudo_likelihood_terms,
)

seeds = st.integers(0, 10**6)


def random_potentials(seed, shape, coupling):
    potentials = np.random.default_rng(seed).uniform(-1, 1, (3, *shape)) * np.reshape(
        (2, coupling, coupling), (3, 1, 1)
    )
    potentials[1, -1] = potentials[2, :, -1] = 0
    return potentials


def log_weights(potentials, x):
    """Eq. 1, with each edge once, for a stack of labellings."""
    own, down, across = potentials
    edges = (x[:, :-1] * x[:, 1:] * down[:-1]).sum((1, 2)) + (x[..., :-1] * x[..., 1:] * across[:, :-1]).sum((1, 2))
    return log_expit(x * own).sum((1, 2)) + edges


def all_labellings(shape):
    return np.array(list(product((-1, 1), repeat=np.prod(shape)))).reshape(-1, *shape)


def enumerated(potentials):
    x = all_labellings(potentials.shape[1:])
    return np.tensordot(softmax(log_weights(potentials, x)), x > 0, 1)


@pytest.mark.parametrize(
    ("method", "shape", "coupling", "tolerance"),
    [
        (loopy, (1, 8), 1.5, 1e-4),  # exact on chains
        (loopy, (8, 1), 1.5, 1e-4),
        (loopy, (3, 4), 0.4, 0.02),
        (generalised, (2, 5), 0.8, 1e-3),  # exact on ladders
        (generalised, (3, 4), 0.8, 0.004),
        (gibbs, (3, 4), 0.4, 0.04),
    ],
)
@settings(max_examples=6)
@given(seed=seeds)
def test_inference_against_enumeration(method, shape, coupling, tolerance, seed):
    potentials = random_potentials(seed, shape, coupling)
    assert method(potentials) == pytest.approx(enumerated(potentials), abs=tolerance)


def test_generalised_is_closer_than_loopy_on_tight_loops():
    potentials = random_potentials(0, (4, 4), 1) * np.reshape((0.3, 0, 0), (3, 1, 1))
    potentials[1, :-1] = potentials[2, :, :-1] = 0.5
    errors = [np.abs(method(potentials) - enumerated(potentials)).max() for method in (generalised, loopy)]
    assert errors[0] < errors[1] / 5


def test_loopy_has_a_finite_reach_and_survives_extreme_couplings():
    potentials = random_potentials(0, (70, 70), 50).astype("float32")
    whole = loopy(potentials)
    assert np.isfinite(whole).all()
    assert np.allclose(
        loopy(potentials[:, 5:, 5:])[LOOPY_ROUNDS:, LOOPY_ROUNDS:], whole[5 + LOOPY_ROUNDS :, 5 + LOOPY_ROUNDS :]
    )


def test_expansion_and_edge_features():
    rng = np.random.default_rng(0)
    y, w, v = rng.normal(size=(2, 2, 14)), rng.normal(size=120), rng.normal(size=120)

    def h(site):
        return np.array([1, *y[site], *(a * b for a, b in combinations_with_replacement(y[site], 2))])

    potentials = Field(np.zeros(14), np.ones(14), w, v).potentials(y, np.array([[True, True], [True, False]]))
    couplings = [v @ [1, *np.abs(h((0, 0)) - h(other))[1:]] for other in ((1, 0), (0, 1))]
    assert potentials[:, 0, 0] == pytest.approx([w @ h((0, 0)), *couplings], rel=1e-4)
    assert not potentials[:, 1, 1].any()
    assert potentials[1, 0, 1] == potentials[2, 1, 0] == 0


@pytest.mark.parametrize("edges", [0, 1, 6])
def test_the_objective_is_eq_7_and_its_derivatives_are_right(edges):
    rng = np.random.default_rng(0)
    example, weights = Example(rng.normal(size=(3, 4, 2)), rng.choice([-1, 1], (3, 4))), rng.normal(0, 0.3, 6 + edges)
    field = Field(np.zeros(2), np.ones(2), weights[:6], weights[6:])
    design, labels = pseudo_likelihood_terms(field, [example], edges)
    terms = design.astype(float), labels, rng.random(6 + edges)

    potentials, conditionals = field.potentials(example.features, np.ones((3, 4), bool)), 0
    for site in np.ndindex(3, 4):
        both = np.array([example.labels] * 2)
        both[1][site] *= -1
        conditionals += (pair := log_weights(potentials, both))[0] - logsumexp(pair)
    assert objective(weights, *terms) == pytest.approx(conditionals - terms[2] @ weights**2 / 2, rel=1e-5)

    gradient, hessian = derivatives(weights, *terms)
    assert gradient == pytest.approx(approx_fprime(weights, objective, 1e-7, *terms), abs=1e-4)
    assert hessian == pytest.approx(approx_fprime(weights, lambda w: derivatives(w, *terms)[0], 1e-7), abs=1e-3)


def test_the_logistic_model_is_scikit_learns_and_ignores_unknown_sites():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(40, 40, 3))
    labels = np.sign(features[..., 0] * features[..., 1] + rng.normal(0.5, 1, (40, 40))) * (rng.random((40, 40)) < 0.8)
    field, known = fit_field([Example(features, labels)], FieldKind.LOGISTIC, (0.01, 0), Progress()), labels != 0
    expected = LogisticRegression(C=1 / (0.01 * known.sum()), tol=1e-8).fit(
        field.expand(features[known])[:, 1:], labels[known]
    )
    assert field.association == pytest.approx([*expected.intercept_, *expected.coef_[0]], abs=0.005)


def test_pseudo_likelihood_recovers_the_coupling_of_exact_samples():
    rng, x = np.random.default_rng(0), all_labellings((3, 3))
    truth, examples = Field(np.zeros(1), np.ones(1), np.array([0, 1.0, 0]), np.array([0.3])), []
    for features in rng.normal(size=(1500, 3, 3, 1)):
        chances = softmax(log_weights(truth.potentials(features, np.ones((3, 3), bool)), x))
        examples.append(Example(features, rng.choice(x, p=chances / chances.sum())))
    field = fit_field(examples, FieldKind.MRF, (1e-6, 1e-6), Progress())
    assert (field.interaction[0], field.association[1]) == pytest.approx((0.3, 1), abs=0.05)
