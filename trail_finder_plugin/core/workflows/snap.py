"""Move GPS tracks or old map lines onto the trails that the imagery shows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from ..errors import InputError, require_distance
from ..imagery.mosaic import Mosaic
from ..parallel import thread_pool
from ..polylines import resample, spans
from ..progress import Progress
from ..settings import DEFAULT_MAX_OFFSET_M, DEFAULT_TRAIL_MODEL, MAX_OFFSET_M
from ..trails.evidence import Evidence
from ..trails.model import TrailModel
from ..trails.snapping import Snapped, snap_lines
from ..vectors.layers import Layer, ResultLayer, Row, carry
from ..vectors.lines import required_lines

FIELDS: dict[str, type] = {"moved_m": float, "kept_m": float, "max_shift": float}
STRETCH_FIELDS: dict[str, type] = {"kind": str, "length_m": float, "max_shift": float}


@dataclass(frozen=True)
class Snapping:
    lines: ResultLayer
    stretches: ResultLayer
    moved_m: float
    kept_m: float
    max_shift_m: float


def snap_tracks(
    mosaic: Mosaic,
    tracks: Layer,
    progress: Progress,
    max_offset_m: float = DEFAULT_MAX_OFFSET_M,
    model_path: str | Path = DEFAULT_TRAIL_MODEL,
) -> Snapping:
    """Every feature is kept, with its parts. The results are in the CRS of the tracks."""
    require_distance("largest offset", max_offset_m, 1, MAX_OFFSET_M)
    lines, crs, model = required_lines(tracks), str(tracks.crs), TrailModel.load(Path(model_path))
    if not any(mosaic.covers(line.xy, crs).any() for line in lines):
        progress.warn(f"No track is on the imagery, which covers {mosaic.describe_extent()}.")
    if silence := mosaic.silence_at(np.vstack([resample(line.xy, np.inf, 5) for line in lines[:20]]), crs):
        raise InputError(f"The tracks are on blank ground: {silence}.")
    parts = defaultdict(list)
    with thread_pool() as pool:
        snapped = snap_lines(Evidence(mosaic, model, pool), lines, crs, max_offset_m, progress)
    for line, part in zip(lines, snapped, strict=True):
        parts[line.source].append(part)

    multipart = any(len(found) > 1 for found in parts.values())
    result = ResultLayer("MultiLineString" if multipart else "LineString", crs, FIELDS, carry(tracks.fields, FIELDS))
    stretches = ResultLayer("LineString", crs, STRETCH_FIELDS, carry(tracks.fields, STRETCH_FIELDS))
    for index in range(len(tracks.features)):
        rows = [row for part in parts[index] for row in _stretches(part, index)]
        stretches.rows.extend(rows)
        shapes = [shapely.LineString(part.xy) for part in parts[index]]
        geometry = None if not shapes else shapely.MultiLineString(shapes) if multipart else shapes[0]
        result.rows.append(Row(geometry, dict(zip(FIELDS, _totals(rows), strict=True)), index))
    totals = _totals(stretches.rows)
    progress.info(
        "{:.0f} m of track moved, and {:.0f} m kept as it was. The largest shift is {:.1f} m.".format(*totals)
    )
    return Snapping(result, stretches, *totals)


def _stretches(part: Snapped, source: int) -> Iterator[Row]:
    moved = np.maximum(part.shift[:-1], part.shift[1:]) > 0
    for first, last, is_moved in spans(moved):
        length, shift = np.round([part.along[last] - part.along[first], part.shift[first : last + 1].max()], 1).tolist()
        values = {"kind": "moved" if is_moved else "kept", "length_m": length, "max_shift": shift}
        yield Row(shapely.LineString(part.xy[first : last + 1]), values, source)


def _totals(stretches: Sequence[Row]) -> tuple[float, float, float]:
    moved, kept = (
        round(sum((row.values["length_m"] for row in stretches if row.values["kind"] == kind), 0.0), 1)
        for kind in ("moved", "kept")
    )
    return moved, kept, max((row.values["max_shift"] for row in stretches), default=0.0)
