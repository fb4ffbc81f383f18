"""Learning textons from labelled pixels. Only training imports this, as scikit-learn is slow to load."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from ..progress import Progress
from .textons import Textons
from .vonmises import fit_axial

_MIXTURE_SAMPLES, _ROUNDS = 30_000, 30


def fit_textons(
    on_trail: np.ndarray, angles: np.ndarray, off_trail: np.ndarray, count: int, seed: int, progress: Progress
) -> Textons:
    """Fit `count` textons to (n, features) pixels; `angles` is the trail's direction at each on-trail one.

    EM sees both kinds in equal numbers, or trails would get hardly any textons. All the pixels are counted.
    """
    rng = np.random.default_rng(seed)
    size = min(_MIXTURE_SAMPLES, len(on_trail), len(off_trail))
    sample = np.vstack([rng.choice(pixels, size, replace=False) for pixels in (on_trail, off_trail)]).astype(float)
    mixture = GaussianMixture(
        count, reg_covar=1e-3 * sample.var(0).min(), max_iter=1, random_state=seed, warm_start=True
    )
    with warnings.catch_warnings():
        # The modes only have to divide up the features, which they do long before EM settles.
        warnings.simplefilter("ignore", ConvergenceWarning)
        for _ in range(_ROUNDS):
            progress.check()
            mixture.fit(sample)

    def frequencies(labels: np.ndarray) -> np.ndarray:
        return (np.bincount(labels, minlength=count) + 1) / (len(labels) + count)

    on_labels, off_labels = (
        np.concatenate(
            [mixture.predict(block) for block in np.array_split(pixels, len(pixels) // _MIXTURE_SAMPLES + 1)]
        )
        for pixels in (on_trail, off_trail)
    )
    return Textons(
        mixture.weights_,
        mixture.means_,
        mixture.covariances_,
        frequencies(on_labels),
        frequencies(off_labels),
        *fit_axial(angles, on_labels, count),
    )
