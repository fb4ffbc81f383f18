"""Trace every route of a point layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import DamagedImageError, InputError, RouteError
from ..geodesy import describe_extent, require_crs, steps_m, to_lonlat
from ..imagery.mosaic import Mosaic
from ..parallel import thread_pool
from ..polylines import resample
from ..progress import Progress
from ..settings import DEFAULT_SEED, DEFAULT_SELECTION, DEFAULT_TRAIL_MODEL, MAX_SEED, Selection
from ..trails.evidence import Evidence
from ..trails.model import TrailModel
from ..trails.tracer import Tracer
from ..vectors.layers import Layer, ResultLayer, Row, as_text, carry
from ..vectors.routes import Route, build_routes

_SHEET_SPACING_M = 20.0


@dataclass(frozen=True)
class Tracing:
    traced: ResultLayer
    failed: ResultLayer
    skipped: int


def trace_routes(
    mosaic: Mosaic,
    points: Layer,
    progress: Progress,
    groups: Sequence[Any] | None = None,
    orders: Sequence[Any] | None = None,
    model_path: str | Path = DEFAULT_TRAIL_MODEL,
    selection: Selection = DEFAULT_SELECTION,
    seed: int = DEFAULT_SEED,
) -> Tracing:
    """`groups` and `orders` hold a value for each feature of `points`. The results are in its CRS."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be from 0 to {MAX_SEED}, not {seed}.")
    routes = build_routes(points, groups, orders, progress)
    model = TrailModel.load(Path(model_path))
    traced = _result_layer("LineString", points, routes, {"length_m": float, "confidence": float, "sheet": str})
    failed = _result_layer("MultiPoint", points, routes, {"reason": str})
    crs = traced.crs

    nearby = [route for route in routes if mosaic.sheets_under(route.xy, crs)]
    with thread_pool() as pool:
        evidence = Evidence(mosaic, model, pool)
        for index, route in enumerate(nearby):
            progress.advance(index / len(nearby))
            name = {"route": route.name if traced.fields["route"] is int else as_text(route.name) or None}
            try:
                if not _is_on_data(mosaic, route, crs):
                    progress.warn(f"{route.label} is skipped: all its points are on no-data.")
                    continue
                tracer = Tracer(evidence, mosaic.lattice_at(route.xy[0], crs, model.pixel_m), selection, seed)
                line, values = _trace_route(tracer, route, crs, progress.step(index, len(nearby)))
                traced.rows.append(Row(line, name | values, route.source))
            except (RouteError, DamagedImageError) as error:
                progress.warn(f"{route.label} failed: {error}.")
                failed.rows.append(Row(shapely.multipoints(route.xy), name | {"reason": str(error)}, route.source))
    progress.advance(1)

    skipped = len(routes) - len(traced.rows) - len(failed.rows)
    if skipped == len(routes):
        progress.warn(
            f"No route is on the imagery. The points cover {describe_extent(np.vstack([r.lonlat for r in routes]))}; "
            f"the imagery covers {describe_extent(np.vstack([sheet.corners_lonlat() for sheet in mosaic.sheets]))}."
        )
    progress.info(
        f"{len(traced.rows)} route(s) traced, {len(failed.rows)} failed, {skipped} skipped as off the imagery."
    )
    return Tracing(traced, failed, skipped)


def _result_layer(geometry_type: str, points: Layer, routes: list[Route], own: dict[str, type]) -> ResultLayer:
    numbered = all(type(route.name) is int for route in routes if route.name is not None)
    fields = {"route": int if numbered else str, **own}
    carried = list(points.fields)
    # When the routes are named by a field called `route`, ours is that field.
    if field := points.find_field("route"):
        names = points.column(field)
        if all(names[route.source] == route.name for route in routes):
            carried.remove(field)
    return ResultLayer(geometry_type, require_crs(points.crs, points.name), fields, carry(carried, fields))


def _is_on_data(mosaic: Mosaic, route: Route, crs: str) -> bool:
    """False if no point of the route is; RouteError if only some are, or if the route is unusable."""
    route.check()
    on_data = [mosaic.has_data_at(xy, crs) for xy in route.xy]
    if any(on_data) and not all(on_data):
        index = on_data.index(False)
        x, y = route.xy[index]
        cause = "on no-data" if mosaic.sheets_under(route.xy[[index]], crs) else "outside the imagery"
        raise RouteError(
            f"point {index + 1} ({x:.8g}, {y:.8g}) is {cause}; move it, or give all the route's sheets in one run"
        )
    return any(on_data)


def _trace_route(
    tracer: Tracer, route: Route, crs: str, progress: Progress
) -> tuple[shapely.LineString, dict[str, Any]]:
    lattice = tracer.lattice
    legs = tracer.legs(lattice.positions(route.xy, crs), progress)
    # The user's own coordinates, which a round trip through the lattice would nudge.
    vertices = [route.xy[:1]]
    for leg, end in zip(legs, route.xy[1:], strict=True):
        vertices += [lattice.coordinates(leg.line, crs)[1:-1], end[None]]
    xy = np.vstack(vertices)
    stations = resample(np.vstack([leg.line for leg in legs]), _SHEET_SPACING_M)
    sheets = tracer.evidence.mosaic.sheets_under(lattice.coordinates(stations, lattice.crs), lattice.crs)
    return shapely.LineString(xy), {
        "length_m": round(float(steps_m(to_lonlat(xy, crs)).sum()), 1),
        "confidence": round(
            float(np.average([leg.confidence for leg in legs], weights=[leg.length for leg in legs])), 3
        ),
        "sheet": ", ".join(sheet.name for sheet in sheets),
    }
