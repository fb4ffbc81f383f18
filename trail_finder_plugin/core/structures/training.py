"""Fits a structure model to labelled blocks of sites, choosing its settings on blocks that are held back."""

from collections.abc import Sequence

import numpy as np

from ..evaluation.sites import SiteScore, score_sites
from ..progress import Progress
from ..settings import FieldKind
from .learning import Example, choose_penalties, fit_field, predict
from .model import Observer, StructureModel

BUILT_SHARE = 0.1
"""A site is a structure if buildings cover more of it than this."""
_THRESHOLDS = np.arange(0.1, 0.91, 0.05).round(2).tolist()


def fit_structure_model(
    observer: Observer, training: Sequence[Example], held_back: Sequence[Example], kind: FieldKind, progress: Progress
) -> tuple[StructureModel, SiteScore]:
    """Return the model fitted on all the blocks, and the held-back score of the one fitted on `training` only."""
    penalties = choose_penalties([(training, held_back)], kind, _log_likelihood, progress.part(0, 0.8))
    trial = fit_field(training, kind, penalties, progress)
    probabilities, labels = _pooled([predict(trial, example) for example in held_back], held_back)
    threshold = max(_THRESHOLDS, key=lambda threshold: score_sites(probabilities > threshold, labels).f1)
    field = fit_field([*training, *held_back], kind, penalties, progress, trial)
    progress.advance(1)
    return StructureModel(observer, field, threshold), score_sites(probabilities > threshold, labels)


def _pooled(probabilities: Sequence[np.ndarray], examples: Sequence[Example]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate(probabilities, None), np.concatenate([example.labels for example in examples], None)


def _log_likelihood(probabilities: Sequence[np.ndarray], examples: Sequence[Example]) -> float:
    chances, labels = _pooled(probabilities, examples)
    return float(np.log(np.where(labels > 0, chances, 1 - chances)[labels != 0] + 1e-3).mean())
