import numpy as np
import pytest
from scipy import stats
from sklearn.mixture import GaussianMixture

from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.trails.fitting import fit_textons
from trail_finder_plugin.core.trails.textons import NO_DATA, Textons
from trail_finder_plugin.core.trails.vonmises import fit_axial


def test_labels_are_those_of_scikit_learn_even_for_badly_scaled_features():
    rng = np.random.default_rng(0)
    features = (rng.normal(size=(6000, 4)) ** 3 @ rng.normal(size=(4, 4)) * (1, 100, 0.1, 5) + 300).astype("float32")
    mixture = GaussianMixture(12, random_state=0, tol=0.01).fit(features.astype(float))
    textons = Textons(mixture.weights_, mixture.means_, mixture.covariances_, *np.ones((4, 12)))
    valid = rng.random((60, 100)) < 0.9
    labels = textons.label(features.reshape(60, 100, 4), valid)
    assert (labels[~valid] == NO_DATA).all()
    assert (labels == mixture.predict(features.astype(float)).reshape(60, 100))[valid].mean() > 0.999


@pytest.mark.parametrize(("mean", "concentration"), [(0.02, 0.7), (1.5, 4), (3.1, 20)])
def test_axial_fit_is_scipys_fit_of_the_doubled_angles(mean, concentration):
    rng = np.random.default_rng(0)
    angles = rng.vonmises(2 * mean, concentration, 50_000) / 2 + np.pi * rng.integers(2, size=50_000)
    kappa, location, _ = stats.vonmises.fit(2 * angles, fscale=1)
    assert np.ravel(fit_axial(angles, np.zeros(50_000, int), 1)) == pytest.approx(
        [location / 2 % np.pi, kappa], rel=0.01
    )


def test_fitting_learns_which_texture_is_trail_and_where_it_runs():
    rng = np.random.default_rng(0)
    on_trail = np.vstack([rng.normal(8, 1, (900, 2)), rng.normal(0, 1, (100, 2))])
    angles = np.concatenate([rng.normal(1, 0.1, 900), rng.uniform(0, np.pi, 100)])
    textons = fit_textons(on_trail, angles, rng.normal(0, 1, (3000, 2)), 2, seed=0, progress=Progress())
    ground, trail = textons.means[:, 0].argsort()
    assert textons.on_trail[[trail, ground]] == pytest.approx([0.9, 0.1], abs=0.005)
    assert textons.log_ratio[trail] > 5 > 0 > textons.log_ratio[ground] > textons.log_ratio[NO_DATA]
    assert textons.direction[trail] == pytest.approx(1, abs=0.02)
    assert textons.concentration[trail] > 15 > 1 > textons.concentration[ground]

    theta = np.linspace(0, np.pi, 9)
    eq1 = 2 * stats.vonmises.pdf(2 * theta, textons.concentration[trail], 2 * textons.direction[trail])
    assert textons.direction_log_ratio(np.full(9, trail), theta) == pytest.approx(np.log(eq1 * np.pi), abs=1e-3)
