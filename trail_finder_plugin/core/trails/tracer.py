"""Traces one route, leg by leg."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise

import numpy as np
import shapely
from scipy.spatial import KDTree

from ..errors import NoImageryError, RouteError
from ..geodesy import LONLAT, to_space
from ..imagery.lattice import Lattice
from ..polylines import chainage, part_between, points_at, resample, runs
from ..progress import Progress
from ..settings import DEFAULT_SEED, DEFAULT_SELECTION, MAX_ALTERNATIVES, MAX_NO_DATA_M, Selection
from ..vectors.splitting import cuts
from .area import Area
from .confidence import chances, cues
from .evidence import Evidence
from .proposals import DISTINCT_M, Ranking, rank_proposals
from .steering import Steering
from .survey import REACH_M, survey
from .textons import NO_DATA
from .walls import BLOCKED

SPACING_M = 2.0
_SAME_PLACE_M = 20.0
_NEARLY_AS_CLEAR = 0.75
_GUIDED_LEG_M, _SKETCH_TOUCH_M, _SKETCH_LOOP_M, _JOINT_M = 5000.0, 30.0, 75.0, 120.0
_OFF_THE_WALL_M = 3.0
# A runner-up may be less probable by about the cost of 100 m of blank ground.
_RUNNER_UP_MARGIN = 400.0


@dataclass(frozen=True)
class Leg:
    """A stretch of a route, as positions about SPACING_M apart. The other arrays have an entry for each."""

    line: np.ndarray
    seen: np.ndarray
    cues: np.ndarray
    chance: np.ndarray
    """Of being within 10 m of the true trail."""
    alternatives: list[tuple[np.ndarray, float]] = field(default_factory=list)
    """Other lines between its ends, and how much less probable each is."""

    def __getitem__(self, part: slice) -> "Leg":
        return Leg(self.line[part], self.seen[part], self.cues[part], self.chance[part])


@dataclass(frozen=True)
class Tracer:
    """Points, lines and polygons are in positions on `lattice`."""

    evidence: Evidence
    lattice: Lattice
    selection: Selection = DEFAULT_SELECTION
    seed: int = DEFAULT_SEED
    avoided: np.ndarray | None = None
    as_wall: bool = True
    with_alternatives: bool = False

    def legs(self, points: np.ndarray, progress: Progress) -> list[Leg]:
        """`points` are (n, 2), each distinct from the one before."""
        if len(points) == 3 and np.hypot(*(points[2] - points[0])) < _SAME_PLACE_M:
            return self._loop(points, progress)
        shares = pairwise(chainage(points) / chainage(points)[-1])
        return [self.leg(points[index : index + 2], progress.part(*share)) for index, share in enumerate(shares)]

    def guided_legs(self, sketch: np.ndarray, progress: Progress) -> list[Leg]:
        """From the start of a rough line to its end, keeping near it."""
        along, stops = chainage(sketch), sketch[[0, -1]]
        stations = self._joints(sketch)
        legs: list[Leg] = []
        for start, stop in pairwise(stations):
            guide, working = (
                part_between(sketch, along, start, stop),
                progress.part(start / along[-1], stop / along[-1]),
            )
            leg = self.leg(guide[[0, -1]], working.part(0, 0.8), guide, stops=stops)
            if legs:
                # Where two legs meet, the sketch is as rough as anywhere, so that place is traced again.
                count = min(int(_JOINT_M / SPACING_M), len(legs[-1].line) // 2, len(leg.line) // 2)
                ends = np.array([legs[-1].line[-1 - count], leg.line[count]])
                if count > 2 and np.hypot(*(ends[1] - ends[0])) > count * SPACING_M:
                    guide = part_between(sketch, along, max(0, start - 2 * _JOINT_M), min(stop, start + 2 * _JOINT_M))
                    legs[-1:] = legs[-1][:-count], self.leg(ends, working.part(0.8, 1), guide, stops=stops)
                    leg = leg[count:]
            legs.append(leg)
        return legs

    def leg(
        self,
        ends: np.ndarray,
        progress: Progress,
        guide: np.ndarray | None = None,
        shunned: np.ndarray | None = None,
        stops: np.ndarray | None = None,
    ) -> Leg:
        """`stops` are the user's own points, if the ends are not."""
        steering = self._steering(ends, ends if stops is None else stops, guide, shunned)
        found = survey(self.evidence, steering, ends, progress.part(0, 0.7))
        if np.isinf(found.from_source[found.target]):
            if steering.walls:
                raise RouteError(BLOCKED)
            raise NoImageryError("no imagery joins its points")
        area, ranking = found.area, rank_proposals(found, ends, self.selection, self.seed, progress.part(0.7, 1))
        line = _finished(area, steering, ranking.best.line)
        try:
            check_imaged(area, line)
        except NoImageryError as error:
            raise NoImageryError(f"to get round the areas to avoid, {error}") if steering.walls else error from None
        signs = cues(area, line, SPACING_M, ranking.margins())
        others = list(islice(_runners_up(area, steering, ranking), MAX_ALTERNATIVES * self.with_alternatives))
        return Leg(line, area.seen_along(line, SPACING_M), signs, chances(area.model.confidence, signs), others)

    def _joints(self, sketch: np.ndarray) -> np.ndarray:
        """The distances along a sketch at which its legs meet. None is in a wall."""
        along, space = chainage(sketch), to_space(self.lattice.coordinates(sketch, LONLAT))
        stations = np.array(cuts(space, _GUIDED_LEG_M, _SKETCH_TOUCH_M, _SKETCH_LOOP_M))
        stations *= along[-1] / stations[-1]
        if self.avoided is not None and self.as_wall and len(stations) > 2:
            walls = self.avoided[~shapely.intersects(self.avoided, shapely.multipoints(sketch[[0, -1]]))]
            free = np.arange(0, along[-1], SPACING_M)
            points = shapely.points(points_at(sketch, along, free))
            free = np.append(np.delete(free, shapely.STRtree(walls).query(points, "dwithin", _OFF_THE_WALL_M)[0]), 0)
            stations[1:-1] = free[np.abs(free - stations[1:-1, None]).argmin(1)]
        return np.unique(stations)

    def _steering(
        self, ends: np.ndarray, stops: np.ndarray, guide: np.ndarray | None, shunned: np.ndarray | None
    ) -> Steering:
        course = ends if guide is None else guide
        steering = Steering(self.lattice, guide=guide, shunned=shunned).over(self.evidence.terrain, course)
        if self.avoided is None:
            return steering
        nearby = shapely.clip_by_rect(self.avoided, *course.min(0) - REACH_M, *course.max(0) + REACH_M)
        nearby = shapely.buffer(nearby[~shapely.is_empty(nearby)], 0)
        return steering.avoiding(nearby, ends, stops, self.as_wall) if len(nearby) else steering

    def _loop(self, points: np.ndarray, progress: Progress) -> list[Leg]:
        """With one via point the best way back is the way out, so look for another that is nearly as clear."""
        out = self.leg(points[:2], progress.step(0, 3))
        with suppress(RouteError):
            around = self.leg(points[1:], progress.step(1, 3), shunned=out.line)
            if around.seen.mean() >= _NEARLY_AS_CLEAR * max(out.seen.mean(), 0.5):
                return [out, around]
        return [replace(out, alternatives=[]), self.leg(points[1:], progress.step(2, 3))]


