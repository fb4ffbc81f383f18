"""Trace every route of a layer of points or sketches, and join the lines into a network."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import InputError
from ..geodesy import LONLAT, describe_extent, require_crs, to_lonlat, to_space
from ..imagery.mosaic import Mosaic
from ..imagery.terrain import Terrain
from ..polylines import chainage, spans
from ..progress import Progress
from ..settings import (
    DEFAULT_AVOIDANCE,
    DEFAULT_SEED,
    DEFAULT_SELECTION,
    DEFAULT_TRAIL_MODEL,
    MAX_SEED,
    Avoidance,
    Selection,
)
from ..trails.model import TrailModel
from ..vectors.layers import Layer, ResultLayer, Row, as_text, carry
from ..vectors.network import Vertices, weld
from ..vectors.polygons import optional_polygons
from ..vectors.routes import Route, build_routes
from .journal import Journal
from .route_job import Outcome, RouteJob

_ROUTES_PER_JOB = 6
# Routes are taken a square of about 2 km at a time, so that they find each other's tiles still in the cache.
_NEIGHBOURHOOD_DEGREES = 0.02
_NO_TRAIL_M, _NO_TRAIL_SHARE = 200.0, 0.5


@dataclass(frozen=True)
class Tracing:
    traced: ResultLayer
    failed: ResultLayer
    stretches: ResultLayer
    alternatives: ResultLayer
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
    terrain: Terrain | None = None,
    avoid: Layer | None = None,
    avoidance: Avoidance = DEFAULT_AVOIDANCE,
    with_alternatives: bool = False,
    executor: Executor | None = None,
    journal_path: Path | None = None,
) -> Tracing:
    """`groups` and `orders` hold a value for each feature of `points`. The results are in its CRS."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed must be from 0 to {MAX_SEED}, not {seed}.")
    routes, crs = build_routes(points, groups, orders, progress), require_crs(points.crs, points.name)
    avoided = optional_polygons(avoid, LONLAT) if avoid else None
    model = TrailModel.load(Path(model_path))
    job = RouteJob(mosaic, model, crs, selection, seed, terrain, avoided, avoidance, with_alternatives)
    for message in mosaic.unreadable:
        progress.warn(f"{message} The routes that need it will fail.")

    nearby = [route for route in routes if mosaic.unreadable or mosaic.covers(route.xy, crs).any()]
    journal = Journal(journal_path, job, Path(model_path), progress) if journal_path else None
    outcomes = {route: outcome for route in nearby if journal and (outcome := journal.recall(route))}
    if outcomes:
        progress.info(f"Resuming: {len(outcomes)} route(s) were already traced.")
    waiting = sorted((route for route in nearby if route not in outcomes), key=_neighbourhood)
    for route, outcome in _run(job, waiting, executor, progress.part(0, 0.98)):
        outcomes[route] = outcome
        if journal:
            journal.record(route, outcome)
        if outcome.reason:
            progress.warn(f"{route.label} failed: {outcome.reason}.")
        elif not len(outcome.xy):
            progress.warn(f"{route.label} is skipped: all its points are on no-data.")

    tracing = _layers(points, routes, outcomes, terrain is not None, progress.part(0.98, 1))
    progress.advance(1)
    if tracing.skipped == len(routes):
        progress.warn(
            f"No route is on the imagery. The points cover {describe_extent(np.vstack([r.lonlat for r in routes]))}; "
            f"the imagery covers {mosaic.describe_extent()}."
        )
    counts = len(tracing.traced.rows), len(tracing.failed.rows), tracing.skipped
    progress.info("{} route(s) traced, {} failed, {} skipped as off the imagery.".format(*counts))
    return tracing


