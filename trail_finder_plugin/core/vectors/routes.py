"""Groups and orders points into routes, or takes sketched lines as routes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError, RouteError
from ..geodesy import misplaced, require_crs, steps_m, to_lonlat
from ..progress import Progress
from ..settings import MAX_LEG_M, MAX_ROUTE_M, MAX_ROUTE_POINTS, SUSPECT_ROUTE_M
from .layers import LINES, POINTS, Layer, as_text

_SAME_POINT_M = 0.01
# A field probably groups the points if that leaves at most this share of the ungrouped length.
_GROUPED_SHARE = 0.67


@dataclass(frozen=True, eq=False)
class Route:
    name: Any
    xy: np.ndarray
    """(n, 2) points in order, in the CRS of their layer, without immediate repeats."""
    lonlat: np.ndarray
    source: int
    """The index of the feature that holds the first point."""
    guided: bool = False
    """Whether the points between the ends are only a rough guide."""

    @property
    def stops(self) -> np.ndarray:
        """The points that the line must pass exactly."""
        return self.xy[[0, -1]] if self.guided else self.xy

    @property
    def label(self) -> str:
        return f"Route {as_text(self.name) or '(no name)'}"

    def check(self) -> None:
        """Raise RouteError if no imagery could make this route traceable."""
        legs = steps_m(self.lonlat)
        if np.isnan(self.lonlat).any():
            raise RouteError("a point has coordinates that are impossible in the layer's CRS")
        if len(self.xy) < 2:
            raise RouteError("it has only one distinct point, and needs a start and an end")
        if len(self.stops) > MAX_ROUTE_POINTS:
            raise RouteError(f"it has {len(self.xy)} points; the limit is {MAX_ROUTE_POINTS}")
        if legs.max() > MAX_LEG_M:
            raise RouteError(
                f"two consecutive points are {legs.max() / 1000:.1f} km apart; the limit is {MAX_LEG_M / 1000:g} km"
            )
        if legs.sum() > MAX_ROUTE_M:
            raise RouteError(f"its points span {legs.sum() / 1000:.0f} km; the limit is {MAX_ROUTE_M / 1000:g} km")


def build_routes(
    points: Layer, groups: Sequence[Any] | None, orders: Sequence[Any] | None, progress: Progress
) -> list[Route]:
    """`groups` and `orders` hold a value for each feature. Without them there is one route, in the layer's order."""
    places = [np.vstack([np.empty((0, 2)), *feature.parts(POINTS)]) for feature in points.features]
    if not any(map(len, places)) and any(feature.parts(LINES) for feature in points.features):
        return _sketched_routes(points, groups, progress)
    if 0 < (empty := sum(len(place) == 0 for place in places)) < len(places):
        progress.warn(f"{points.name} has {empty} feature(s) with no point, which are left out.")
    if (count := sum(map(len, places))) < 2:
        raise InputError(
            f"{points.name} has {'only one point' if count else 'no points'}. A route needs a start and an end."
        )
    crs = require_crs(points.crs, points.name)
    owners, xy = np.repeat(np.arange(len(places)), [len(place) for place in places]), np.vstack(places)
    lonlat = to_lonlat(xy, crs)
    if np.isnan(lonlat).all():
        raise misplaced(points.name)
    ranks = _sort_keys(orders) if orders else range(len(places))

    def group_by(values: Sequence[Any]) -> list[Route]:
        members = defaultdict(list)
        for index, owner in enumerate(owners.tolist()):
            members[as_text(values[owner])].append(index)
        routes = []
        for indices in members.values():
            ordered = np.array(sorted(indices, key=lambda index: ranks[owners[index]]))
            kept = ordered[_distinct(lonlat[ordered])]
            routes.append(Route(values[owners[kept[0]]], xy[kept], lonlat[kept], int(owners[kept[0]])))
        return routes

    if groups is not None:
        routes = group_by(groups)
        if all(len(route.xy) < 2 for route in routes):
            raise InputError("Every group has only one point. Group by a value that the points of a route share.")
        return routes
    (route,) = group_by([_shared_name(points)] * len(places))
    # Four points are the fewest that could be two routes.
    _check_ungrouped(route, {name: group_by(points.column(name)) for name in points.fields if count >= 4}, progress)
    return [route]


