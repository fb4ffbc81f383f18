"""Score a layer of lines against GPS tracks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import shapely

from ..errors import InputError, RouteError, require_distance
from ..evaluation.lines import Comparison, compare, deviations
from ..evaluation.summary import summarise
from ..geodesy import flatten, require_crs, to_lonlat, to_space
from ..polylines import chainage, part_between
from ..progress import Progress
from ..settings import DEFAULT_DEVIATION_M, DEFAULT_THRESHOLD_M, MATCH_RADIUS_M
from ..vectors.layers import LINES, Feature, Layer, ResultLayer, Row, as_text, carry
from ..vectors.lines import lines_of
from ..vectors.tracks import Track, TrackSet
from .report import paragraph, write_report
from .scorecard import Case, scorecard

FIELDS: dict[str, type] = {
    "hausdorff": float,
    "mean_off": float,
    "within_10m": float,
    "len_ratio": float,
    "track": str,
    "unmatched": str,
}
DEVIATION_FIELDS: dict[str, type] = {"offset_m": float, "mean_off": float, "length_m": float, "from_m": float}
# Going over the same ground three times fits as closely as going once; the length tells them apart.
_LENGTH_MISFIT = 0.02


@dataclass(frozen=True)
class Evaluation:
    """The figures are over the matched lines, and None if there are none."""

    lines: ResultLayer
    deviations: ResultLayer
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
    tolerance_m: float = DEFAULT_DEVIATION_M,
    report: str | None = None,
) -> Evaluation:
    """Match by `match_field`, which the tracks may call `track_field`, or else by location."""
    require_distance("threshold", threshold_m)
    require_distance("tolerance", tolerance_m)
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
    astray = ResultLayer("LineString", crs, DEVIATION_FIELDS, carry(lines.fields, DEVIATION_FIELDS))
    cases = []
    for index, feature in enumerate(lines.features):
        key = as_text(keys[index]) if keys else ""
        try:
            xy, line = _single_line(feature, crs)
            if keys and not (key and key in groups):
                raise RouteError(f'no track has the {track_field or match_field} "{key}"')
            flat = flatten(line, line[0])
            name, truth, fit = _best_match(
                flat, track_set(key).stretches(line, np.inf if keys else MATCH_RADIUS_M), progress
            )
        except RouteError as error:
            progress.warn(f"Line {lines.name_of(index)} is unmatched: {error}.")
            values = {**dict.fromkeys(FIELDS), "unmatched": str(error)}
        else:
            cases.append(Case(lines.name_of(index), flat, truth, fit))
            ratio = round(fit.length_m / fit.true_length_m, 3) if fit.true_length_m else None
            figures = (round(fit.hausdorff_m, 2), round(fit.mean_offset_m, 2), round(fit.share_near, 3), ratio)
            values = dict(zip(FIELDS, (*figures, name, None), strict=True))
            for start, stop, *offsets in deviations(flat, truth, tolerance_m) if fit.hausdorff_m > tolerance_m else ():
                measures = dict(
                    zip(DEVIATION_FIELDS, np.round([*offsets, stop - start, start], 1).tolist(), strict=True)
                )
                astray.rows.append(
                    Row(shapely.LineString(part_between(xy, chainage(flat), start, stop)), measures, index)
                )
        result.rows.append(Row(feature.geometry if feature.parts(LINES) else None, values, index))
        progress.advance((index + 1) / len(lines.features))

    unmatched = len(lines.features) - len(cases)
    if report:
        introduction = (
            f"{lines.name} has {len(cases)} line(s) that matched a track, and {unmatched} that did not and are left "
            f"out. {len(astray.rows)} stretch(es) stray over {tolerance_m:g} m from their track."
        )
        write_report(
            Path(report), "Trail evaluation", paragraph(introduction), *scorecard({"Lines": cases}, threshold_m)
        )
    if not cases:
        progress.warn(f"None of the {unmatched} line(s) matched a track, so there are no figures.")
        return Evaluation(result, astray, 0, unmatched)
    summary = summarise([case.fit.hausdorff_m for case in cases], threshold_m)
    progress.info(f"{len(cases)} line(s) matched, {unmatched} unmatched. {summary}.")
    return Evaluation(result, astray, len(cases), unmatched, summary.median_m, summary.mean_m, summary.success_rate)


def _group_tracks(layers: Sequence[Layer], field: str | None) -> dict[str, list[Track]]:
    """The tracks by their value of `field`; all under "" without one."""
    groups = defaultdict(list)
    for layer in layers:
        found = defaultdict(list)
        for line in lines_of(layer):
            found[line.source].append(line.lonlat)
        keys = layer.column(layer.require_field(field)) if field and found else None
        for index, segments in found.items():
            groups[as_text(keys[index]) if keys else ""].append(Track(layer.name_of(index), segments))
    if not groups:
        raise InputError(f"{layers[0].name} holds no tracks or other lines.")
    return dict(groups)


def _single_line(feature: Feature, crs: str) -> tuple[np.ndarray, np.ndarray]:
    """The feature's line in its own and in Earth-centred coordinates."""
    parts = feature.merged_lines()
    if len(parts) != 1:
        raise RouteError(f"it is in {len(parts)} separate pieces" if parts else "it has no line geometry")
    line = to_space(to_lonlat(parts[0], crs))
    if np.isnan(line).any():
        raise RouteError("it has coordinates that are impossible in the layer's CRS")
    return parts[0], line


def _best_match(
    line: np.ndarray, stretches: list[tuple[str, np.ndarray]], progress: Progress
) -> tuple[str, np.ndarray, Comparison]:
    fits = []
    for name, stretch in stretches:
        progress.check()
        fits.append((name, stretch, compare(line, stretch)))
    return min(fits, key=lambda named: _misfit(named[2]))


def _misfit(fit: Comparison) -> float:
    return round(fit.hausdorff_m + _LENGTH_MISFIT * abs(fit.length_m - fit.true_length_m), 2)
