"""Traces one route, leg by leg."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from ..errors import RouteError
from ..imagery.lattice import Lattice
from ..polylines import chainage, resample
from ..progress import Progress
from ..settings import DEFAULT_SEED, DEFAULT_SELECTION, MAX_NO_DATA_M, Selection
from .area import Area
from .evidence import Evidence
from .proposals import Ranking, rank_proposals
from .survey import survey
from .textons import NO_DATA

_SIMPLIFY_M = 0.75
_SAME_PLACE_M = 20.0
_NEARLY_AS_CLEAR = 0.75
_GAP_ADVICE = "give all the sheets that it crosses in one run"


@dataclass(frozen=True)
class Leg:
    """The trail between two consecutive points, as positions on the lattice."""

    line: np.ndarray
    confidence: float
    ranking: Ranking

    @property
    def length(self) -> float:
        return float(chainage(self.line)[-1])


@dataclass(frozen=True)
class Tracer:
    """Points are positions on `lattice`."""

    evidence: Evidence
    lattice: Lattice
    selection: Selection = DEFAULT_SELECTION
    seed: int = DEFAULT_SEED

    def legs(self, points: np.ndarray, progress: Progress) -> list[Leg]:
        """`points` are (n, 2), each distinct from the one before."""
        if len(points) == 3 and np.hypot(*(points[2] - points[0])) < _SAME_PLACE_M:
            return self._loop(points, progress)
        shares = pairwise(chainage(points) / chainage(points)[-1])
        return [self.leg(points[index : index + 2], progress.part(*share)) for index, share in enumerate(shares)]

    def leg(self, ends: np.ndarray, progress: Progress, shunned: np.ndarray | None = None) -> Leg:
        found = survey(self.evidence, self.lattice, ends, progress.part(0, 0.7), shunned)
        if np.isinf(found.from_source[found.target]):
            raise RouteError(f"no imagery joins its points; {_GAP_ADVICE}")
        ranking = rank_proposals(found, ends, self.selection, self.seed, progress.part(0.7, 1))
        line = self.evidence.model.recipe.refine(found.area, next(iter(ranking)).line)
        confidence = _confidence(found.area, line)
        return Leg(shapely.get_coordinates(shapely.LineString(line).simplify(_SIMPLIFY_M)), confidence, ranking)

    def _loop(self, points: np.ndarray, progress: Progress) -> list[Leg]:
        """With one via point the best way back is the way out, so look for another that is nearly as clear."""
        out = self.leg(points[:2], progress.step(0, 3))
        with suppress(RouteError):
            around = self.leg(points[1:], progress.step(1, 3), shunned=out.line)
            if around.confidence >= _NEARLY_AS_CLEAR * out.confidence:
                return [out, around]
        return [out, self.leg(points[1:], progress.step(2, 3))]


def _confidence(area: Area, line: np.ndarray) -> float:
    """The mean over the line of Q1 / (Q1 + Q0), scaled so that ground which favours neither counts as 0."""
    labels = area.textons_at(resample(line, 1.0))
    longest_gap = np.diff(np.flatnonzero(np.concatenate([[True], labels != NO_DATA, [True]]))).max() - 1
    if longest_gap > MAX_NO_DATA_M:
        raise RouteError(
            f"it crosses {longest_gap} m with no imagery (the limit is {MAX_NO_DATA_M:g} m); {_GAP_ADVICE}"
        )
    return float(np.maximum(np.tanh(area.model.textons.log_ratio[labels] / 2), 0).mean())