def _sketched_routes(sketches: Layer, groups: Sequence[Any] | None, progress: Progress) -> list[Route]:
    """Each feature is a route. Its parts are taken in turn, unless they join up in another order."""
    crs, routes = require_crs(sketches.crs, sketches.name), []
    names = groups or sketches.column(sketches.find_field("route") or sketches.find_field("name") or "")
    for index, feature in enumerate(sketches.features):
        if parts := feature.merged_lines():
            lonlat = to_lonlat(xy := _end_to_end(parts if len(parts) == 1 else feature.parts(LINES)), crs)
            kept = _distinct(lonlat)
            routes.append(
                Route(index + 1 if names[index] is None else names[index], xy[kept], lonlat[kept], index, True)
            )
    if empty := len(sketches.features) - len(routes):
        progress.warn(f"{sketches.name} has {empty} feature(s) with no line, which are left out.")
    if all(np.isnan(route.lonlat).all() for route in routes):
        raise misplaced(sketches.name)
    return routes


def _end_to_end(parts: list[np.ndarray]) -> np.ndarray:
    """Each part turned so that the gap before it is the shorter."""
    line = parts[0]
    for index, part in enumerate(parts[1:]):
        gaps = np.linalg.norm(line[[-1, 0 if index == 0 else -1], None] - part[[0, -1]], axis=2)
        turn_line, turn_part = np.unravel_index(gaps.argmin(), gaps.shape)
        line = np.vstack([line[::-1] if turn_line else line, part[::-1] if turn_part else part])
    return line


def _distinct(lonlat: np.ndarray) -> np.ndarray:
    return np.concatenate([[True], ~(steps_m(lonlat) < _SAME_POINT_M)])


def _shared_name(points: Layer) -> Any:
    names = points.column(points.find_field("route") or "")
    return names[0] if len(set(map(as_text, names))) == 1 and names[0] is not None else 1


def _check_ungrouped(route: Route, groupings: dict[str, list[Route]], progress: Progress) -> None:
    length = steps_m(route.lonlat).sum()
    lengths = {
        name: sum(steps_m(part.lonlat).sum() for part in parts)
        for name, parts in groupings.items()
        if len(parts) > 1 and np.mean([len(part.xy) > 1 for part in parts]) >= 0.75
    }
    field = min(lengths, key=lambda name: lengths[name], default=None)
    summary = f"Without a grouping, the {len(route.xy)} points form one route of {length / 1000:.1f} km"
    advice = "If they belong to several routes, group them by a field that says which."
    if field is not None:
        advice = f'The field "{field}" probably groups them, into {len(groupings[field])} routes: group by it.'
    try:
        route.check()
    except RouteError as error:
        if len(route.xy) > 2 and length > SUSPECT_ROUTE_M:
            raise InputError(f"{summary}, and {error}. {advice}") from error
        raise InputError(f"The route cannot be traced: {error}.") from error
    if field is not None and lengths[field] < _GROUPED_SHARE * length:
        if length > SUSPECT_ROUTE_M:
            raise InputError(f"{summary}. {advice}")
        progress.warn(f"{summary}. {advice}")


def _sort_keys(values: Sequence[Any]) -> list[tuple[Any, ...]]:
    """Nulls come first, as in QGIS. Numbers sort by value, even as text; other text sorts naturally."""
    texts = [as_text(value) for value in values]
    try:
        numbers = {text: float(text) for text in texts if text}
        # 1.1 and 1.10 are different labels, not one number.
        if len(set(numbers.values())) == len(numbers):
            return [(numbers[text],) if text else () for text in texts]
    except ValueError:
        pass
    split = [re.split(r"(\d+)", text.casefold()) for text in texts]
    return [
        tuple(int(part) if index % 2 else part for index, part in enumerate(parts)) if parts != [""] else ()
        for parts in split
    ]
