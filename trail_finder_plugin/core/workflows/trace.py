"""Trace every route of a layer of points or sketches."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..geodesy import LONLAT, describe_extent, require_crs
from ..imagery.mosaic import Mosaic
from ..imagery.terrain import Terrain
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
from ..vectors.layers import Layer
from ..vectors.polygons import optional_polygons
from ..vectors.routes import Route, build_routes
from .journal import Journal
from .route_job import Outcome, RouteJob
from .trace_layers import Tracing, build_layers

_ROUTES_PER_JOB = 6
# Routes are taken a square of about 2 km at a time, so that they find each other's tiles still in the cache.
_NEIGHBOURHOOD_DEGREES = 0.02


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

    tracing = build_layers(points, routes, outcomes, terrain is not None, progress.part(0.98, 1))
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
