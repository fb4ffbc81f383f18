"""Tracing as the cursor moves: the ground in view is searched once from the last click, and then just read off."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..errors import RouteError
from ..geodesy import steps_m, to_lonlat
from ..imagery.lattice import Lattice
from ..imagery.mosaic import Mosaic
from ..imagery.tiles import tiles_over
from ..parallel import thread_pool
from ..polylines import simplified, spans
from ..progress import Progress
from ..trails.area import Area
from ..trails.evidence import Evidence
from ..trails.model import TrailModel
from ..trails.quasi_dijkstra import walk_back
from ..trails.textons import NO_DATA
from ..trails.tracer import SPACING_M, Tracer, check_imaged
from ..vectors.routes import Route

# The search holds the interpreter, and with it the window, for longer the more ground there is.
_REACH_M, _MARGIN_M = 2000.0, 100.0

Point = tuple[float, float]
View = tuple[float, float, float, float]
"""x min, y min, x max, y max."""


@dataclass(frozen=True)
class Stretch:
    xy: list[Point]
    seen: bool
    length_m: float


@dataclass(frozen=True)
class Wire:
    """The best paths from one point to everywhere on some ground."""

    area: Area
    lattice: Lattice
    crs: str
    anchor: Point
    backward: np.ndarray

    def to(self, point: Point) -> list[Stretch] | None:
        """None where the ground is not prepared, or no imagery leads there."""
        xy, area, recipe = np.array([self.anchor, point]), self.area, self.area.model.recipe
        if not np.isfinite(ends := self.lattice.positions(xy, self.crs)).all():
            return None
        source, target = area.nodes_at(ends)
        if area.textons_at(ends)[1] == NO_DATA or (path := walk_back(self.backward, target))[0] != source:
            return None
        line = recipe.refine(area, recipe.line_through(area, path, ends))
        try:
            check_imaged(area, line)
        except RouteError:
            return None
        return _stretches(self.lattice, self.crs, xy, line, area.seen_along(line, SPACING_M))


class LiveTracer:
    """Its methods are slow, and for one background thread. Points are in `crs`."""

    def __init__(self, mosaic: Mosaic, model_path: str, crs: str) -> None:
        self._mosaic, self._crs = mosaic, crs
        with thread_pool() as pool:
            self._evidence = Evidence(mosaic, TrailModel.load(Path(model_path)), pool)

    def prepare(self, view: View, anchor: Point | None, progress: Progress) -> Wire | None:
        """Look at the ground in view, as far as it is within reach of the anchor or of the middle."""
        grid = np.stack(np.meshgrid(np.linspace(*view[::2], 9), np.linspace(*view[1::2], 9)), -1).reshape(-1, 2)
        imaged = grid[self._mosaic.covers(grid, self._crs)]
        if anchor is None and not len(imaged):
            return None
        focus = imaged[np.hypot(*(imaged - grid.mean(0)).T).argmin()] if anchor is None else self._on_imagery(anchor)
        lattice = self._mosaic.lattice_at(focus, self._crs, self._evidence.model.pixel_m)
        positions = lattice.positions(np.vstack([focus, grid]), self._crs)
        reach = _REACH_M / (2 if anchor is None else 1)
        positions = np.clip(np.nan_to_num(positions), positions[0] - reach, positions[0] + reach)
        box = np.concatenate([positions.min(0) - _MARGIN_M, positions.max(0) + _MARGIN_M]) / lattice.pixel_m
        with thread_pool() as self._evidence.pool:
            tiles = self._evidence.tiles(lattice, tiles_over(box[None].astype(int)), progress)
        if anchor is None or not any(tiles.values()):
            return None
        area = Area(self._evidence.model, tiles)
        if (source := area.nodes_at(positions[:1])[0]) < 0:
            return None
        return Wire(area, lattice, self._crs, anchor, dijkstra(area.graph, indices=source, return_predecessors=True)[1])

    def trace(self, start: Point, end: Point, progress: Progress) -> list[Stretch]:
        """For a click that came before the ground was ready, or beyond it."""
        xy = np.array([self._on_imagery(start), self._on_imagery(end)])
        Route("", xy, to_lonlat(xy, self._crs), 0).check()
        lattice = self._mosaic.lattice_at(xy[0], self._crs, self._evidence.model.pixel_m)
        with thread_pool() as self._evidence.pool:
            leg = Tracer(self._evidence, lattice).leg(lattice.positions(xy, self._crs), progress)
        return _stretches(lattice, self._crs, xy, leg.line, leg.seen)

    def _on_imagery(self, point: Point) -> np.ndarray:
        if not self._mosaic.has_data_at(xy := np.array(point), self._crs):
            raise RouteError(self._mosaic.silence_at(xy[None], self._crs) or "that point is not on the imagery")
        return xy


def _stretches(lattice: Lattice, crs: str, ends: np.ndarray, line: np.ndarray, seen: np.ndarray) -> list[Stretch]:
    xy, result = lattice.coordinates(line, crs), []
    xy[[0, -1]] = ends
    for first, last, is_seen in spans(seen[:-1] & seen[1:]):
        part = xy[first + simplified(line[first : last + 1])]
        result.append(Stretch([(x, y) for x, y in part.tolist()], is_seen, float(steps_m(to_lonlat(part, crs)).sum())))
    return result