def _finished(area: Area, steering: Steering, rough: np.ndarray) -> np.ndarray:
    line = area.model.recipe.refine(area, rough)
    if steering.walls:
        line = steering.walls.keep_out(line)
    # Rounding would otherwise split steps that are a hair too long.
    return shapely.get_coordinates(shapely.LineString(line).segmentize(1.25 * SPACING_M))


def _runners_up(area: Area, steering: Steering, ranking: Ranking) -> Iterator[tuple[np.ndarray, float]]:
    """Lines that follow another trail for a while, and do not just wander over other blank ground."""
    best = KDTree(ranking.best.line)
    for proposal in islice(ranking.distinct(_RUNNER_UP_MARGIN), 1, None):
        line = resample(proposal.line, SPACING_M)
        if area.seen_along(line, SPACING_M)[best.query(line)[0] > DISTINCT_M / 2].mean() > 0.5:
            with suppress(RouteError):
                check_imaged(area, line := _finished(area, steering, proposal.line))
                yield line, ranking.margin(proposal)


def check_imaged(area: Area, line: np.ndarray) -> None:
    longest_gap = np.diff(runs(area.textons_at(resample(line, 1.0)) == NO_DATA)).max(initial=0)
    if longest_gap > MAX_NO_DATA_M:
        raise NoImageryError(f"it crosses {longest_gap} m with no imagery (the limit is {MAX_NO_DATA_M:g} m)")
