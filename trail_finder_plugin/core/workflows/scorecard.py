"""The part of a report that says how close lines are to the truth: the trail paper's Table 1 and Figure 6."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..evaluation.lines import Comparison
from ..evaluation.summary import summarise
from ..settings import NEAR_M
from .report import heading, line_maps, paragraph, share_chart, table

_WORST_CASES = 6


@dataclass(frozen=True)
class Case:
    """A line and its truth, in metres east and north."""

    name: str
    line: np.ndarray
    truth: np.ndarray
    fit: Comparison


def followed(cases: Sequence[Case]) -> float:
    return float(np.mean([case.fit.followed for case in cases]))


def scorecard(methods: Mapping[str, Sequence[Case]], threshold_m: float) -> Iterator[str]:
    """The maps are of the first method. With no cases there is nothing."""
    if not (first := next(iter(methods.values()))):
        return
    errors = {name: [case.fit.hausdorff_m for case in cases] for name, cases in methods.items()}
    rows = []
    for name, cases in methods.items():
        summary = summarise(errors[name], threshold_m)
        median = "{:.1f} ({:.0f} to {:.0f})".format(summary.median_m, *summary.interval(np.median))
        mean = "{:.1f} ({:.0f} to {:.0f})".format(summary.mean_m, *summary.interval(np.mean))
        success = "{:.0%} ({:.0%} to {:.0%})".format(summary.success_rate, *summary.success_interval())
        rows.append((name, median, mean, f"{summary.successes}/{len(cases)}, {success}", f"{followed(cases):.1%}"))
    yield table(("", "Median, m", "Mean, m", f"Under {threshold_m:g} m", "Followed"), rows)
    yield paragraph(
        "The error is the Hausdorff distance: the farthest that a line or its track strays from the other. "
        f"Followed is the mean share of a track within {NEAR_M:g} m of its line. Brackets are 95% intervals."
    )
    yield heading("Success against threshold")
    yield share_chart(errors, "Threshold, m", 4 * threshold_m)
    yield heading("The worst cases")
    worst = sorted(first, key=lambda case: -case.fit.hausdorff_m)[:_WORST_CASES]
    yield line_maps(
        (next(iter(methods)), "Track"),
        ((f"{case.name}: {case.fit.hausdorff_m:.0f} m off", (case.line, case.truth)) for case in worst),
    )
