"""From the outcomes of routes to the result layers, with the lines welded into a network."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from ..geodesy import require_crs, to_lonlat, to_space
from ..polylines import chainage, spans
from ..progress import Progress
from ..vectors.layers import Layer, ResultLayer, Row, as_text, carry
from ..vectors.network import Vertices, weld
from ..vectors.routes import Route
from .route_job import Outcome

_NO_TRAIL_M, _NO_TRAIL_SHARE, _NO_TRAIL_CONFIDENCE = 200.0, 0.5, 0.5


@dataclass(frozen=True)
class Tracing:
    traced: ResultLayer
    failed: ResultLayer
    stretches: ResultLayer
    alternatives: ResultLayer
    skipped: int


def build_layers(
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
        _warn_if_unseen(route, guesses, along[-1], outcome.values["confidence"], progress)
        if with_heights and outcome.values["ascent_m"] is None:
            progress.warn(f"{route.label} is not wholly on the DEM, so it has no ascent or grade.")
        for line, values in outcome.alternatives:
            add(alternatives, route, shapely.LineString(line), values)
    for route in routes:
        if route in outcomes and (reason := outcomes[route].reason):
            add(failed, route, shapely.multipoints(route.stops), {"reason": reason})
    return Tracing(traced, failed, stretches, alternatives, len(routes) - len(traced.rows) - len(failed.rows))


def _warn_if_unseen(route: Route, guesses: list[float], length_m: float, confidence: float, progress: Progress) -> None:
    doubtful = any(guesses) and confidence < _NO_TRAIL_CONFIDENCE
    if doubtful or max(guesses) > _NO_TRAIL_M or sum(guesses) > _NO_TRAIL_SHARE * length_m:
        progress.warn(
            f"{route.label}: no visible trail joins its points. {sum(guesses):.0f} m of the {length_m:.0f} m line "
            f"are a guess, and its confidence is {confidence:.2f}."
        )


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
