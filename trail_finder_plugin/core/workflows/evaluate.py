"""Score a layer of lines against GPS tracks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely

from ..errors import InputError, RouteError
from ..evaluation.lines import Comparison, compare
from ..geodesy import flatten, misplaced, require_crs, to_lonlat, to_space
from ..progress import Progress
from ..settings import DEFAULT_THRESHOLD_M, MATCH_RADIUS_M
from ..vectors.layers import LINES, Feature, Layer, ResultLayer, Row, as_text, carry
from ..vectors.tracks import Track, TrackSet

FIELDS: dict[str, type] = {
    "hausdorff": float,
    "mean_off": float,
    "within_10m": float,
    "len_ratio": float,
    "track": str,
    "unmatched": str,
}
# Going over the same ground three times fits as closely as going once; the length tells them apart.
_LENGTH_MISFIT = 0.02


@dataclass(frozen=True)
class Evaluation:
    """The figures are over the matched lines, and None if there are none."""

    lines: ResultLayer
    matched: int
    unmatched: int
    median_m: float | None = None
    mean_m: float | None = None
    success_rate: float | None = None


def evaluate_lines(
    lines: Layer,
    tracks: Sequence[Layer],
    progress: Progress,
    match_field: str | None = None,
    track_field: str | None = None,
    threshold_m: float = DEFAULT_THRESHOLD_M,
) -> Evaluation:
    """Match by `match_field`, which the tracks may call `track_field`, or else by location."""
    if not 0 < threshold_m < np.inf:
        raise InputError(f"The threshold must be a distance above 0 m, not {threshold_m:g}.")
    if track_field and not match_field:
        raise InputError("A field of the tracks was given, but no field of the lines to match it with.")
    if lines.features and not any(feature.parts(LINES) for feature in lines.features):
        raise InputError(f"{lines.name} holds no lines.")
    crs = require_crs(lines.crs, lines.name)
    keys = lines.column(lines.require_field(match_field)) if match_field else None
    groups = _group_tracks(tracks, track_field or match_field)
    track_set = cache(lambda key: TrackSet(groups[key]))

    multipart = any(isinstance(feature.geometry, shapely.MultiLineString) for feature in lines.features)
    result = ResultLayer("MultiLineString" if multipart else "LineString", crs, FIELDS, carry(lines.fields, FIELDS))
    errors = []
    for index, feature in enumerate(lines.features):
        key = as_text(keys[index]) if keys else ""
        try:
            line = _single_line(feature, crs)
            if keys and not (key and key in groups):
                raise RouteError(f'no track has the {track_field or match_field} "{key}"')
            name, fit = _best_match(line, track_set(key), np.inf if keys else MATCH_RADIUS_M, progress)
        except RouteError as error:
            progress.warn(f"Line {_name(lines, index)} is unmatched: {error}.")
            values = {**dict.fromkeys(FIELDS), "unmatched": str(error)}
        else:
            errors.append(fit.hausdorff_m)
            ratio = round(fit.length_m / fit.true_length_m, 3) if fit.true_length_m else None
            figures = (round(fit.hausdorff_m, 2), round(fit.mean_offset_m, 2), round(fit.share_near, 3), ratio)
            values = dict(zip(FIELDS, (*figures, name, None), strict=True))
        result.rows.append(Row(feature.geometry if feature.parts(LINES) else None, values, index))
        progress.advance((index + 1) / len(lines.features))

    unmatched = len(lines.features) - len(errors)
    if not errors:
        progress.warn(f"None of the {unmatched} line(s) matched a track, so there are no figures.")
        return Evaluation(result, 0, unmatched)
    median, mean, successes = float(np.median(errors)), float(np.mean(errors)), sum(e < threshold_m for e in errors)
    progress.info(
        f"{len(errors)} line(s) matched, {unmatched} unmatched. Hausdorff distance: median {median:.1f} m, "
        f"mean {mean:.1f} m; {successes} ({successes / len(errors):.0%}) under {threshold_m:g} m."
    )
    return Evaluation(result, len(errors), unmatched, median, mean, successes / len(errors))


def _group_tracks(layers: Sequence[Layer], field: str | None) -> dict[str, list[Track]]:
    """The tracks by their value of `field`; all under "" without one."""
    groups = defaultdict(list)
    for layer in layers:
        found = {index: parts for index, feature in enumerate(layer.features) if (parts := feature.parts(LINES))}
        if not found:
            continue
        crs = require_crs(layer.crs, layer.name)
        keys = layer.column(layer.require_field(field)) if field else None
        for index, parts in found.items():
            segments = [to_lonlat(part, crs) for part in parts]
            if any(np.isnan(segment).any() for segment in segments):
                raise misplaced(layer.name)
            groups[as_text(keys[index]) if keys else ""].append(Track(_name(layer, index), segments))
    if not groups:
        raise InputError(f"{layers[0].name} holds no tracks or other lines.")
    return dict(groups)


def _name(layer: Layer, index: int) -> str:
    attributes = layer.features[index].attributes
    names = (as_text(attributes.get(layer.find_field(field) or "")) for field in ("route", "name"))
    return next(filter(None, names), f"#{index + 1}")


def _single_line(feature: Feature, crs: str) -> np.ndarray:
    """The feature's line in Earth-centred coordinates."""
    parts = feature.parts(LINES)
    if len(parts) > 1:
        parts = Feature(shapely.line_merge(shapely.MultiLineString(parts)), {}).parts(LINES)
    if len(parts) != 1:
        raise RouteError(f"it is in {len(parts)} separate pieces" if parts else "it has no line geometry")
    line = to_space(to_lonlat(parts[0], crs))
    if np.isnan(line).any():
        raise RouteError("it has coordinates that are impossible in the layer's CRS")
    return line


def _best_match(line: np.ndarray, tracks: TrackSet, radius_m: float, progress: Progress) -> tuple[str, Comparison]:
    flat, fits = flatten(line, line[0]), []
    for name, stretch in tracks.stretches(line, radius_m):
        progress.check()
        fits.append((name, compare(flat, stretch)))
    return min(fits, key=lambda named: _misfit(named[1]))


def _misfit(fit: Comparison) -> float:
    return round(fit.hausdorff_m + _LENGTH_MISFIT * abs(fit.length_m - fit.true_length_m), 2)