def _neighbourhood(route: Route) -> tuple[float, ...]:
    centre = np.nan_to_num(route.lonlat.mean(0))
    return *(centre // (3 * _NEIGHBOURHOOD_DEGREES)), *(centre // _NEIGHBOURHOOD_DEGREES)


def _run(
    job: RouteJob, routes: list[Route], executor: Executor | None, progress: Progress
) -> Iterator[tuple[Route, Outcome]]:
    if executor is None:
        yield from zip(routes, job.run(routes, progress), strict=True)
        return
    batches = [routes[start : start + _ROUTES_PER_JOB] for start in range(0, len(routes), _ROUTES_PER_JOB)]
    futures = {executor.submit(job.run_all, batch): batch for batch in batches}
    for done, future in enumerate(as_completed(futures), 1):
        error, batch = future.exception(), futures[future]
        outcomes = (
            [Outcome(reason=f"its job was lost on the cluster: {error}")] * len(batch) if error else future.result()
        )
        yield from zip(batch, outcomes, strict=True)
        progress.advance(done / len(batches))


def _layers(
    points: Layer, routes: list[Route], outcomes: dict[Route, Outcome], with_heights: bool, progress: Progress
) -> Tracing:
    heights: dict[str, type] = {"ascent_m": float, "max_grade": float} if with_heights else {}
    traced = _result_layer(
        "LineString", points, routes, {"length_m": float, "confidence": float, "sheet": str} | heights
    )
    failed = _result_layer("MultiPoint", points, routes, {"reason": str})
    stretches = _result_layer("LineString", points, routes, {"kind": str, "length_m": float, "from_m": float})
    alternatives = _result_layer("LineString", points, routes, {"rank": int, "length_m": float, "apart_m": float})

    def add(layer: ResultLayer, route: Route, geometry: shapely.Geometry, values: dict[str, Any]) -> None:
        name = route.name if layer.fields["route"] is int else as_text(route.name) or None
        layer.rows.append(Row(geometry, {"route": name} | values, route.source))

    found = {route: outcomes[route] for route in routes if route in outcomes and len(outcomes[route].xy)}
    xy = np.vstack([Outcome().xy, *(outcome.xy for outcome in found.values())])
    space = np.vstack([np.empty((0, 3)), *(to_space(to_lonlat(outcome.xy, traced.crs)) for outcome in found.values())])
    vertices = Vertices(space, *np.hstack([Outcome().flags, *(outcome.flags for outcome in found.values())]))
    welded = weld(vertices, [len(outcome.xy) for outcome in found.values()], progress)
    for (route, outcome), (indices, seen) in zip(found.items(), welded, strict=True):
        along = chainage(space[indices])
        add(traced, route, shapely.LineString(xy[indices]), {"length_m": round(along[-1].item(), 1)} | outcome.values)
        guesses = [0.0]
        for first, last, is_seen in spans(seen):
            length, start = np.round([along[last] - along[first], along[first]], 1).tolist()
            values = {"kind": "seen" if is_seen else "guessed", "length_m": length, "from_m": start}
            add(stretches, route, shapely.LineString(xy[indices[first : last + 1]]), values)
            guesses += [] if is_seen else [length]
        if (
            max(guesses) > _NO_TRAIL_M
            or sum(guesses) > _NO_TRAIL_SHARE * along[-1]
            or outcome.values["confidence"] < 0.3
        ):
            progress.warn(
                f"{route.label}: no visible trail joins its points. {sum(guesses):.0f} m of the {along[-1]:.0f} m line "
                f"are a guess, and its confidence is {outcome.values['confidence']:.2f}."
            )
        if with_heights and outcome.values["ascent_m"] is None:
            progress.warn(f"{route.label} is not wholly on the DEM, so it has no ascent or grade.")
        for line, values in outcome.alternatives:
            add(alternatives, route, shapely.LineString(line), values)
    for route in routes:
        if route in outcomes and (reason := outcomes[route].reason):
            add(failed, route, shapely.multipoints(route.stops), {"reason": reason})
    return Tracing(traced, failed, stretches, alternatives, len(routes) - len(traced.rows) - len(failed.rows))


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
