"""Traces routes one by one. A job holds only plain data, so that another machine can run it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from ..errors import DamagedImageError, NoImageryError, RouteError
from ..geodesy import LONLAT
from ..imagery.lattice import Lattice
from ..imagery.mosaic import Mosaic
from ..imagery.terrain import Terrain
from ..parallel import thread_pool
from ..polylines import chainage, distances_to, resample, runs, simplified
from ..progress import Progress
from ..settings import MAX_ALTERNATIVES, Avoidance, Selection
from ..trails.evidence import Evidence
from ..trails.model import TrailModel
from ..trails.tracer import SPACING_M, Leg, Tracer
from ..vectors.routes import Route

_SHEET_SPACING_M = 20.0
_LONG_GUESS_M = 50.0
# Far enough for any search, in degrees of latitude.
_AVOID_MARGIN = 0.04
_GAP_ADVICE = "give all the sheets that it crosses in one run"


@dataclass(frozen=True)
class Outcome:
    """A traced route has a line, a failed one a reason, and a skipped one neither."""

    xy: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))
    """In the CRS of the points, a few metres apart."""
    flags: np.ndarray = field(default_factory=lambda: np.empty((3, 0), bool))
    """For each vertex: whether it is one of the route's points, is in an area to avoid, and is on a seen trail."""
    values: dict[str, Any] = field(default_factory=dict)
    alternatives: list[tuple[list[list[float]], dict[str, Any]]] = field(default_factory=list)
    reason: str = ""


@dataclass(frozen=True)
class RouteJob:
    mosaic: Mosaic
    model: TrailModel
    crs: str
    selection: Selection
    seed: int
    terrain: Terrain | None
    avoided: np.ndarray | None
    """Polygons in longitude and latitude."""
    avoidance: Avoidance
    with_alternatives: bool

    def run(self, routes: Sequence[Route], progress: Progress) -> Iterator[Outcome]:
        with thread_pool() as pool:
            evidence = Evidence(self.mosaic, self.model, pool, self.terrain)
            for index, route in enumerate(routes):
                progress.advance(index / len(routes))
                try:
                    yield self._trace(evidence, route, progress.step(index, len(routes)))
                except NoImageryError as error:
                    yield Outcome(reason=self._damage(route) or f"{error}; {_GAP_ADVICE}")
                except (RouteError, DamagedImageError) as error:
                    yield Outcome(reason=str(error))

    def run_all(self, routes: Sequence[Route]) -> list[Outcome]:
        return list(self.run(routes, Progress()))

    def _trace(self, evidence: Evidence, route: Route, progress: Progress) -> Outcome:
        route.check()
        on_data = [self.mosaic.has_data_at(xy, self.crs) for xy in route.stops]
        if not any(on_data) and not (route.guided and self.mosaic.covers(route.xy, self.crs).any()):
            return Outcome(reason=self._damage(route) or self.mosaic.silence_at(route.stops, self.crs))
        if not all(on_data):
            x, y = point = route.stops[index := on_data.index(False)]
            cause = "on no-data" if self.mosaic.covers(point[None], self.crs).any() else "outside the imagery"
            raise NoImageryError(f"point {index + 1} ({x:.8g}, {y:.8g}) is {cause}")

        lattice = self.mosaic.lattice_at(route.xy[0], self.crs, self.model.pixel_m)
        avoided, as_wall = self._avoided_near(route, lattice), self.avoidance is Avoidance.WALL
        tracer = Tracer(evidence, lattice, self.selection, self.seed, avoided, as_wall, self.with_alternatives)
        legs = (tracer.guided_legs if route.guided else tracer.legs)(lattice.positions(route.xy, self.crs), progress)
        line, seen, chance = (_joined([getattr(leg, name) for leg in legs]) for name in ("line", "seen", "chance"))
        # With a sheet missing, a long guess is probably a way round the hole.
        if np.diff(runs(~seen)).max(initial=0) * SPACING_M > _LONG_GUESS_M and (damage := self._damage(route)):
            raise RouteError(damage)

        stops = np.cumsum([0, *(len(leg.line) - 1 for leg in legs)])[[0, -1] if route.guided else slice(None)]
        xy = lattice.coordinates(line, self.crs)
        xy[stops] = route.stops  # the user's own coordinates, which a round trip through the lattice would nudge
        inside = np.zeros(len(line), bool)
        if avoided is not None:
            inside[shapely.STRtree(avoided).query(shapely.points(line), "intersects")[0]] = True
        sheets = self.mosaic.sheets_under(
            lattice.coordinates(resample(line, _SHEET_SPACING_M), lattice.crs), lattice.crs
        )
        values: dict[str, Any] = {
            "confidence": round(float(np.average(chance, weights=np.gradient(chainage(line)) + 1e-9)), 3),
            "sheet": ", ".join(sheet.name for sheet in sheets),
        }
        if self.terrain:
            profile = self.terrain.profile(lattice, line)
            values["ascent_m"], values["max_grade"] = np.round(profile, 1).tolist() if profile else (None, None)
        flags = np.array([np.isin(np.arange(len(line)), stops), inside, seen])
        return Outcome(xy, flags, values, list(self._alternatives(legs, lattice)))

    def _alternatives(self, legs: list[Leg], lattice: Lattice) -> Iterator[tuple[list[list[float]], dict[str, Any]]]:
        """Whole routes, each with one leg changed."""
        options = [(margin, index, line) for index, leg in enumerate(legs) for line, margin in leg.alternatives]
        for rank, (_, index, other) in enumerate(sorted(options, key=lambda it: it[0])[:MAX_ALTERNATIVES], 2):
            line = _joined([other if number == index else leg.line for number, leg in enumerate(legs)])
            apart = distances_to(other, legs[index].line).max()
            values = {"rank": rank, "length_m": round(chainage(line)[-1].item(), 1), "apart_m": round(apart.item(), 1)}
            yield lattice.coordinates(line[simplified(line)], self.crs).tolist(), values

    def _avoided_near(self, route: Route, lattice: Lattice) -> np.ndarray | None:
        if self.avoided is None:
            return None
        margin = _AVOID_MARGIN / np.array([max(np.cos(np.radians(route.lonlat[0, 1])), 0.01), 1])
        box = shapely.box(*route.lonlat.min(0) - margin, *route.lonlat.max(0) + margin)
        nearby = shapely.intersection(self.avoided[shapely.intersects(box, self.avoided)], box)
        nearby = shapely.segmentize(nearby, _AVOID_MARGIN / 20)
        return shapely.transform(nearby, lambda xy: lattice.positions(xy, LONLAT)) if len(nearby) else None

    def _damage(self, route: Route) -> str:
        """What is known to be damaged under the straight lines between the route's points."""
        causes = self.mosaic.damage_under(np.vstack([route.xy, resample(route.xy, np.inf, 200)]), self.crs)
        return f"it needs imagery that cannot be read. {' '.join(causes)}".rstrip(".") if causes else ""


def _joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Each part starts where the one before it ends."""
    return np.concatenate([parts[0], *(part[1:] for part in parts[1:])])
