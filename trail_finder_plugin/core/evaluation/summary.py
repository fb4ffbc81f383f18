"""The figures of the trail paper's Table 1, from the Hausdorff distances of many lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

_Z_95 = 1.96
_RESAMPLES = 2000


@dataclass(frozen=True)
class Summary:
    errors_m: np.ndarray
    threshold_m: float

    @property
    def median_m(self) -> float:
        return float(np.median(self.errors_m))

    @property
    def mean_m(self) -> float:
        return float(self.errors_m.mean())

    @property
    def successes(self) -> int:
        return int((self.errors_m < self.threshold_m).sum())

    @property
    def success_rate(self) -> float:
        return self.successes / len(self.errors_m)

    def interval(self, statistic: Callable[[np.ndarray], float]) -> np.ndarray:
        """The 95% percentile bootstrap interval."""
        rng = np.random.default_rng(0)
        draws = [statistic(rng.choice(self.errors_m, len(self.errors_m))) for _ in range(_RESAMPLES)]
        return np.percentile(draws, [2.5, 97.5])

    def success_interval(self) -> np.ndarray:
        """Wilson's 95% interval."""
        rate, share = self.success_rate, _Z_95**2 / len(self.errors_m)
        spread = np.sqrt(share * (rate * (1 - rate) + share / 4))
        return np.clip((rate + share / 2 + np.array([-spread, spread])) / (1 + share), 0, 1)

    def __str__(self) -> str:
        return (
            f"Hausdorff distance: median {self.median_m:.1f} m, mean {self.mean_m:.1f} m; "
            f"{self.successes} ({self.success_rate:.0%}) under {self.threshold_m:g} m"
        )


def summarise(errors_m: Sequence[float], threshold_m: float) -> Summary:
    return Summary(np.array(errors_m, float), threshold_m)
