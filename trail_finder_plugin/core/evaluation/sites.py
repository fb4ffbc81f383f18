"""How well detected sites agree with labelled ones."""

from dataclasses import dataclass

import numpy as np


def f1_score(recall: float, precision: float) -> float:
    return 2 * recall * precision / (recall + precision) if recall + precision else 0.0


@dataclass(frozen=True)
class SiteScore:
    detection_rate: float
    precision: float
    f1: float


def score_sites(detected: np.ndarray, labels: np.ndarray) -> SiteScore:
    """`labels` are +1 for a structure, -1 for nature, and 0 for sites that do not count."""
    hits, built, claimed = (int(mask.sum()) for mask in (detected & (labels > 0), labels > 0, detected & (labels != 0)))
    recall, precision = hits / max(built, 1), hits / max(claimed, 1)
    return SiteScore(recall, precision, f1_score(recall, precision))
